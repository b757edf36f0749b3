package upkeep

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/upkeep/internal/store"
	"plaza/internal/infra/db"
)

// Kind is what a backup holds. Its name is stored.
type Kind string

// The kinds of backup.
const (
	Database Kind = "database" // a copy in the data folder
	Archive  Kind = "archive"  // the whole site, elsewhere
)

// State is how far a run has come. Its name is stored.
type State string

// The states of a run.
const (
	Waiting     State = "waiting"
	Running     State = "running"
	Good        State = "good"
	Failed      State = "failed"
	Interrupted State = "interrupted" // by the server's stopping
)

// The states of a good run whose file has been looked for in vain. They are not stored, since a disk may come back.
const (
	Missing   State = "missing"
	Unchecked State = "unchecked" // its place cannot be read
)

// listTimeout keeps a bucket that does not answer from holding the admins' page up.
const listTimeout = 5 * time.Second

var errNoBackups = fault.New(fault.Conflict, "backups_external",
	"This site's database is PostgreSQL, which its own tools back up.")

// Plan is one kind of backup that a server takes.
type Plan struct {
	Kind  Kind
	Place string        // holds no secret
	Every time.Duration // or 0 if only an admin starts it

	Encrypted      bool
	WithoutUploads bool // an archive of a site whose uploads are in a bucket
}

// fileName is unique, so that no backup overwrites another, even of another site.
func (p Plan) fileName(at time.Time) string {
	name := at.UTC().Format("20060102T150405.000Z") + ".tar.gz"
	switch {
	case p.Kind == Database:
		return "database-" + name
	case p.Encrypted:
		return "plaza-" + name + ".age"
	}
	return "plaza-" + name
}

// Run is one backup. A good one is listed for as long as its file is kept.
type Run struct {
	ID      id.ID
	Kind    Kind
	Place   string
	State   State
	Name    string // of its file
	Bytes   int64
	Failure string // in English
	Cause   CauseError
	At      time.Time // when it began
	// replaceable is false once a repair has found uploads lost, of which this may be the only copy.
	replaceable bool
}

// Active reports whether the run has yet to end.
func (r Run) Active() bool { return r.State == Waiting || r.State == Running }

// Explain words the run's failure. Another server's or the system's own words stay as they are.
func (r Run) Explain(in *lang.Language) string {
	if r.Cause.Key == "" {
		return r.Failure
	}
	return r.Cause.Text(in)
}

// Status is how a plan is doing.
type Status struct {
	Plan

	Runs []Run // the latest first
	Good *Run  // the latest, or nil
	Last *Run  // the latest that has ended, or nil
}

// Active reports whether a run is waiting or under way.
func (s Status) Active() bool { return slices.ContainsFunc(s.Runs, Run.Active) }

// Failing reports whether the last run that ended has failed.
func (s Status) Failing() bool { return s.Last != nil && s.Last.State == Failed }

// WithFiles marks the good runs that are not among the files of their place, or all of them if listing it has failed.
func (s Status) WithFiles(files []string, listing error) Status {
	s.Runs = slices.Clone(s.Runs)
	for i := range s.Runs {
		run := &s.Runs[i]
		switch {
		case run.State != Good:
		case listing != nil:
			run.State = Unchecked
		case !slices.Contains(files, run.Name):
			run.State = Missing
		}
		if s.Good != nil && s.Good.ID == run.ID {
			s.Good = run
		}
	}
	return s
}

func readRuns(ctx context.Context, q db.Querier) ([]Run, error) {
	rows, err := store.New(q).Runs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the backups: %w", err)
	}
	runs := make([]Run, len(rows))
	for i, r := range rows {
		runs[i] = Run{
			ID: r.ID, Kind: Kind(r.Kind), Place: r.Place, State: State(r.State), Name: r.Name, Bytes: r.Bytes,
			Failure: r.Failure, Cause: CauseError{Key: r.Cause, Value: r.CauseValue}, At: db.Time(r.At),
			replaceable: r.Replaceable || r.Kind == string(Database),
		}
	}
	return runs, nil
}

// ReadStatuses returns the status of each plan. Runs to a place that is no longer set are left out.
func ReadStatuses(ctx context.Context, q db.Querier, plans []Plan) ([]Status, error) {
	runs, err := readRuns(ctx, q)
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, len(plans))
	for i, plan := range plans {
		status := Status{Plan: plan}
		for _, run := range runs {
			if run.Kind != plan.Kind || run.Place != plan.Place {
				continue
			}
			status.Runs = append(status.Runs, run)
			if status.Good == nil && run.State == Good {
				status.Good = &run
			}
			if status.Last == nil && !run.Active() {
				status.Last = &run
			}
		}
		statuses[i] = status
	}
	return statuses, nil
}

// Statuses is for the operator. It returns none on a site that takes no backups.
func (s *Service) Statuses(ctx context.Context) ([]Status, error) {
	return ReadStatuses(ctx, s.db, s.opts.Plans)
}

// Backups is Statuses for an admin, and looks for each good backup's file.
func (s *Service) Backups(ctx context.Context, v access.Viewer) ([]Status, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	statuses, err := s.Statuses(ctx)
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	for i, status := range statuses {
		if status.Good != nil {
			statuses[i] = status.WithFiles(s.opts.Archiver.Files(limited, status.Kind))
		}
	}
	return statuses, err
}

// BackUpNow asks for each kind of backup that is not under way already.
func (s *Service) BackUpNow(ctx context.Context, v access.Viewer) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	if len(s.opts.Plans) == 0 {
		return errNoBackups
	}
	entry := moderation.Entry{Action: "back_up"}
	return s.moderation.Act(ctx, v, entry, func(tx *db.Tx, _ *moderation.Entry) error {
		tx.AfterCommit(func() {
			select {
			case s.wake <- struct{}{}:
			default:
			}
		})
		return enqueue(ctx, tx, s.opts.Plans...)
	})
}

func enqueue(ctx context.Context, tx *db.Tx, plans ...Plan) error {
	statuses, err := ReadStatuses(ctx, tx, plans)
	if err != nil {
		return err
	}
	for _, status := range slices.DeleteFunc(statuses, Status.Active) {
		row := store.InsertRunParams{ID: tx.NewID(), Kind: string(status.Kind), Place: status.Place, At: tx.Now()}
		if err := store.New(tx).InsertRun(ctx, row); err != nil {
			return fmt.Errorf("queue a backup: %w", err)
		}
	}
	return nil
}

func update(ctx context.Context, tx *db.Tx, r Run) error {
	err := store.New(tx).UpdateRun(ctx, store.UpdateRunParams{
		ID: r.ID, State: string(r.State), Name: r.Name, Bytes: r.Bytes, Failure: r.Failure, At: r.At.UnixMilli(),
		Cause: r.Cause.Key, CauseValue: r.Cause.Value,
	})
	if err != nil {
		return fmt.Errorf("record a backup: %w", err)
	}
	return nil
}

func (s *Service) forget(ctx context.Context, r Run) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).DeleteRun(ctx, r.ID) })
	if err != nil {
		return fmt.Errorf("delete a backup's record: %w", err)
	}
	return nil
}

// ForgetRuns is for a copy of the database. A site deletes only the files of its own runs, so one that is restored from
// the copy deletes none that was written before: not the original's, which may live on, nor the one that it came from.
func ForgetRuns(ctx context.Context, tx *db.Tx) error {
	return store.New(tx).DeleteRuns(ctx)
}
