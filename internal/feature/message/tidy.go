package message

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
)

var inboxChanges = limit.Rule{Name: "tidy-messages", Count: 600, Per: time.Minute}

// MarkRead moves the viewer's read position up to a message or, given 0, to the
// end. It never moves back.
func (s *Service) MarkRead(ctx context.Context, v access.Viewer, username string, upTo id.ID) error {
	other, side, err := s.open(ctx, v, username)
	if err != nil {
		return err
	}
	position := side.LastNumber
	if upTo != 0 {
		m, err := s.Get(ctx, v, upTo)
		if err != nil || m.With.ID != other {
			return fault.ErrNotFound.Unless(err)
		}
		position = m.Number
	}
	if position <= side.ReadNumber {
		return nil
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.refresh(ctx, tx, v.ID, other, position, nil) })
}

// Delete removes a message from the viewer's side.
func (s *Service) Delete(ctx context.Context, v access.Viewer, message id.ID) error {
	if err := s.limits.Admit(inboxChanges, v); err != nil {
		return err
	}
	m, err := s.Get(ctx, v.Reporting(), message) // a block does not keep it from being deleted
	if err != nil {
		return err
	}
	return s.remove(ctx, v.ID, m.With.ID, m.Number, m.Number)
}

// Clear removes a whole conversation from the viewer's side. A message that
// arrives meanwhile stays.
func (s *Service) Clear(ctx context.Context, v access.Viewer, username string) error {
	other, side, err := s.open(ctx, v, username)
	if err != nil || side.LastNumber == 0 {
		return err
	}
	return s.remove(ctx, v.ID, other, 1, side.LastNumber)
}

// open returns the viewer's side of a conversation, which is empty if there is none.
func (s *Service) open(
	ctx context.Context, v access.Viewer, username string,
) (other id.ID, side store.SideRow, err error) {
	if err := s.limits.Admit(inboxChanges, v); err != nil {
		return 0, side, err
	}
	with, err := s.social.Find(ctx, v, username)
	if err != nil {
		return 0, side, err
	}
	side, err = store.New(s.db).Side(ctx, store.SideParams{MemberID: v.ID, OtherID: with.ID})
	return with.ID, side, db.OrAbsent(err, nil)
}

// remove erases a message for good once neither side keeps it.
func (s *Service) remove(ctx context.Context, me, other id.ID, first, last int64) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (removed int64, err error) {
		err = s.refresh(ctx, tx, me, other, 0, func(q *store.Queries) error {
			ids, err := q.DeleteCopies(ctx, store.DeleteCopiesParams{
				MemberID: me, OtherID: other, First: first, Last: last,
			})
			removed = int64(len(ids))
			if err != nil {
				return err
			}
			tx.AfterCommit(func() { s.recent.remove(ids) })
			theirs := store.DeleteUnreferencedParams{IDs: ids, MemberID: other, OtherID: me}
			erased, err := q.DeleteUnreferenced(ctx, theirs)
			if err != nil {
				return fmt.Errorf("erase the messages that both have deleted: %w", err)
			}
			for _, m := range erased {
				if err := s.releasePicture(ctx, tx, m.ID, m.PictureID); err != nil {
					return err
				}
			}
			return nil
		})
		return removed, err
	})
}

// refresh locks a conversation, makes the change if there is one, and works out
// one side's unread count and last message from its copies.
func (s *Service) refresh(
	ctx context.Context, tx *db.Tx, me, other id.ID, readUpTo int64, change func(*store.Queries) error,
) error {
	q := store.New(tx)
	mine, _, err := lockBoth(ctx, q, me, other)
	if err != nil {
		return err
	}
	if change != nil {
		if err := change(q); err != nil {
			return err
		}
	}
	if err := s.badges.Invalidate(ctx, tx, me); err != nil { // their next page may come from another node
		return err
	}
	tx.AfterCommit(func() { s.hub.Send(me, live.Hint{Topic: live.Conversation, ID: other}) })
	err = q.Refresh(ctx, store.RefreshParams{MemberID: me, OtherID: other, ReadNumber: max(mine.ReadNumber, readUpTo)})
	if err != nil {
		return fmt.Errorf("update the conversation: %w", err)
	}
	return nil
}

// checkCounts recounts every conversation's unread messages.
func (s *Service) checkCounts(ctx context.Context) (found []audit.Mismatch, err error) {
	rows, err := store.New(s.db).WrongUnread(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount unread messages: %w", err)
	}
	for _, row := range rows {
		found = append(found, audit.Mismatch{
			Count: "unread messages from " + row.OtherID.String() + " to member", ID: row.MemberID, Stored: row.Stored,
			Actual: row.Actual,
			Repair: func(ctx context.Context) error {
				return s.db.Write(ctx, func(tx *db.Tx) error {
					return s.refresh(ctx, tx, row.MemberID, row.OtherID, 0, nil)
				})
			},
		})
	}
	return found, nil
}
