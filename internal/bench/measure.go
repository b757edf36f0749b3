package bench

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	warmUp         = time.Second
	settle         = time.Second
	sampleInterval = 100 * time.Millisecond
	floorLasts     = 2 * time.Second
	// stagedShare of the floor is more than a synced write has been seen to reach.
	stagedShare = 0.7
)

// A rig is a filled server and a floor, ready to be measured.
type rig struct {
	cfg      Config
	log      *slog.Logger
	dir      string
	server   *server
	database database // the zero value on SQLite
	floor    *floor
	site     *site
	spent    map[string]spent // by workload
}

// spent is how much of a workload's plan earlier runs used. wrk takes requests from the front and
// the sampler from the back, so no request is sent twice until the two meet.
type spent struct{ front, back int }

func (r *rig) measureAll(ctx context.Context, chosen []workload) (*Report, error) {
	report := &Report{cfg: r.cfg, rows: make([]row, len(chosen))}
	err := r.addLikes(ctx)
	for _, w := range chosen {
		if w.prepare != nil && err == nil {
			err = w.prepare(r, ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if report.restart, report.idle, err = r.rest(ctx); err != nil {
		return nil, err
	}

	for run := 1; run <= r.cfg.Runs; run++ {
		for i, w := range chosen {
			// A shared machine's speed drifts by a third within a minute, so each workload has a floor of its own.
			floor, err := r.measureFloor(ctx, len(report.floor) == 0)
			if err != nil {
				return nil, fmt.Errorf("floor: %w", err)
			}
			report.floor = append(report.floor, floor)
			m, err := r.measure(ctx, w, floor.rate)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", w.name, err)
			}
			r.log.Info("measured", "run", run, "workload", w.name, "per_second", int(m.rate), "floor", int(floor.rate))
			m.share = m.rate / floor.rate
			report.rows[i] = row{workload: w, runs: append(report.rows[i].runs, m)}
		}
	}

	if report.peak, err = r.server.memory("VmHWM"); err != nil {
		return nil, err
	}
	// The tallies read counts. This ties those counts to rows.
	if err := r.server.check(ctx); err != nil {
		return nil, err
	}
	return report, nil
}

func (r *rig) measureCluster(ctx context.Context, chosen []workload) (report clusterReport, err error) {
	if report.Report, err = r.measureAll(ctx, chosen); err == nil {
		report.tables, err = r.database.tableSizes(ctx)
	}
	return report, err
}

// rest restarts the filled server, so that the memory figures describe serving and not filling.
func (r *rig) rest(ctx context.Context) (restart time.Duration, idle int64, err error) {
	if _, err := r.server.drain(ctx); err != nil {
		return 0, 0, err
	}
	if err := r.server.stop(); err != nil {
		return 0, 0, err
	}
	began := time.Now()
	if err := r.server.start(ctx); err != nil {
		return 0, 0, err
	}
	restart = time.Since(began)
	if err := sleep(ctx, settle); err != nil {
		return 0, 0, err
	}
	idle, err = r.server.memory("RssAnon")
	return restart, idle, err
}

// measureFloor sends the floor the requests of a real read, so that wrk works as hard for both.
func (r *rig) measureFloor(ctx context.Context, cold bool) (measurement, error) {
	wrk, err := newWrk(r.dir, r.floor.addr, postDetail().plan(r.site))
	if err != nil {
		return measurement{}, err
	}
	if cold {
		if _, err := wrk.run(ctx, 0, warmUp); err != nil {
			return measurement{}, err
		}
	}
	got, err := wrk.run(ctx, 0, min(r.cfg.Duration, floorLasts))
	return got.measurement(), err
}

func (r *rig) measure(ctx context.Context, w workload, floorRate float64) (measurement, error) {
	if err := r.site.renewTokens(ctx, r.cfg.Duration+3*time.Minute); err != nil {
		return measurement{}, err
	}
	if w.stage != nil {
		delete(r.spent, w.name)
		if err := w.stage(r, ctx, int(stagedShare*floorRate*r.cfg.Duration.Seconds())); err != nil {
			return measurement{}, err
		}
	}
	p := w.plan(r.site)
	wrk, err := newWrk(r.dir, r.server.api.addr, p)
	if err != nil {
		return measurement{}, err
	}
	if w.writes() {
		return r.measureWrites(ctx, w, p, wrk)
	}
	if _, err := wrk.run(ctx, 0, warmUp); err != nil {
		return measurement{}, err
	}
	m, _, _, err := r.measureLoad(ctx, w, p, wrk)
	if err == nil && w.strike != nil {
		err = w.strike(r, ctx)
	}
	return m, err
}

// measureWrites has no warm-up, whose events would be worked off during the measurement.
func (r *rig) measureWrites(ctx context.Context, w workload, p plan, wrk wrk) (measurement, error) {
	before, err := w.tally(ctx, r.site)
	if err != nil {
		return measurement{}, err
	}
	m, acknowledged, sent, err := r.measureLoad(ctx, w, p, wrk)
	if err != nil {
		return measurement{}, err
	}
	if s := r.spent[w.name]; s.front+s.back > p.len() && !p.refused() {
		return measurement{}, fmt.Errorf("all %d distinct writes are used up; ask for more posts or members", p.len())
	}
	if w.batched && r.cfg.Cluster != nil {
		if m.batch, err = r.database.ordersPerCommit(ctx, r.site.sales); err != nil {
			return measurement{}, err
		}
	}
	after, err := w.tally(ctx, r.site)
	if err != nil {
		return measurement{}, err
	}
	if w.proof != nil {
		if err := w.proof(r.site, ctx); err != nil {
			return measurement{}, err
		}
	}
	return m, checkGrowth(after-before, acknowledged, sent)
}

// measureLoad charges the requests with all that the server spends until its outbox is empty.
func (r *rig) measureLoad(ctx context.Context, w workload, p plan, wrk wrk) (m measurement, acknowledged, sent int, err error) {
	meter, err := r.startMeter(ctx)
	if err != nil {
		return m, 0, 0, err
	}
	got, sampled, err := r.load(ctx, w, p, wrk)
	if err != nil {
		return m, 0, 0, err
	}
	m, acknowledged, sent = got.measurement(), got.Answered+sampled, got.Sent+sampled
	if m.drain, err = r.server.drain(ctx); err == nil {
		m.cost, err = meter(acknowledged)
	}
	return m, acknowledged, sent, err
}

// checkGrowth allows for the writes that were in flight when wrk stopped, which may have committed.
func checkGrowth(growth, acknowledged, sent int) error {
	if growth < acknowledged || growth > sent {
		return fmt.Errorf("the counts grew by %d, but %d writes were acknowledged of %d sent", growth, acknowledged, sent)
	}
	return nil
}

// load runs wrk, and beside it the sampler and the profiler.
func (r *rig) load(ctx context.Context, w workload, p plan, wrk wrk) (got summary, sampled int, err error) {
	s := r.spent[w.name]
	finished := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer close(finished)
		got, err = wrk.run(ctx, s.front, r.cfg.Duration)
		return err
	})
	var onlooker time.Duration
	if w.rush() {
		group.Go(func() (err error) {
			onlooker, err = r.look(ctx, finished)
			return err
		})
	}
	if w.beside != nil {
		group.Go(func() error { return w.beside(r.site, ctx, finished) })
	}
	group.Go(func() (err error) {
		sampled, err = r.sample(ctx, p, s.back, finished)
		return err
	})
	if r.cfg.ProfileDir != "" {
		group.Go(func() error {
			return r.server.profile(ctx, filepath.Join(r.cfg.ProfileDir, w.name+".pprof"), r.cfg.Duration)
		})
	}
	err = group.Wait()
	got.onlooker = onlooker
	r.spent[w.name] = spent{front: s.front + got.Sent, back: s.back + sampled}
	return got, sampled, err
}

// sample checks a trickle of replies while the server is under load, at least one. Having wrk read
// every reply would take its time from the server's cores.
func (r *rig) sample(ctx context.Context, p plan, skip int, finished <-chan struct{}) (int, error) {
	ticks := time.Tick(sampleInterval)
	for n := 0; ; n++ {
		if err := p.try(ctx, r.server.api, p.len()-1-(skip+n)%p.len()); err != nil {
			return n, err
		}
		select {
		case <-finished:
			return n + 1, nil
		case <-ticks:
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
