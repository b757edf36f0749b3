package message

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

// targetType lets members report a message.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.MessageTarget, Find: moderation.ByID(s.Get), SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, message id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, message)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported message: %w", err)
			}
			return moderation.Target{
				Author: row.SenderID, Moderation: row.Moderation, Lead: row.Body,
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		OwnerPath: "/messages", Context: s.reportContext, Confidential: true,
	}
}

// reportContext returns the last few messages before one.
func (s *Service) reportContext(ctx context.Context, message, reporter id.ID) ([]moderation.Quote, error) {
	rows, err := store.New(s.db).Before(ctx, store.BeforeParams{ID: message, Reporter: reporter})
	if err != nil {
		return nil, fmt.Errorf("read the earlier messages: %w", err)
	}
	var quotes []moderation.Quote
	for _, row := range rows {
		quotes = append(quotes, moderation.Quote{By: row.SenderID, Text: row.Body})
	}
	return quotes, nil
}
