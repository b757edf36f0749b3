package bench

import (
	"fmt"
	"log/slog"
	"strings"
	"time"
)

const (
	warmUp = time.Second

	rushTarget, onlookerTarget = 50, 100 // ms at p99
	// The cluster's targets are counts, since its servers leave the nodes too few cores to judge a rate.
	cachedTarget = 0.1 // statements a request
	batchTarget  = 10  // orders a commit
)

// series is a workload and its runs.
type series struct {
	workload

	runs []measurement
	// wrk takes a plan's requests from the front and the sampler from the back, so none is sent twice until they meet.
	front, back int
}

func measureWorkloads(s *site, r *report) {
	s.startFloor()
	s.addLikes()
	var all []*series
	for _, w := range choose(workloads(), s.Only) {
		all = append(all, &series{workload: w})
		if w.prepare != nil {
			w.prepare(s)
		}
	}
	started := s.rest()
	idle := s.megabytes("RssAnon")

	var floors []measurement
	for run := range s.Runs {
		for _, w := range all {
			// A shared machine's speed drifts by a third within a minute, so each workload has a floor of its own.
			// The floor gets the requests of a real read, so that wrk works as hard for both.
			wrk := s.wrk(s.floorAddr, planDetail(s))
			if floors == nil {
				wrk(0, warmUp)
			}
			floor := wrk(0, min(s.Duration, 2*time.Second)).measurement()
			var m measurement
			check(catch(func() { m = s.measure(w, floor[rate]) }), w.name)
			slog.Info("measured", "run", run+1, "workload", w.name, "per_second", int(m[rate]),
				"floor", int(floor[rate]))
			m[share] = m[rate] / floor[rate]
			floors, w.runs = append(floors, floor), append(w.runs, m)
		}
	}

	r.printf("%d connections; median of %d × %v\n", connections, s.Runs, s.Duration)
	if s.Cluster {
		r.costs(all, medians(floors))
		r.printf("table\trows\tbytes a row, with indexes\t\n%s", s.tableSizes())
		return
	}
	r.rates(all, medians(floors))
	r.printf("Started on this data in %.0f ms. Idle: %.1f MB private (RssAnon). Peak under load: %.1f MB resident.",
		1000*started, idle, s.megabytes("VmHWM"))
}

// measure runs a workload once, and checks that no write was lost.
func (s *site) measure(w *series, floorRate float64) measurement {
	s.renewTokens()
	if w.setUp != nil {
		const mostShare = 0.7 // more than a synced write has been seen to reach
		w.setUp(s, int(mostShare*floorRate*s.Duration.Seconds()))
		w.front, w.back = 0, 0
	}
	p := w.plan(s)
	wrk, before := s.wrk(s.addr, p), 0
	if w.writes() { // it gets no warm-up, whose events would be worked off during the measurement
		before = w.tally(s)
	} else {
		wrk(0, warmUp)
	}

	// Check a trickle of replies. Having wrk read every one would take its time from the server's cores.
	sampled := 0
	loops := []loop{{100 * time.Millisecond, func(n int) {
		s.try(p, p.len()-1-(w.back+n)%p.len())
		sampled++
	}}}
	var reads timings
	if w.rush {
		details := planDetail(s)
		loops = append(loops, loop{20 * time.Millisecond, func(n int) { reads.time(func() { s.try(details, n) }) }})
	}
	if w.beside != nil {
		loops = append(loops, w.beside(s))
	}
	var got summary
	costs := s.startMeter()
	s.profiled(w.name, func() { s.during(func() { got = wrk(w.front, s.Duration) }, loops...) })
	w.front, w.back = w.front+got.Sent, w.back+sampled
	m := got.measurement()
	m[drain] = seconds(s.drain)
	costs(&m, float64(got.Answered+sampled))

	if w.rush {
		m[onlooker] = reads.percentile(.99)
	}
	if w.batched && s.Cluster {
		m[batch] = s.ordersPerCommit()
	}
	if w.writes() {
		if w.front+w.back > p.len() && !p.refused() {
			fatalf("all %d distinct writes are used up; ask for more posts or members", p.len())
		}
		checkGrowth(w.tally(s)-before, got.Answered+sampled, got.Sent+sampled)
	}
	if w.after != nil {
		w.after(s)
	}
	return m
}

// checkGrowth allows for the writes that were in flight when wrk stopped, which may have committed.
func checkGrowth(growth, acknowledged, sent int) {
	if growth < acknowledged || growth > sent {
		fatalf("the counts grew by %d, but %d writes were acknowledged of %d sent", growth, acknowledged, sent)
	}
}

// startMeter returns a function that divides what has been spent since then among some requests.
func (s *site) startMeter() func(m *measurement, requests float64) {
	const statementCounter, cpuCounter = "plaza_sql_statements_total", "process_cpu_seconds_total"
	statementsBefore, cpuBefore, backendsBefore := s.counter(statementCounter), s.counter(cpuCounter), s.backendTimes()
	return func(m *measurement, requests float64) {
		for backend, used := range s.backendTimes() {
			m[databaseCPU] += 1e6 * (used - backendsBefore[backend]).Seconds() / requests
		}
		m[nodeCPU] = 1e6 * (s.counter(cpuCounter) - cpuBefore) / requests
		m[statements] = (s.counter(statementCounter) - statementsBefore) / requests
	}
}

func (w *series) drainCell() string {
	if !w.writes() {
		return "-"
	}
	return fmt.Sprintf("%.2f", medians(w.runs)[drain])
}

func (r *report) rates(all []*series, floor measurement) {
	r.printf("workload\tper second\tof floor\ttarget\tp50 ms\tp99 ms\tdrain s\t")
	r.printf("floor\t%.0f\t-\t-\t%.1f\t%.1f\t-\t", floor[rate], floor[p50], floor[p99])
	var notes strings.Builder
	for _, w := range all {
		m := medians(w.runs)
		r.row(w.name, m[share] < w.target || w.rush && (m[p99] >= rushTarget || m[onlooker] >= onlookerTarget),
			"\t%.0f\t%.1f%%\t%.0f%%\t%.1f\t%.1f\t%s\t", m[rate], 100*m[share], 100*w.target, m[p50], m[p99],
			w.drainCell())
		if w.rush {
			fmt.Fprintf(&notes, "\n%s must keep its p99 under %d ms. Reading a post meanwhile: p99 %.1f ms "+
				"(target: under %d).", w.name, rushTarget, m[onlooker], onlookerTarget)
		}
	}
	r.printf("%s", &notes)
}

func (r *report) costs(all []*series, floor measurement) {
	r.printf("workload\tper second\tof floor\tp50 ms\tp99 ms\tdrain s\tnodes' CPU µs\tPostgreSQL's\tstatements\t")
	for _, w := range all {
		m, note := medians(w.runs), ""
		if w.cached {
			note = fmt.Sprintf("  target: under %v", cachedTarget)
		} else if w.batched {
			note = fmt.Sprintf("  %.1f orders a commit; target: at least %d", m[batch], batchTarget)
		}
		r.row(w.name, w.cached && m[statements] >= cachedTarget || w.batched && m[batch] < batchTarget,
			"\t%.0f\t%.1f%%\t%.1f\t%.1f\t%s\t%.0f\t%.0f\t%.3f\t%s", m[rate], 100*m[share], m[p50], m[p99],
			w.drainCell(), m[nodeCPU], m[databaseCPU], m[statements], note)
	}
	r.printf("\nCPU and statements are for each request, with all nodes' background work.")
	r.printf("PostgreSQL's CPU is 0 unless it runs on this machine. The floor served %.0f a second.\n", floor[rate])
}
