package message

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// Who a member allows to write to them.
const (
	Anyone    = "anyone"
	Following = "following" // the people whom the member follows
	Nobody    = "nobody"
)

// MaxUnanswered messages can be sent by someone whom the recipient neither
// follows nor has ever written to. Deleting them gives none back.
const MaxUnanswered = 3

var (
	errBlocked = fault.New(fault.Forbidden, "messages_blocked",
		"You cannot write to this member while one of you blocks the other.")
	errNotAllowed = fault.New(fault.Forbidden, "messages_not_allowed", "This member does not take messages from you.")
	errUnanswered = fault.New(fault.Forbidden, "awaiting_reply",
		"You have sent {max} messages. You can write again once this member replies or follows you.").
		With("max", MaxUnanswered)

	settingsChanges = limit.Rule{Name: "message-settings", Count: 60, Per: 10 * time.Minute}
)

// Allows returns who may write to the viewer.
func (s *Service) Allows(ctx context.Context, v access.Viewer) (string, error) {
	if err := v.Require(); err != nil {
		return "", err
	}
	return allows(ctx, store.New(s.db), v.ID)
}

// SetAllows chooses who may write to the viewer, also in existing conversations.
func (s *Service) SetAllows(ctx context.Context, v access.Viewer, who string) error {
	if err := s.limits.Admit(settingsChanges, v); err != nil {
		return err
	}
	if who != Anyone && who != Following && who != Nobody {
		return fault.ErrChoice.On("allow").With("choices", Anyone+", "+Following+", "+Nobody)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).SetAllows(ctx, store.SetAllowsParams{MemberID: v.ID, Allow: who})
	})
}

// MayWrite returns the fault that a message to a person would get now, if any.
func (s *Service) MayWrite(ctx context.Context, v access.Viewer, to *social.Person) error {
	switch {
	case to.ID == v.ID:
		return errSelf
	case !to.Relation.InTouch():
		return errBlocked
	}
	q := store.New(s.db)
	mine, err := q.Side(ctx, store.SideParams{MemberID: v.ID, OtherID: to.ID})
	if err != nil && !db.IsAbsent(err) {
		return fmt.Errorf("read the sender's side of the conversation: %w", err)
	}
	theirs, err := q.Side(ctx, store.SideParams{MemberID: to.ID, OtherID: v.ID})
	if err != nil && !db.IsAbsent(err) {
		return fmt.Errorf("read the recipient's side of the conversation: %w", err)
	}
	return mayWrite(ctx, q, to.ID, to.Relation, mine.Sent, theirs.Sent)
}

func mayWrite(ctx context.Context, q *store.Queries, to id.ID, rel access.Relation, sent, answers int64) error {
	who, err := allows(ctx, q, to)
	if err != nil {
		return err
	}
	switch {
	case who == Nobody, who == Following && !rel.FollowedBy:
		return errNotAllowed
	case !rel.FollowedBy && answers == 0 && sent >= MaxUnanswered:
		return errUnanswered
	}
	return nil
}

func allows(ctx context.Context, q *store.Queries, member id.ID) (string, error) {
	who, err := q.Allows(ctx, member)
	if db.IsAbsent(err) {
		return Anyone, nil
	}
	return who, err
}
