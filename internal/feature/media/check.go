package media

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
)

// What Check finds.
const (
	LostFiles     = "whole files of upload"
	ReturnedFiles = "returned files of upload"
	UnknownFiles  = "files of unknown upload"
)

// Check compares the store with the rows, both ways. No repair deletes anything. One that concerns most uploads is
// refused, since it is then far likelier that the store and the database do not belong together.
func (s *Service) Check(ctx context.Context) ([]audit.Mismatch, error) {
	// A row is older than its files, so listing first makes no false orphan.
	stored, err := s.opts.Files.List(ctx, "media/")
	if err != nil {
		return nil, fmt.Errorf("list the uploads' files: %w", err)
	}
	byUpload := map[id.ID][]blob.File{}
	for _, f := range stored {
		if media := id.OrNone(path.Base(path.Dir(f.Key))); media != 0 {
			byUpload[media] = append(byUpload[media], f)
		}
	}
	inStore, ready := len(byUpload), 0
	var lost, returned []audit.Mismatch
	for after := id.ID(0); ; {
		rows, err := store.New(s.db).After(ctx, after)
		if err != nil {
			return nil, fmt.Errorf("list the uploads: %w", err)
		}
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			found, err := s.checkFiles(ctx, row, byUpload[row.ID])
			if err != nil {
				return nil, fmt.Errorf("check upload %s: %w", row.ID, err)
			}
			switch found.Count {
			case LostFiles:
				lost = append(lost, found)
			case ReturnedFiles:
				returned = append(returned, found)
			}
			if row.State == Ready {
				ready++
			}
			delete(byUpload, row.ID)
			after = row.ID
		}
	}
	unknown, err := s.checkUnknown(ctx, slices.Sorted(maps.Keys(byUpload)))
	if err != nil {
		return nil, err
	}
	if isMost(len(lost), ready) || inStore == 0 {
		audit.Refuse(lost, fmt.Errorf("%d of %d uploads lack their files; is the media folder mounted, "+
			"or is this the wrong bucket?", len(lost), ready))
	}
	if isMost(len(unknown), inStore) {
		audit.Refuse(unknown, fmt.Errorf("the database knows nothing of %d of the %d stored uploads; "+
			"is it an older one, or another site's?", len(unknown), inStore))
	}
	return slices.Concat(returned, lost, unknown), nil
}

// CheckEach is Check for a backup, in memory that does not grow with the site. It refuses no repair, since it does not
// see the whole. It stops at visit's first error.
func (s *Service) CheckEach(ctx context.Context, visit func(audit.Mismatch) error) error {
	for after := id.ID(0); ; {
		rows, err := store.New(s.db).After(ctx, after)
		if err != nil {
			return fmt.Errorf("list the uploads: %w", err)
		}
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			if err := s.checkRow(ctx, row, visit); err != nil {
				return err
			}
			after = row.ID
		}
	}
	for shard := range id.ID(shards) {
		if err := s.checkShard(ctx, shard, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) checkRow(ctx context.Context, row store.Media, visit func(audit.Mismatch) error) error {
	stored, err := s.opts.Files.List(ctx, prefix(row.ID))
	if err != nil {
		return fmt.Errorf("list the files of upload %s: %w", row.ID, err)
	}
	found, err := s.checkFiles(ctx, row, stored)
	if err != nil {
		return fmt.Errorf("check upload %s: %w", row.ID, err)
	}
	if found.Count == "" {
		return nil
	}
	return visit(found)
}

// checkShard looks for files without a row, in the folder that the upload with this id would be in.
func (s *Service) checkShard(ctx context.Context, shard id.ID, visit func(audit.Mismatch) error) error {
	stored, err := s.opts.Files.List(ctx, path.Dir(path.Clean(prefix(shard)))+"/")
	if err != nil {
		return fmt.Errorf("list the uploads' files: %w", err)
	}
	uploads := id.Map(stored, func(f blob.File) id.ID { return id.OrNone(path.Base(path.Dir(f.Key))) })
	slices.Sort(uploads)
	var strays []id.ID
	for _, media := range slices.Compact(uploads) {
		_, err := store.New(s.db).Row(ctx, media)
		if err != nil && !db.IsAbsent(err) {
			return fmt.Errorf("read upload %s: %w", media, err)
		}
		if err != nil && media != 0 {
			strays = append(strays, media)
		}
	}
	unknown, err := s.checkUnknown(ctx, strays)
	if err != nil {
		return err
	}
	for _, found := range unknown {
		if err := visit(found); err != nil {
			return err
		}
	}
	return nil
}

func isMost(some, all int) bool { return some > 1 && 2*some > all }

// checkFiles returns the zero Mismatch for an upload that is in order.
func (s *Service) checkFiles(
	ctx context.Context, row store.Media, stored []blob.File,
) (none audit.Mismatch, err error) {
	if row.State != Ready && row.FilesBeforeLoss == "" || row.State == gone {
		return none, nil
	}
	m, err := fromRow(row)
	if err != nil {
		return none, err
	}
	all, err := allFiles(row)
	if err != nil || row.FilesBeforeLoss == "" && slices.Equal(servable(row, all, stored), m.files) {
		return none, err
	}
	// It may have become ready, or been collected, since the listing.
	stored, err = s.storedOrSetAside(ctx, row.ID)
	if err != nil {
		return none, err
	}
	now, err := store.New(s.db).Row(ctx, m.ID)
	if err != nil || now.State != row.State {
		return none, db.OrAbsent(err, nil)
	}
	present := servable(row, all, stored)
	found := audit.Mismatch{
		Count: LostFiles, ID: m.ID, Stored: int64(len(m.files)), Actual: int64(len(present)),
		Repair: func(ctx context.Context) error { return s.reconcile(ctx, row) },
	}
	if len(present) >= len(m.files) {
		found.Count = ReturnedFiles
	}
	if slices.Equal(present, m.files) {
		aside, err := s.opts.Files.List(ctx, asidePrefix+prefix(row.ID))
		if err != nil || len(aside) == 0 {
			return none, err
		}
		found.Stored = 0
	}
	return found, nil
}

func (s *Service) checkUnknown(ctx context.Context, uploads []id.ID) ([]audit.Mismatch, error) {
	var found []audit.Mismatch
	for _, media := range uploads {
		left, err := s.opts.Files.List(ctx, prefix(media)) // it may have been collected since
		if err != nil {
			return nil, fmt.Errorf("list the files of upload %s: %w", media, err)
		}
		if len(left) > 0 {
			found = append(found, audit.Mismatch{
				Count: UnknownFiles, ID: media, Actual: int64(len(left)),
				Repair: func(ctx context.Context) error { return s.setAside(ctx, left) },
			})
		}
	}
	return found, nil
}

// IsReady reports whether an upload is being served now, and so should have its files.
func (s *Service) IsReady(ctx context.Context, media id.ID) (bool, error) {
	row, err := store.New(s.db).Row(ctx, media)
	return row.State == Ready, db.OrAbsent(err, nil)
}

// CountReady returns the number of uploads that should have their files.
func (s *Service) CountReady(ctx context.Context) (int64, error) {
	count, err := store.New(s.db).CountReady(ctx)
	if err != nil {
		return 0, fmt.Errorf("count the uploads: %w", err)
	}
	return count, nil
}
