package media

import (
	"context"
	"maps"
	"path"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
)

var errLost = fault.New(fault.Invalid, "file_lost", "The site has lost this file. Upload it again.")

// Check compares the store with the rows, both ways.
func (s *Service) Check(ctx context.Context) (found []audit.Mismatch, err error) {
	// A row is older than its files, so listing first makes no false orphan.
	stored, err := s.opts.Files.List(ctx, "media/")
	if err != nil {
		return nil, err
	}
	byUpload := map[id.ID][]blob.File{}
	for _, f := range stored {
		if media := id.OrNone(path.Base(path.Dir(f.Key))); media != 0 {
			byUpload[media] = append(byUpload[media], f)
		}
	}
	for after := id.ID(0); ; {
		rows, err := store.New(s.db).After(ctx, after)
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			if found, err = s.checkFiles(ctx, found, row, byUpload[row.ID]); err != nil {
				return nil, err
			}
			delete(byUpload, row.ID)
			after = row.ID
		}
	}
	for _, media := range slices.Sorted(maps.Keys(byUpload)) {
		switch left, err := s.opts.Files.List(ctx, prefix(media)); { // it may have been collected since
		case err != nil:
			return nil, err
		case len(left) > 0:
			found = append(found, audit.Mismatch{
				Count: "files of unknown upload", ID: media, Actual: int64(len(left)),
				Repair: func(ctx context.Context) error { return s.tidy(ctx, store.Media{ID: media, Files: "[]"}) },
			})
		}
	}
	return found, nil
}

func (s *Service) checkFiles(ctx context.Context, found []audit.Mismatch, row store.Media, stored []blob.File) ([]audit.Mismatch, error) {
	m, err := fromRow(row)
	if err != nil || m.State != Ready || m.whole(stored) == len(m.files) {
		return found, err
	}
	// It may have become ready, or been collected, since the listing.
	if stored, err = s.opts.Files.List(ctx, prefix(m.ID)); err != nil || m.whole(stored) == len(m.files) {
		return found, err
	}
	if now, err := store.New(s.db).Row(ctx, m.ID); err != nil || now.State != Ready {
		return found, db.OrAbsent(err, nil)
	}
	return append(found, audit.Mismatch{
		Count: "whole files of upload", ID: m.ID, Stored: int64(len(m.files)), Actual: int64(m.whole(stored)),
		Repair: func(ctx context.Context) error { return s.keepWhole(ctx, row, m, stored) },
	}), nil
}

func (m *Media) wholeFiles(stored []blob.File) []file {
	return slices.DeleteFunc(slices.Clone(m.files), func(f file) bool {
		return !slices.Contains(stored, blob.File{Key: prefix(m.ID) + f.Name, Size: f.Size})
	})
}

func (m *Media) whole(stored []blob.File) int { return len(m.wholeFiles(stored)) }

// keepWhole serves the sizes that are left or, if none will do, tells the owner.
func (s *Service) keepWhole(ctx context.Context, row store.Media, m *Media, stored []blob.File) (err error) {
	w := &work{state: Ready, files: m.wholeFiles(stored), duration: m.Duration}
	next := store.AdvanceParams{ID: row.ID, Was: Ready, LeaseID: row.LeaseID}
	if len(w.files) == 0 || m.Purpose == Video && !slices.Contains(w.files, m.main()) {
		w.state, w.files = Failed, []file{}
		if next.Failure, err = storeFailure(errLost); err != nil {
			return err
		}
	}
	_, err = s.advance(ctx, row, w, next)
	return err
}
