package media

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
)

// asidePrefix goes before the key of a file that a repair has set aside. Only the operator deletes these.
const asidePrefix = "set-aside/"

var errLost = fault.New(fault.Invalid, "file_lost", "The site has lost this file. Upload it again.")

// PutBack moves every file that a repair has set aside back to its place, and says how many there were.
func (s *Service) PutBack(ctx context.Context) (int, error) {
	return s.putBack(ctx, "media/")
}

func (s *Service) putBack(ctx context.Context, below string) (int, error) {
	files, err := s.opts.Files.List(ctx, asidePrefix+below)
	if err != nil {
		return 0, fmt.Errorf("list the files that were set aside: %w", err)
	}
	for i, f := range files {
		err := s.moveFile(ctx, f.Key, strings.TrimPrefix(f.Key, asidePrefix))
		if err != nil {
			return i, err
		}
	}
	return len(files), nil
}

func (s *Service) setAside(ctx context.Context, files []blob.File) error {
	for _, f := range files {
		err := s.moveFile(ctx, f.Key, asidePrefix+f.Key)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) moveFile(ctx context.Context, from, to string) error {
	if err := s.opts.Files.Copy(ctx, from, to); err != nil {
		return fmt.Errorf("copy %s to %s: %w", from, to, err)
	}
	if err := s.opts.Files.Delete(ctx, from); err != nil {
		return fmt.Errorf("delete %s: %w", from, err)
	}
	return nil
}

// storedOrSetAside lists an upload's files under their own keys, wherever they are.
func (s *Service) storedOrSetAside(ctx context.Context, media id.ID) ([]blob.File, error) {
	stored, err := s.opts.Files.List(ctx, prefix(media))
	if err != nil {
		return nil, err
	}
	aside, err := s.opts.Files.List(ctx, asidePrefix+prefix(media))
	if err != nil {
		return nil, err
	}
	for _, f := range aside {
		stored = append(stored, blob.File{Key: strings.TrimPrefix(f.Key, asidePrefix), Size: f.Size})
	}
	return stored, nil
}

// allFiles lists an upload's files, those that are lost included.
func allFiles(row store.Media) (files []file, err error) {
	err = json.Unmarshal([]byte(cmp.Or(row.FilesBeforeLoss, row.Files)), &files)
	if err != nil {
		return nil, fmt.Errorf("files of upload %s: %w", row.ID, err)
	}
	return files, nil
}

// servable picks the files that are whole. A video's covers are of no use without it.
func servable(row store.Media, all []file, stored []blob.File) []file {
	whole := slices.DeleteFunc(slices.Clone(all), func(f file) bool {
		return !slices.Contains(stored, blob.File{Key: prefix(row.ID) + f.Name, Size: f.Size})
	})
	if row.Purpose == Video && len(all) > 0 && !slices.Contains(whole, all[len(all)-1]) {
		return []file{}
	}
	return whole
}

// reconcile has an upload serve the files that are there or, if none will do, tells its owner. It remembers those that
// are missing, and the collector calls it again until they are back.
func (s *Service) reconcile(ctx context.Context, row store.Media) error {
	all, err := allFiles(row)
	if err != nil {
		return err
	}
	_, err = s.putBack(ctx, prefix(row.ID))
	if err != nil {
		return err
	}
	stored, err := s.opts.Files.List(ctx, prefix(row.ID))
	if err != nil {
		return fmt.Errorf("list the files of upload %s: %w", row.ID, err)
	}
	present := servable(row, all, stored)
	files, err := json.Marshal(present)
	if err != nil {
		return err
	}
	next := store.SetFilesParams{ID: row.ID, OldFiles: row.Files, State: Ready, Files: string(files)}
	for _, f := range present {
		next.Bytes += f.Size
	}
	if len(present) < len(all) {
		next.BeforeLoss = cmp.Or(row.FilesBeforeLoss, row.Files)
	}
	if len(present) == 0 {
		next.State = Failed
		next.Failure, err = storeFailure(errLost)
		if err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		next.DueAt = tx.Now() + revisit.Milliseconds()
		_, err := store.New(tx).SetFiles(ctx, next)
		if err != nil || next.Files == row.Files {
			return err
		}
		return s.cache.Invalidate(ctx, tx, row.ID)
	})
}
