package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
)

// residentTarget is what nothing within the limits may take the server past.
const residentTarget = 400e6

// A scenario is a load that is within the limits, and as costly as they allow.
type scenario struct {
	name           string
	members, posts int // that the site begins with
	run            func(*rig, context.Context) (outcome, error)
}

// An outcome is what a scenario has measured, apart from memory.
type outcome struct {
	figure string
	missed bool // the figure is beyond its target
}

var scenarios = []scenario{
	{name: "comments", members: 2, posts: 2, run: (*rig).readHeavyComments},
	{name: "feed", members: 2, posts: 2, run: (*rig).readLongFeed},
	{name: "drafts", members: 2, posts: 2, run: (*rig).saveHeavyDrafts},
	{name: "pictures", members: 2, posts: 2, run: (*rig).uploadCostlyPictures},
	{name: "together", members: 2, posts: 2, run: (*rig).uploadWhileReading},
	{name: "busy-jobs", members: 3, posts: 3, run: (*rig).timeUrgentJobs},
	{name: "mail-queue", members: 51, posts: 2, run: (*rig).timeResetCode},
	{name: "restock", members: 2, posts: 2, run: (*rig).timeRestock},
	{name: "sign-ups", members: 2, posts: 2, run: (*rig).signUpCrowd},
	{name: "export", members: 2, posts: 2, run: (*rig).exportManyLikes},
}

// Scenarios names what a run of the limits can choose from.
func Scenarios() []string {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return names
}

type limitsReport struct {
	cfg  Config
	rows []limitsRow
}

type limitsRow struct {
	name string
	peak int64 // resident bytes
	outcome
}

// measureLimits gives each scenario a server of its own, so that the peak of memory is that scenario's.
func measureLimits(ctx context.Context, cfg Config, log *slog.Logger) (_ Result, err error) {
	for _, name := range cfg.Only {
		if !slices.Contains(Scenarios(), name) {
			return nil, fmt.Errorf("there is no scenario %q; choose from %v", name, Scenarios())
		}
	}
	dir, err := os.MkdirTemp("", "plaza-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if cfg.Binary == "" {
		log.Info("building the server")
		cfg.Binary, err = build(ctx, dir)
		if err != nil {
			return nil, err
		}
	}
	report := &limitsReport{cfg: cfg}
	for _, s := range scenarios {
		if len(cfg.Only) > 0 && !slices.Contains(cfg.Only, s.name) {
			continue
		}
		log.Info("running", "scenario", s.name)
		row, err := s.measure(ctx, &rig{cfg: cfg, log: log}, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		report.rows = append(report.rows, row)
	}
	return report, nil
}

func (s scenario) measure(ctx context.Context, r *rig, parent string) (row limitsRow, err error) {
	row.name = s.name
	r.dir, err = os.MkdirTemp(parent, "")
	if err != nil {
		return row, err
	}
	var settings []string
	if r.cfg.DatabaseURL != "" {
		r.database, err = createDatabase(ctx, r.cfg.DatabaseURL)
		if err != nil {
			return row, err
		}
		defer func() { err = errors.Join(err, r.database.drop()) }()
		r.cfg.DatabaseURL = r.database.url
		settings = append(settings, "PLAZA_DATABASE_URL="+r.database.url)
	}
	r.server, err = startServer(ctx, r.cfg.Binary, r.dir, []string{"all"}, settings)
	if err != nil {
		return row, err
	}
	defer func() { err = errors.Join(err, r.server.close()) }()

	r.site, err = fill(ctx, r.server.api, s.members, s.posts)
	if err != nil {
		return row, r.server.explain(fmt.Errorf("filling the site: %w", err))
	}
	row.outcome, err = s.run(r, ctx)
	if err != nil {
		return row, r.server.explain(err)
	}
	row.peak, err = r.server.memory("VmHWM")
	return row, err
}

// restart starts the server again with more settings. Its peak of memory starts afresh.
func (s *server) restart(ctx context.Context, settings ...string) error {
	err := s.stop()
	if err != nil {
		return err
	}
	for _, n := range s.nodes {
		n.env = append(n.env, settings...)
	}
	return s.start(ctx)
}

func (r *limitsReport) Missed() []string {
	var missed []string
	for _, row := range r.rows {
		if row.missed || row.peak > residentTarget {
			missed = append(missed, row.name)
		}
	}
	return missed
}

func (r *limitsReport) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s; %d cores, shared with the client. The target for memory is %.0f MB.\n\n",
		r.cfg.engine(), runtime.NumCPU(), residentTarget/1e6)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "scenario\tpeak\tresult")
	for _, row := range r.rows {
		fmt.Fprintf(table, "%s\t%.0f MB\t%s\n", row.name, float64(row.peak)/1e6, row.figure)
	}
	err := table.Flush()
	if err != nil {
		return 0, err
	}
	return out.WriteTo(w)
}
