package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/feature/moderation"
	"plaza/internal/importer"
	"plaza/internal/importer/job/internal/store"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
)

// ImportPosts names the start of an import in the staff's log.
const ImportPosts = "import_posts"

var (
	// ErrTooLarge refuses an upload.
	ErrTooLarge = fault.New(fault.TooLarge, "export_too_large",
		"An export may have at most {max} GB here. Import a larger one with the command plaza import posts.").
		On("export").With("max", MaxBytes>>30)
	// ErrNoFile refuses a form without a file.
	ErrNoFile = fault.New(fault.Invalid, "no_export", "Choose a file that is not empty.").On("export")

	errAuthor = fault.New(fault.Invalid, "unknown_author", "No member has this username.").On("author")
	errOldURL = fault.New(fault.Invalid, "invalid_old_url", "Give an address like https://blog.example.com.").
			On("old_url")
	errZone = fault.New(fault.Invalid, "unknown_import_zone", "Give a time zone like Asia/Shanghai, or none.").
		On("time_zone")
	errChanged = fault.New(fault.Conflict, "import_changed",
		"This import has changed since the page was opened. This is how it stands now.")
)

// Upload stores an export and previews it, with the viewer as its author.
func (s *Service) Upload(ctx context.Context, v access.Viewer, name string, content io.Reader) (job id.ID, err error) {
	err = v.RequireAdmin()
	if err != nil {
		return 0, err
	}
	folder, err := s.importer.TempFolder()
	if err != nil {
		return 0, fmt.Errorf("make room for the export: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	local := filepath.Join(folder, "export")
	err = save(local, content)
	if err != nil {
		return 0, err
	}
	// The row comes first, so that no file is left without one.
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		job = tx.NewID()
		return store.New(tx).Insert(ctx, store.InsertParams{
			ID: job, AdminID: v.ID, FileName: safeName(name), CreatedAt: tx.Now(),
		})
	})
	if err != nil {
		return 0, fmt.Errorf("store the import: %w", err)
	}
	err = s.files.Put(ctx, fileKey(job), local, "application/octet-stream")
	if err != nil {
		return 0, fmt.Errorf("store the export: %w", err)
	}
	return job, s.db.Write(ctx, func(tx *db.Tx) error {
		tx.AfterCommit(s.wakeWorker)
		return store.New(tx).SetState(ctx, store.SetStateParams{ID: job, State: Previewing})
	})
}

func save(name string, content io.Reader) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, MaxBytes+1))
	err = errors.Join(err, file.Close())
	switch {
	case err != nil:
		return fmt.Errorf("receive the export: %w", err)
	case size == 0:
		return ErrNoFile
	case size > MaxBytes:
		return ErrTooLarge
	}
	return nil
}

