package message

import (
	"context"
	"fmt"
	"math"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// setModeration withholds what a message says from its recipient, or shows it again.
// It keeps its place in the conversation.
func (s *Service) setModeration(ctx context.Context, tx *db.Tx, message id.ID, to access.Moderation) error {
	row, err := store.New(tx).Moderate(ctx, store.ModerateParams{ID: message, Moderation: to})
	if err != nil {
		return db.OrAbsent(err, fault.ErrNotFound)
	}
	tx.AfterCommit(func() {
		s.recent.remove([]id.ID{message})
		s.hub.Send(row.RecipientID, live.Hint{Topic: live.Conversation, ID: row.SenderID})
	})
	if row.PictureID == 0 {
		return nil
	}
	return s.media.UsePicture(ctx, tx, row.SenderID, message, row.PictureID, to)
}

// eraseMember takes a member's conversations from both sides, one at a time.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	other, err := q.AnyConversation(ctx, member)
	if db.IsAbsent(err) {
		return 0, q.EraseSettings(ctx, member)
	} else if err != nil {
		return 0, err
	}
	sides := []store.EraseSideParams{{MemberID: member, OtherID: other}, {MemberID: other, OtherID: member}}
	for _, side := range sides {
		ids, err := q.DeleteCopies(ctx, store.DeleteCopiesParams{
			MemberID: side.MemberID, OtherID: side.OtherID, Last: math.MaxInt64,
		})
		if err != nil {
			return 0, fmt.Errorf("erase copies: %w", err)
		}
		erased, err := q.EraseMessages(ctx, ids)
		if err != nil {
			return 0, fmt.Errorf("erase messages: %w", err)
		}
		for _, m := range erased {
			if err := s.releasePicture(ctx, tx, m.ID, m.PictureID); err != nil {
				return 0, err
			}
		}
		if len(ids) > 0 { // a long conversation takes several transactions
			return len(ids), nil
		}
	}
	for _, side := range sides {
		if err := q.EraseSide(ctx, side); err != nil {
			return 0, fmt.Errorf("erase one side of a conversation: %w", err)
		}
	}
	return 1, nil
}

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
	rows, err := store.New(s.db).PrecedingMessages(ctx, store.PrecedingMessagesParams{ID: message, Reporter: reporter})
	if err != nil {
		return nil, fmt.Errorf("read the earlier messages: %w", err)
	}
	var quotes []moderation.Quote
	for _, row := range rows {
		quotes = append(quotes, moderation.Quote{By: row.SenderID, Text: row.Body})
	}
	return quotes, nil
}
