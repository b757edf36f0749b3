package bench

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

// A Report holds the figures of every run.
type Report struct {
	cfg   Config
	floor []measurement
	rows  []row

	restart    time.Duration
	idle, peak int64 // bytes
}

type row struct {
	workload
	runs []measurement
}

func (r row) missed() bool {
	m := medians(r.runs)
	return m.share < r.target || r.rush() && (m.p99 >= rushTarget || m.onlooker >= onlookerTarget)
}

func (r row) drainCell() string {
	if !r.writes() {
		return "-"
	}
	return fmt.Sprintf("%.2f", medians(r.runs).drain.Seconds())
}

// A measurement is one run of one workload.
type measurement struct {
	rate     float64 // replies a second
	share    float64 // of the floor's rate just before
	p50, p99 time.Duration
	drain    time.Duration
	onlooker time.Duration // the p99 of reading a post during a rush
	batch    float64       // orders a commit
	cost                   // of each request
}

// Missed names the workloads whose medians fall short of a target.
func (r *Report) Missed() []string {
	var names []string
	for _, row := range r.rows {
		if row.missed() {
			names = append(names, row.name)
		}
	}
	return names
}

func (r *Report) heading() string {
	return fmt.Sprintf("%s, %d posts, %d members; %d cores, %d connections; median of %d × %v\n\n",
		r.cfg.engine(), r.cfg.Posts, r.cfg.Members, runtime.NumCPU(), connections, r.cfg.Runs, r.cfg.Duration)
}

// WriteTo prints the medians as a table.
func (r *Report) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	out.WriteString(r.heading())

	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "workload\tper second\tof floor\ttarget\tp50 ms\tp99 ms\tdrain s\t")
	floor := medians(r.floor)
	fmt.Fprintf(table, "floor\t%.0f\t-\t-\t%.1f\t%.1f\t-\t\n", floor.rate, millis(floor.p50), millis(floor.p99))
	for _, row := range r.rows {
		m, verdict := medians(row.runs), ""
		if row.missed() {
			verdict = "  missed"
		}
		fmt.Fprintf(table, "%s\t%.0f\t%.1f%%\t%.0f%%\t%.1f\t%.1f\t%s\t%s\n",
			row.name, m.rate, 100*m.share, 100*row.target, millis(m.p50), millis(m.p99), row.drainCell(), verdict)
	}
	if err := table.Flush(); err != nil {
		return 0, err
	}

	for _, row := range r.rows {
		if row.rush() {
			fmt.Fprintf(&out, "\n%s must keep its p99 under %.0f ms. Reading a post meanwhile: p99 %.1f ms (target: under %.0f).",
				row.name, millis(rushTarget), millis(medians(row.runs).onlooker), millis(onlookerTarget))
		}
	}
	fmt.Fprintf(&out, "\nStarted on this data in %.0f ms. Idle: %.1f MB private (RssAnon). Peak under load: %.1f MB resident.\n",
		millis(r.restart), float64(r.idle)/1e6, float64(r.peak)/1e6)
	return out.WriteTo(w)
}

func millis(d time.Duration) float64 { return 1000 * d.Seconds() }

// medians takes each figure's median by itself, so the result need not be any one run.
func medians(runs []measurement) measurement {
	return measurement{
		rate:  median(runs, func(m measurement) float64 { return m.rate }),
		share: median(runs, func(m measurement) float64 { return m.share }),
		p50:   median(runs, func(m measurement) time.Duration { return m.p50 }),
		p99:   median(runs, func(m measurement) time.Duration { return m.p99 }),
		drain: median(runs, func(m measurement) time.Duration { return m.drain }),

		onlooker: median(runs, func(m measurement) time.Duration { return m.onlooker }),
		batch:    median(runs, func(m measurement) float64 { return m.batch }),
		cost: cost{
			statements:  median(runs, func(m measurement) float64 { return m.statements }),
			cpu:         median(runs, func(m measurement) time.Duration { return m.cpu }),
			databaseCPU: median(runs, func(m measurement) time.Duration { return m.databaseCPU }),
		},
	}
}

func median[T float64 | time.Duration](runs []measurement, figure func(measurement) T) T {
	values := make([]T, len(runs))
	for i, m := range runs {
		values[i] = figure(m)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
