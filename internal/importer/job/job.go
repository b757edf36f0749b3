// Package job runs the imports that admins upload on a page: first as a preview, then for real, in the background.
package job

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/importer"
	"plaza/internal/importer/job/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The states of a job. A preview that has failed is Previewed, and an import that has failed is Stopped.
const (
	receiving  = "receiving"
	Previewing = "previewing"
	Previewed  = "previewed"
	Importing  = "importing"
	Stopped    = "stopped"
	Done       = "done"
	deleted    = "deleted"
)

// The limits on an uploaded export.
const (
	MaxBytes = 2 << 30
	KeepDays = 7
)

// Options are what an admin chooses for an import, as they typed it.
type Options struct {
	Author                                string
	OldURL, TimeZone, DateOrder, Encoding string
}

// Job is an uploaded export, and how far it has come.
type Job struct {
	Options

	ID                      id.ID
	FileName, State, Format string
	Resumed                 bool // an earlier attempt has stored a part
	FetchImages             bool
	Run                     int64 // names its report
	Done, Total             int64 // entries
	Tally                   importer.Tally
	Failure                 string // why the run has ended early
	CreatedAt               time.Time
}

// Active reports whether the job will change by itself.
func (j *Job) Active() bool { return j.State == Previewing || j.State == Importing }

// Startable reports whether the import itself can begin, or go on.
func (j *Job) Startable() bool { return j.State == Stopped || j.State == Previewed && j.Failure == "" }

// Service holds the jobs.
type Service struct {
	db       *db.DB
	files    blob.Store
	importer *importer.Service
	accounts *account.Service
	staff    *moderation.Service
	log      *slog.Logger
	wake     chan struct{}
}

// New returns the service.
func New(
	d feature.Deps, files blob.Store, imports *importer.Service, accounts *account.Service, staff *moderation.Service,
	log *slog.Logger,
) *Service {
	s := &Service{
		db: d.DB, files: files, importer: imports, accounts: accounts, staff: staff, log: log,
		wake: make(chan struct{}, 1),
	}
	d.Outbox.Every(outbox.Bulk, "expire-imports", time.Hour, s.expire)
	d.Takeout.Omit("it is an admin's work, and kept for a week", "import_jobs")
	d.Erasure.Register("import.erase-jobs", func(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
		found, err := store.New(tx).Disown(ctx, member) // expire does the rest
		return int(found), err
	}, "import_jobs")
	return s
}

// List returns the jobs, the latest first.
func (s *Service) List(ctx context.Context, v access.Viewer) (jobs []*Job, err error) {
	err = v.RequireAdmin()
	if err != nil {
		return nil, err
	}
	rows, err := store.New(s.db).Jobs(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the imports: %w", err)
	}
	for _, row := range rows {
		j, err := s.jobOf(ctx, row)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// Get returns a job.
func (s *Service) Get(ctx context.Context, v access.Viewer, job id.ID) (*Job, error) {
	err := v.RequireAdmin()
	if err != nil {
		return nil, err
	}
	row, err := store.New(s.db).Job(ctx, job)
	if err != nil || row.State == receiving || row.State == deleted {
		return nil, fault.ErrNotFound.Unless(db.OrAbsent(err, nil))
	}
	return s.jobOf(ctx, row)
}

func (s *Service) jobOf(ctx context.Context, row store.ImportJob) (*Job, error) {
	authors, err := s.accounts.Everyone(ctx, []id.ID{row.AuthorID})
	if err != nil {
		return nil, fmt.Errorf("load an import's author: %w", err)
	}
	j := &Job{
		ID: row.ID, FileName: row.FileName, State: row.State, Format: row.Format, Run: row.Run, Done: row.Done,
		Total: row.Total, Failure: row.Failure, CreatedAt: db.Time(row.CreatedAt), FetchImages: row.FetchImages,
		Resumed: row.Attempts > 1,
		Options: Options{
			OldURL: row.OldURL, TimeZone: row.TimeZone, DateOrder: row.DateOrder, Encoding: row.Encoding,
		},
	}
	if authors[0] != nil {
		j.Author = authors[0].Username
	}
	err = json.Unmarshal([]byte(row.Tally), &j.Tally)
	if err != nil {
		return nil, fmt.Errorf("decode an import's tally: %w", err)
	}
	return j, nil
}

func fileKey(job id.ID) string { return "imports/" + job.String() + "/export" }
