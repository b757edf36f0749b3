package media

import (
	"context"
	"errors"
	"fmt"
	"path"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/feature/takeout"
)

// export writes the uploads that no post has put beside itself.
func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	uploads, err := store.New(s.db).ExportUploads(ctx, a.Viewer.ID)
	if err != nil {
		return fmt.Errorf("list the uploads: %w", err)
	}
	for _, upload := range uploads {
		if a.Written[upload] {
			continue
		}
		if _, err := s.ExportUpload(ctx, a, "media/", upload); err != nil {
			return err
		}
	}
	return nil
}

// ExportUpload copies an upload into a folder of its owner's archive, and returns the file's name. For anything but a
// finished upload of theirs it does nothing, and returns no name.
func (s *Service) ExportUpload(ctx context.Context, a *takeout.Archive, folder string, upload id.ID) (string, error) {
	m, err := s.cache.Get(ctx, upload)
	if err != nil || m == nil || m.Owner != a.Viewer.ID {
		return "", err
	}
	content, err := s.Open(ctx, upload, "", s.pass(m, evidencePass))
	if errors.Is(err, fault.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("open upload %s: %w", upload, err)
	}
	defer content.Close()
	a.Written[upload] = true
	if err := s.exportTracks(ctx, a, folder, m); err != nil {
		return "", err
	}
	name := upload.String() + path.Ext(content.Name)
	return name, a.Copy(folder+name, content)
}
