package moderation

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

var errStillHeld = fault.New(fault.Conflict, "still_held", "This is held until a moderator decides. Let it through or remove it.")

// Decide removes or restores a post, comment, profile, message, link or drop, or
// dismisses the reports on it. Each closes all of its open reports.
func (s *Service) Decide(ctx context.Context, v access.Viewer, target id.ID, action, reason string) error {
	reason, err := text.Block("reason", strings.TrimSpace(reason), MaxReason)
	switch err := cmp.Or(requireStaff(v), err); {
	case err != nil:
		return err
	case action != Remove && action != Restore && action != Dismiss:
		return fault.ErrChoice.On("action").With("choices", "remove, restore, dismiss")
	case action == Remove && text.IsBlank(reason):
		return text.ErrBlank.On("reason")
	}
	return s.act(ctx, v, entry{Action: action, TargetID: target, Detail: reason}, func(tx *db.Tx, e *entry) error {
		t, err := targetIn(ctx, tx, target)
		to := map[string]access.Moderation{Remove: access.Removed, Dismiss: t.Moderation}[action]
		switch e.TargetType, e.MemberID = t.TargetType, t.AuthorID; {
		case errors.Is(err, fault.ErrNotFound) && action == Dismiss: // its author has deleted it
		case err != nil:
			return err
		case to == access.Held:
			return errStillHeld
		case to == t.Moderation:
			e.Action = Dismiss // nothing changes, so its author hears nothing
		default:
			if err := s.setters[t.TargetType](ctx, tx, target, to); err != nil {
				return err
			}
		}
		return store.New(tx).Close(ctx, store.CloseParams{TargetID: target, Outcome: action})
	})
}

// cleared removes what spammers have written, a little at a time. Their ban hides it meanwhile.
func (s *Service) cleared(ctx context.Context, events []event.MemberCleared) error {
	for _, e := range events {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
			shown, err := store.New(tx).ShownBy(ctx, e.Member)
			for _, t := range shown {
				if err := s.setters[t.TargetType](ctx, tx, t.ID, access.Removed); err != nil && !errors.Is(err, fault.ErrNotFound) {
					return 0, err
				}
			}
			return int64(len(shown)), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
