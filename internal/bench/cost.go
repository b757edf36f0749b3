package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"
)

const (
	statementCounter = "plaza_sql_statements_total"
	cpuCounter       = "process_cpu_seconds_total"

	// The cluster's targets are counts, since its servers leave the nodes too few cores to judge a rate.
	shieldedTarget = 0.1 // statements a request, which a shielded workload must stay under
	batchTarget    = 10  // orders a commit
)

// A cost is what one request takes, with its share of all the nodes' background work.
type cost struct {
	statements       float64 // counted only on PostgreSQL
	cpu, databaseCPU time.Duration
}

// startMeter returns a function that shares what has been spent since among some requests.
func (r *rig) startMeter(ctx context.Context) (read func(requests int) (cost, error), err error) {
	before, err := r.server.totals(ctx, statementCounter, cpuCounter)
	backendsBefore := r.database.backendTimes()
	return func(requests int) (c cost, err error) {
		for backend, used := range r.database.backendTimes() {
			c.databaseCPU += (used - backendsBefore[backend]) / time.Duration(requests)
		}
		now, err := r.server.totals(ctx, statementCounter, cpuCounter)
		c.statements = (now[0] - before[0]) / float64(requests)
		c.cpu = time.Duration((now[1] - before[1]) * float64(time.Second) / float64(requests))
		return c, err
	}, err
}

func (r row) missedOnCluster() bool {
	m := medians(r.runs)
	return r.shielded && m.statements >= shieldedTarget || r.batched && m.batch < batchTarget
}

// clusterReport judges a Report by what its requests cost.
type clusterReport struct {
	*Report

	tables []tableSize
}

func (r clusterReport) Missed() (names []string) {
	for _, row := range r.rows {
		if row.missedOnCluster() {
			names = append(names, row.name)
		}
	}
	return names
}

func (r clusterReport) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	out.WriteString(r.heading())
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "workload\tper second\tof floor\tp50 ms\tp99 ms\tdrain s\tnodes' CPU µs\tPostgreSQL's\tstatements\t")
	for _, row := range r.rows {
		m, verdict := medians(row.runs), ""
		if row.shielded {
			verdict = fmt.Sprintf("  target: under %v", shieldedTarget)
		}
		if row.batched {
			verdict = fmt.Sprintf("  %.1f orders a commit; target: at least %d", m.batch, batchTarget)
		}
		if row.missedOnCluster() {
			verdict += "  missed"
		}
		fmt.Fprintf(table, "%s\t%.0f\t%.1f%%\t%.1f\t%.1f\t%s\t%d\t%d\t%.3f\t%s\n",
			row.name, m.rate, 100*m.share, millis(m.p50), millis(m.p99), row.drainCell(), m.cpu.Microseconds(), m.databaseCPU.Microseconds(), m.statements, verdict)
	}
	fmt.Fprint(table, "\nCPU and statements are for each request, with all nodes' background work. PostgreSQL's is 0 unless it runs on this machine.\n")
	fmt.Fprintf(table, "The floor served %.0f a second.\n\n", medians(r.floor).rate)
	fmt.Fprintln(table, "table\trows\tbytes a row, with indexes\t")
	for _, t := range r.tables {
		fmt.Fprintf(table, "%s\t%d\t%d\t\n", t.Name, t.Rows, t.Bytes/t.Rows)
	}
	if err := table.Flush(); err != nil {
		return 0, err
	}
	return out.WriteTo(w)
}