// safeName returns a name that a file can have here. It keeps the ending, by which Markdown is known.
func safeName(name string) string {
	const longest = 60
	clean, err := text.Line("name", path.Base(strings.ReplaceAll(name, `\`, "/")), math.MaxInt32)
	clean = strings.TrimLeft(clean, "./")
	if err != nil || !filepath.IsLocal(clean) {
		return "export"
	}
	letters := []rune(clean)
	return string(letters[max(0, len(letters)-longest):])
}

// read turns what an admin has typed into what a reader takes.
func (o Options) read() (options source.Options, err error) {
	options.DateOrder, options.Encoding = when.Order(o.DateOrder), o.Encoding
	if o.DateOrder != "" && options.DateOrder != when.DayFirst && options.DateOrder != when.MonthFirst {
		return options, fault.ErrChoice.On("date_order").With("choices", "dmy, mdy")
	}
	options.OldURL, err = importer.ParseOldURL(o.OldURL)
	if err != nil || text.Check("old_url", o.OldURL, 500) != nil {
		return options, errOldURL
	}
	if o.TimeZone != "" {
		options.Zone, err = time.LoadLocation(o.TimeZone)
		if err != nil {
			return options, errZone
		}
	}
	return options, charset.CheckLabel(o.Encoding)
}

// Preview runs a job's preview again, with other options.
func (s *Service) Preview(ctx context.Context, v access.Viewer, job id.ID, o Options) error {
	err := v.RequireAdmin()
	if err != nil {
		return err
	}
	author, err := s.accounts.Find(ctx, strings.TrimPrefix(o.Author, "@"))
	if errors.Is(err, fault.ErrNotFound) {
		return errAuthor
	}
	if err != nil {
		return fmt.Errorf("find the author: %w", err)
	}
	_, err = o.read()
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := lock(ctx, tx, job)
		if err != nil || row.State == Importing || row.State == Done {
			return errChanged.Unless(err)
		}
		row.AuthorID, row.FetchImages = author.ID, false
		row.OldURL, row.TimeZone, row.DateOrder, row.Encoding = o.OldURL, o.TimeZone, o.DateOrder, o.Encoding
		return s.begin(ctx, tx, row, Previewing)
	})
}

// Start imports what the report of a run has shown.
func (s *Service) Start(ctx context.Context, v access.Viewer, job id.ID, run int64, fetchImages bool) error {
	j, err := s.Get(ctx, v, job)
	if err != nil {
		return err
	}
	entry := moderation.Entry{Action: ImportPosts, Detail: j.FileName}
	return s.staff.Act(ctx, v, entry, func(tx *db.Tx, e *moderation.Entry) error {
		row, err := lock(ctx, tx, job)
		if err != nil || row.Run != run || j.Run != run || !j.Startable() {
			return errChanged.Unless(err)
		}
		e.MemberID, row.FetchImages = row.AuthorID, fetchImages
		return s.begin(ctx, tx, row, Importing)
	})
}

// Stop ends an import within moments. What it has stored stays.
func (s *Service) Stop(ctx context.Context, v access.Viewer, job id.ID) error {
	err := v.RequireAdmin()
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := lock(ctx, tx, job)
		if err != nil || row.State != Importing {
			return errChanged.Unless(err)
		}
		return store.New(tx).SetState(ctx, store.SetStateParams{ID: job, State: Stopped})
	})
}

// Delete erases a job's file and report. The posts that it has imported stay.
func (s *Service) Delete(ctx context.Context, v access.Viewer, job id.ID) error {
	err := v.RequireAdmin()
	if err != nil {
		return err
	}
	return s.erase(ctx, job)
}

func lock(ctx context.Context, tx *db.Tx, job id.ID) (store.ImportJob, error) {
	row, err := store.New(tx).Lock(ctx, job)
	if err != nil || row.State == receiving || row.State == deleted {
		return row, fault.ErrNotFound.Unless(db.OrAbsent(err, nil))
	}
	return row, nil
}

func (s *Service) begin(ctx context.Context, tx *db.Tx, row store.ImportJob, state string) error {
	tx.AfterCommit(s.wakeWorker)
	return store.New(tx).Begin(ctx, store.BeginParams{
		ID: row.ID, State: state, AuthorID: row.AuthorID, OldURL: row.OldURL, TimeZone: row.TimeZone,
		DateOrder: row.DateOrder, Encoding: row.Encoding, FetchImages: row.FetchImages,
	})
}

// expire erases the jobs that are over. An export holds private posts and readers' addresses, so it is not kept long.
func (s *Service) expire(ctx context.Context) error {
	jobs, err := store.New(s.db).Expired(ctx, s.db.Now().AddDate(0, 0, -KeepDays).UnixMilli())
	if err != nil {
		return fmt.Errorf("list the expired imports: %w", err)
	}
	for _, job := range jobs {
		err := s.erase(ctx, job)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) erase(ctx context.Context, job id.ID) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).SetState(ctx, store.SetStateParams{ID: job, State: deleted})
	})
	if err != nil {
		return fmt.Errorf("end the import: %w", err)
	}
	err = s.files.Delete(ctx, fileKey(job))
	if err != nil {
		return fmt.Errorf("delete the export: %w", err)
	}
	err = s.deleteNotes(ctx, job, math.MaxInt64)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).Delete(ctx, job) })
}
