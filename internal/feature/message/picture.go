package message

import (
	"context"
	"fmt"

	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/infra/db"
)

// releasePicture deletes the picture of an erased message, unless something else has it, such as a report.
func (s *Service) releasePicture(ctx context.Context, tx *db.Tx, message, picture id.ID) error {
	if picture == 0 {
		return nil
	}
	return s.media.Release(ctx, tx, message)
}

// picturesOf returns the pictures of some messages by their ids.
func (s *Service) picturesOf(ctx context.Context, rows []store.Message) (map[id.ID]*media.View, error) {
	var ids []id.ID
	for _, row := range rows {
		if row.PictureID != 0 {
			ids = append(ids, row.PictureID)
		}
	}
	views, err := s.media.Views(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the messages' pictures: %w", err)
	}
	pictures := make(map[id.ID]*media.View, len(ids))
	for i, view := range views {
		pictures[ids[i]] = view
	}
	return pictures, nil
}
