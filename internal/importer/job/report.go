package job

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/core/site"
	"plaza/internal/importer"
	"plaza/internal/importer/job/internal/store"
	"plaza/internal/infra/db"
)

const notesOnAPage = 50

// Counts returns how many lines of each kind a job's report has.
func (s *Service) Counts(ctx context.Context, j *Job) (map[importer.Kind]int64, error) {
	rows, err := store.New(s.db).CountNotes(ctx, store.CountNotesParams{JobID: j.ID, Run: j.Run})
	if err != nil {
		return nil, fmt.Errorf("count an import's notes: %w", err)
	}
	counts := map[importer.Kind]int64{}
	for _, row := range rows {
		counts[importer.Kind(row.Kind)] = row.N
	}
	return counts, nil
}

// Notes returns a page of a report's lines of one kind. more is 0 on the last page.
func (s *Service) Notes(
	ctx context.Context, j *Job, kind importer.Kind, after id.ID,
) (notes []importer.Note, more id.ID, err error) {
	rows, err := s.notes(ctx, j, kind, after, notesOnAPage+1)
	if err != nil {
		return nil, 0, fmt.Errorf("list an import's notes: %w", err)
	}
	if len(rows) > notesOnAPage {
		rows, more = rows[:notesOnAPage], rows[notesOnAPage-1].ID
	}
	for _, row := range rows {
		notes = append(notes, importer.Note{
			Kind: kind, File: row.File, Line: int(row.Line), Title: row.Title, Detail: row.Detail, Post: row.PostID,
		})
	}
	return notes, more, nil
}

func (s *Service) notes(
	ctx context.Context, j *Job, kind importer.Kind, after id.ID, n int64,
) ([]store.ImportNote, error) {
	return store.New(s.db).Notes(ctx, store.NotesParams{
		JobID: j.ID, Run: j.Run, Kind: string(kind), After: after, N: n,
	})
}

// WriteReport writes a job's whole report as CSV.
func (s *Service) WriteReport(ctx context.Context, j *Job, out io.Writer) error {
	w, err := sheet.NewWriter(out, "result", "file", "line", "title", "detail", "address")
	if err != nil {
		return err
	}
	for _, kind := range importer.Kinds {
		err := page.Walk(func(last store.ImportNote) ([]store.ImportNote, error) {
			return s.notes(ctx, j, kind, last.ID, 1000)
		}, func(rows []store.ImportNote) error { return writeRows(w, rows) })
		if err != nil {
			return fmt.Errorf("write an import's report: %w", err)
		}
	}
	return w.Flush()
}

func writeRows(w *sheet.Writer, rows []store.ImportNote) error {
	for _, row := range rows {
		var line, address string
		if row.Line != 0 {
			line = strconv.FormatInt(row.Line, 10)
		}
		if row.PostID != 0 {
			address = site.Post(row.PostID)
		}
		err := w.Row(row.Kind, row.File, line, row.Title, row.Detail, address)
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteNotes deletes the reports of a job's runs before one.
func (s *Service) deleteNotes(ctx context.Context, job id.ID, before int64) error {
	err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		return store.New(tx).DeleteSomeNotes(ctx, store.DeleteSomeNotesParams{JobID: job, Before: before})
	})
	if err != nil {
		return fmt.Errorf("delete an import's report: %w", err)
	}
	return nil
}
