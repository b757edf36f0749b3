package message

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/fault"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/takeout"
)

// exportedMessages leaves out the words of senders who are banned or deleted, as the site does.
func (s *Service) exportedMessages(
	ctx context.Context, next store.ExportMessagesParams,
) ([]store.ExportMessagesRow, error) {
	rows, err := store.New(s.db).ExportMessages(ctx, next)
	if err != nil {
		return nil, fmt.Errorf("export messages: %w", err)
	}
	for i, m := range rows {
		if !m.Incoming {
			continue
		}
		_, err := s.accounts.Find(ctx, m.With)
		if errors.Is(err, fault.ErrNotFound) {
			rows[i].Body, rows[i].PictureID = "", 0
		} else if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (s *Service) exportSettings(ctx context.Context, a *takeout.Archive) error {
	allows, err := s.Allows(ctx, a.Viewer)
	if err != nil {
		return err
	}
	return a.WriteJSON("message-settings.json", takeout.Record{"allow": allows})
}
