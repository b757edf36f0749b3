package message

import (
	"context"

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
			return moderation.Target{
				Author: row.SenderID, Moderation: row.Moderation, Lead: row.Body,
			}, err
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
	var quotes []moderation.Quote
	for _, row := range rows {
		quotes = append(quotes, moderation.Quote{By: row.SenderID, Text: row.Body})
	}
	return quotes, err
}
