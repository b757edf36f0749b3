package message

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) exportMessages(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "messages.json", func(last store.ExportMessagesRow) ([]store.ExportMessagesRow, error) {
		return s.messagesAfter(ctx, a.Viewer.ID, last.ID)
	}, func(r store.ExportMessagesRow) takeout.Record {
		return takeout.Record{
			"with": r.Username, "incoming": r.Incoming, "post_id": r.PostID, "created_at": db.Time(r.CreatedAt),
			"body": r.Body,
		}
	})
}

// messagesAfter leaves out the words of senders who are banned or deleted, as the site does.
func (s *Service) messagesAfter(ctx context.Context, member, after id.ID) ([]store.ExportMessagesRow, error) {
	rows, err := store.New(s.db).ExportMessages(ctx, store.ExportMessagesParams{MemberID: member, After: after})
	if err != nil {
		return nil, fmt.Errorf("export messages: %w", err)
	}
	for i, m := range rows {
		if !m.Incoming {
			continue
		}
		_, err := s.accounts.Find(ctx, m.Username)
		if errors.Is(err, fault.ErrNotFound) {
			rows[i].Body = ""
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
