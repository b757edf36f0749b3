package bench

import (
	"slices"
	"strings"
	"testing"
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
		for _, each := range c.rates {
			runs = append(runs, measurement{rate: each})
		}
		if got := medians(runs)[rate]; got != c.want {
			t.Errorf("median of %v = %v, want %v", c.rates, got, c.want)
		}
	}
}

func TestReportMarksOnlyMissedTargets(t *testing.T) {
	chosen := choose(workloads(), []string{"like", "detail"})
	var r report
	r.rates([]*series{
		{workload: chosen[0], runs: []measurement{{rate: 24_000, share: 0.6, p50: 3, p99: 9}}},
		{workload: chosen[1], runs: []measurement{{rate: 4000, share: 0.1, p50: 15, p99: 40, drain: 0.25}}},
	}, measurement{rate: 40_000, p50: 1, p99: 4})
	var out strings.Builder
	if err := catch(func() { r.finish(&out) }); err == nil || err.Error() != "below target: like" {
		t.Errorf("got %v, want only like to miss", err)
	}
	var lines []string
	for line := range strings.Lines(out.String()) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, want := range []string{
		"floor 40000 - - 1.0 4.0 -",
		"detail 24000 60.0% 60% 3.0 9.0 -",
		"like 4000 10.0% 20% 15.0 40.0 0.25 missed",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line reads %q in:\n%s", want, &out)
		}
	}
}

func TestTheClusterIsJudgedByCountsAlone(t *testing.T) {
	for want, m := range map[string]measurement{
		"":                  {batch: 10, statements: 0.099},
		"order":             {batch: 9.9},
		"hot-post sold-out": {batch: 10, statements: 0.1},
	} {
		var all []*series
		for _, w := range choose(workloads(), []string{"hot-post", "like", "order", "sold-out"}) {
			all = append(all, &series{workload: w, runs: []measurement{m}})
		}
		var r report
		r.costs(all, measurement{})
		if got := strings.Join(r.missed, " "); got != want {
			t.Errorf("%+v missed %q, want %q", m, got, want)
		}
	}
}
