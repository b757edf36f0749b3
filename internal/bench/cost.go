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

// A cost is what all the nodes have spent, their background work included.
type cost struct {
	statements float64 // kept only on PostgreSQL
	cpu        time.Duration
}

func (s *server) cost(ctx context.Context) (cost, error) {
	totals, err := s.totals(ctx, statementCounter, cpuCounter)
	return cost{totals[0], time.Duration(totals[1] * float64(time.Second))}, err
}

// costEach shares what was spent since an earlier reading among some requests.
func (s *server) costEach(ctx context.Context, before cost, requests int) (cost, error) {
	now, err := s.cost(ctx)
	return cost{(now.statements - before.statements) / float64(requests), (now.cpu - before.cpu) / time.Duration(requests)}, err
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
	fmt.Fprintln(table, "workload\tper second\tof floor\tp50 ms\tp99 ms\tdrain s\tnodes' CPU µs\tstatements\t")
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
		fmt.Fprintf(table, "%s\t%.0f\t%.1f%%\t%.1f\t%.1f\t%s\t%d\t%.3f\t%s\n",
			row.name, m.rate, 100*m.share, millis(m.p50), millis(m.p99), row.drainCell(), m.cpu.Microseconds(), m.statements, verdict)
	}
	fmt.Fprintf(table, "\nCPU and statements are for each request, with all nodes' background work. The floor served %.0f a second.\n\n", medians(r.floor).rate)
	fmt.Fprintln(table, "table\trows\tbytes a row, with indexes\t")
	for _, t := range r.tables {
		fmt.Fprintf(table, "%s\t%d\t%d\t\n", t.Name, t.Rows, t.Bytes/t.Rows)
	}
	if err := table.Flush(); err != nil {
		return 0, err
	}
	return out.WriteTo(w)
}
