package bench

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	for _, c := range []struct {
		rates []float64
		want  float64
	}{
		{[]float64{7}, 7},
		{[]float64{90, 1, 5}, 5},
		{[]float64{90, 1, 5, 3}, 4},
	} {
		var runs []measurement
		for _, rate := range c.rates {
			runs = append(runs, measurement{rate: rate})
		}
		if got := medians(runs).rate; got != c.want {
			t.Errorf("median of %v = %v, want %v", c.rates, got, c.want)
		}
	}
}

func TestReportMarksOnlyMissedTargets(t *testing.T) {
	chosen, err := choose([]string{"like", "detail"})
	if err != nil {
		t.Fatal(err)
	}
	const ms = time.Millisecond
	report := &Report{
		floor: []measurement{{rate: 40_000, p50: ms, p99: 4 * ms}},
		rows: []row{
			{chosen[0], []measurement{{rate: 20_000, share: 0.5, p50: 3 * ms, p99: 9 * ms}}},
			{chosen[1], []measurement{{rate: 4000, share: 0.1, p50: 15 * ms, p99: 40 * ms, drain: 250 * ms}}},
		},
	}
	if got := report.Missed(); !slices.Equal(got, []string{"like"}) {
		t.Errorf("Missed() = %q, want only like", got)
	}

	var out strings.Builder
	if _, err := report.WriteTo(&out); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(out.String()) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, want := range []string{
		"floor 40000 - - 1.0 4.0 -",
		"detail 20000 50.0% 50% 3.0 9.0 -",
		"like 4000 10.0% 18% 15.0 40.0 0.25 missed",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line reads %q in:\n%s", want, &out)
		}
	}
}

func TestTheClusterIsJudgedByCountsAlone(t *testing.T) {
	chosen, err := choose([]string{"hot-post", "like", "order", "sold-out"})
	if err != nil {
		t.Fatal(err)
	}
	for want, m := range map[string]measurement{
		"":                  {batch: 10, cost: cost{statements: 0.099}},
		"order":             {batch: 9.9},
		"hot-post sold-out": {batch: 10, cost: cost{statements: 0.1}},
	} {
		report := clusterReport{Report: &Report{}}
		for _, w := range chosen {
			report.rows = append(report.rows, row{w, []measurement{m}})
		}
		if got := strings.Join(report.Missed(), " "); got != want {
			t.Errorf("%+v missed %q, want %q", m, got, want)
		}
	}
}
