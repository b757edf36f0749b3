package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/importer"
	"plaza/internal/importer/job/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
)

const (
	lease      = 30 * time.Second
	heartbeat  = 500 * time.Millisecond
	pollPeriod = 5 * time.Second
	// maxTries counts the runs in a row that ended in a crash.
	maxTries = 3
	// maxUnsaved lines of a report wait for the next heartbeat.
	maxUnsaved = 500
)

var (
	errSuperseded = errors.New("an admin has stopped or changed the import")
	errCrashes    = fmt.Errorf("the server stopped %d times while it read this file; use the command", maxTries)
	errNoExport   = errors.New("the uploaded file is gone, as it is after a restore; upload it again")
)

// Work runs the jobs, one at a time, until ctx ends. It runs outside the outbox because a job may take hours. One that
// is interrupted starts again, here or on another node, and finds what it has stored already.
func (s *Service) Work(ctx context.Context) {
	for ctx.Err() == nil {
		found, err := s.RunNext(ctx)
		if err != nil && ctx.Err() == nil {
			s.log.Warn("an uploaded export could not be imported", "error", err)
		}
		if !found || err != nil {
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(pollPeriod):
			}
		}
	}
}

func (s *Service) wakeWorker() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// RunNext runs the oldest job that waits, if there is one.
func (s *Service) RunNext(ctx context.Context) (found bool, err error) {
	next, err := store.New(s.db).Next(ctx, s.db.Now().UnixMilli())
	if err != nil {
		return false, db.OrAbsent(err, nil)
	}
	r := &run{Service: s}
	err = s.db.Write(context.WithoutCancel(ctx), func(tx *db.Tx) (err error) {
		r.row, err = store.New(tx).Claim(ctx, store.ClaimParams{
			ID: next, Now: tx.Now(), Until: tx.Now() + lease.Milliseconds(),
		})
		return err
	})
	if err != nil {
		return db.IsAbsent(err), db.OrAbsent(err, nil) // another node was faster
	}

	var renewing sync.WaitGroup
	running, stop := context.WithCancelCause(ctx)
	r.stop = stop
	renewing.Go(func() { r.keepLease(running) })
	tally, failure := r.importFile(running)
	if failure != nil && running.Err() != nil {
		failure = context.Cause(running)
	}
	stop(nil)
	renewing.Wait()
	return true, r.finish(ctx, tally, failure)
}

// run is one reading of a job's file.
type run struct {
	*Service

	row  store.ImportJob
	stop context.CancelCauseFunc

	mu          sync.Mutex // held while the rest is saved, which keeps the report in order
	format      string
	done, total int
	notes       []importer.Note
}

func (r *run) importFile(ctx context.Context) (tally importer.Tally, err error) {
	if r.row.Tries > maxTries {
		return tally, errCrashes
	}
	err = r.deleteNotes(ctx, r.row.ID, r.row.Run)
	if err != nil {
		return tally, err
	}
	j, err := r.jobOf(ctx, r.row)
	if err != nil {
		return tally, err
	}
	options, err := j.read()
	if err != nil {
		return tally, err
	}
	folder, err := r.importer.TempFolder()
	if err != nil {
		return tally, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	local := filepath.Join(folder, j.FileName)
	err = r.files.Fetch(ctx, fileKey(j.ID), local)
	if errors.Is(err, blob.ErrAbsent) {
		return tally, errNoExport
	}
	if err != nil {
		return tally, fmt.Errorf("fetch the export: %w", err)
	}
	from, release, err := r.importer.Open(ctx, local, options)
	if err != nil {
		return tally, err
	}
	defer func() { err = errors.Join(err, release()) }()
	from.Site = strings.Replace(from.Site, folder, "/", 1) // the next upload is in another folder
	r.update(func() { r.format, r.total = from.Format, from.Len })

	return r.importer.Run(ctx, from, importer.Request{
		Author: j.Author, FetchImages: j.FetchImages, DryRun: j.State == Previewing,
		Progress: func(done int) { r.update(func() { r.done = done }) },
		Report:   func(note importer.Note) { r.report(ctx, note) },
	})
}

func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *run) report(ctx context.Context, note importer.Note) {
	var full bool
	r.update(func() {
		r.notes = append(r.notes, note)
		full = len(r.notes) >= maxUnsaved
	})
	if full {
		r.renew(ctx)
	}
}

func (r *run) keepLease(ctx context.Context) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			r.renew(ctx)
		}
	}
}

// renew saves the progress, and ends the run if the job is no longer its.
func (r *run) renew(ctx context.Context) {
	state, err := r.save(ctx, func(*db.Tx, string) error { return nil })
	switch {
	case err != nil:
		r.stop(err)
	case state != r.row.State:
		r.stop(errSuperseded)
	}
}

// save stores the progress and the new lines of the report, and calls more in the same transaction. It returns the
// job's state, which is empty if another run has the job now.
func (r *run) save(ctx context.Context, more func(tx *db.Tx, state string) error) (state string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease)
	defer cancel()
	err = r.db.Write(ctx, func(tx *db.Tx) (err error) {
		q := store.New(tx)
		state, err = q.Renew(ctx, store.RenewParams{
			ID: r.row.ID, Run: r.row.Run, Until: tx.Now() + lease.Milliseconds(), Format: r.format,
			Done: int64(r.done), Total: int64(r.total),
		})
		if err != nil || state == deleted {
			return db.OrAbsent(err, nil)
		}
		for _, note := range r.notes {
			err := q.InsertNote(ctx, r.rowOf(tx.NewID(), note))
			if err != nil {
				return err
			}
		}
		return more(tx, state)
	})
	if err != nil {
		return "", fmt.Errorf("save an import's progress: %w", err)
	}
	r.notes = nil
	return state, nil
}

func (r *run) rowOf(note id.ID, n importer.Note) store.InsertNoteParams {
	return store.InsertNoteParams{
		ID: note, JobID: r.row.ID, Run: r.row.Run, Kind: string(n.Kind), File: storable(n.File), Line: int64(n.Line),
		Title: storable(n.Title), Detail: storable(n.Detail), PostID: n.Post,
	}
}

// storable shortens what a report quotes from a file, and takes out what no database holds.
func storable(s string) string {
	const longest = 600
	return text.Excerpt(strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "\uFFFD"), longest)
}

// finish records how a run has ended. After a shutdown the job keeps its state, and the next start takes it up.
func (r *run) finish(ctx context.Context, tally importer.Tally, failure error) error {
	encoded, err := json.Marshal(tally)
	if err != nil {
		return fmt.Errorf("encode an import's tally: %w", err)
	}
	shutdown := ctx.Err() != nil && failure != nil
	ctx = context.WithoutCancel(ctx)
	var end store.FinishParams
	_, err = r.save(ctx, func(tx *db.Tx, state string) error {
		end = store.FinishParams{ID: r.row.ID, State: state, Tally: string(encoded)}
		switch {
		case shutdown, errors.Is(failure, errSuperseded):
			return store.New(tx).Finish(ctx, end)
		case state == Previewing:
			end.State = Previewed
		case failure != nil:
			end.State = Stopped
		default:
			end.State = Done
		}
		if failure != nil {
			end.Failure = storable(r.importer.WithoutTempFolders(failure.Error()))
		}
		return store.New(tx).Finish(ctx, end)
	})
	if err != nil || end.State != Done {
		return err
	}
	return r.files.Delete(ctx, fileKey(r.row.ID))
}
