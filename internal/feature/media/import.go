package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/picture"
)

// Import takes a file in as a member's upload, as if they had sent and confirmed
// it. The purpose is Image or Video.
func (s *Service) Import(ctx context.Context, owner id.ID, purpose string, content *io.SectionReader) (id.ID, error) {
	media, err := s.reserve(ctx, owner, purpose, content.Size())
	if err != nil {
		return 0, err
	}
	row, err := store.New(s.db).Row(ctx, media)
	if err != nil {
		return 0, fmt.Errorf("read the upload: %w", err)
	}
	var verdict error
	err = s.runStep(ctx, row, func(ctx context.Context, _ store.Media, w *work) error {
		verdict = w.take(ctx, purpose, content)
		return verdict
	})
	if err != nil {
		return 0, err
	}
	if verdict != nil {
		return 0, verdict
	}
	return media, nil
}

func (w *work) take(ctx context.Context, purpose string, content io.Reader) error {
	source, err := os.Create(filepath.Join(w.folder, "source"))
	if err != nil {
		return err
	}
	_, err = io.Copy(source, content)
	if err := errors.Join(err, source.Close()); err != nil {
		return err
	}
	if purpose == Video {
		w.state = Processing
		return w.add(ctx, source.Name(), "source", file{})
	}
	return w.addPictures(ctx, source.Name(), picture.Whole)
}
