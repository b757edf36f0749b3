package bench

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A report is text in which tabs end the cells of tables.
type report struct {
	text   bytes.Buffer
	missed []string
}

func (r *report) printf(format string, args ...any) { fmt.Fprintf(&r.text, format+"\n", args...) }

// row prints a line that starts with a name, and notes whether its figures miss their target.
func (r *report) row(name string, missed bool, format string, args ...any) {
	if missed {
		r.missed = append(r.missed, name)
		format += "  missed"
	}
	r.printf("%s%s", name, fmt.Sprintf(format, args...))
}

func (r *report) finish(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, err := r.text.WriteTo(table)
	check(err, "printing")
	check(table.Flush(), "printing")
	if len(r.missed) > 0 {
		fatalf("below target: %s", strings.Join(r.missed, ", "))
	}
}

// timings are durations in milliseconds.
type timings []float64

func millis(d time.Duration) float64 { return 1000 * d.Seconds() }

func (t *timings) time(f func()) { *t = append(*t, 1000*seconds(f)) }

func (t *timings) percentile(q float64) float64 {
	return slices.Sorted(slices.Values(*t))[int(q*float64(len(*t)-1))]
}

// seconds returns how long f takes.
func seconds(f func()) float64 {
	began := time.Now()
	f()
	return time.Since(began).Seconds()
}

// The figures of a measurement.
const (
	rate     = iota // replies a second
	share           // of the floor's rate just before
	p50             // ms
	p99             // ms
	drain           // seconds until the outbox was empty
	onlooker        // the p99 of reading a post during a rush
	batch           // orders a commit

	// These are for one request, with its share of all the nodes' background work.
	statements  // counted only on PostgreSQL
	nodeCPU     // µs
	databaseCPU // µs

	figures
)

// A measurement is one run of one workload.
type measurement [figures]float64

// medians takes each figure's median by itself, so the result need not be any one run.
func medians(runs []measurement) (m measurement) {
	for figure := range m {
		var values []float64
		for _, run := range runs {
			values = append(values, run[figure])
		}
		slices.Sort(values)
		m[figure] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return m
}
