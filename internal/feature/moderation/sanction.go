package moderation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

var errUntil = fault.New(fault.Invalid, "until_past", "The end must lie in the future. Leave it out for no end.").
	On("until")

// Member returns an account for staff, hidden or not.
func (s *Service) Member(ctx context.Context, v access.Viewer, username string) (*account.Profile, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	return s.accounts.Lookup(ctx, username)
}

// Sanction bans or mutes a member or, with Clear, bans them and removes all they wrote.
func (s *Service) Sanction(
	ctx context.Context, v access.Viewer, username, action string, sanction access.Sanction,
) error {
	member, err := s.Member(ctx, v, username)
	if err != nil {
		return err
	}
	sanction.Reason, err = text.Block("reason", strings.TrimSpace(sanction.Reason), MaxReason)
	switch {
	case text.IsBlank(sanction.Reason):
		return text.ErrBlank.On("reason").Unless(err)
	case !sanction.Until.IsZero() && !sanction.Until.After(s.db.Now()):
		return errUntil
	case action != Ban && action != Mute && action != Clear:
		return fault.ErrChoice.On("action").With("choices", "ban, mute, clear")
	}
	if err := when.Check("until", sanction.Until); err != nil {
		return err
	}
	e := Entry{Action: action, MemberID: member.ID, Detail: sanction.Reason}
	if !sanction.Until.IsZero() {
		e.Detail += " (→ " + sanction.Until.UTC().Format("2006-01-02 15:04 MST") + ")"
	}
	return s.Act(ctx, v, e, func(tx *db.Tx, _ *Entry) error {
		if action == Mute {
			return s.accounts.SetMute(ctx, tx, member.ID, &sanction)
		}
		if err := s.accounts.SetBan(ctx, tx, member.ID, &sanction); err != nil || action != Clear {
			return err
		}
		return s.beginClearing(ctx, tx, member.ID)
	})
}

func (s *Service) beginClearing(ctx context.Context, tx *db.Tx, member id.ID) error {
	profile, err := s.loadTarget(ctx, tx, member) // a profile has its member's id
	if err != nil {
		return err
	}
	if err := profile.Type.SetModeration(ctx, tx, member, access.Removed); err != nil {
		return err
	}
	reports, err := store.New(tx).CloseAbout(ctx, store.CloseAboutParams{AuthorID: member, Outcome: Clear})
	if err != nil {
		return fmt.Errorf("close the reports about a member: %w", err)
	}
	err = s.releaseEvidence(ctx, tx, reports)
	if err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.MemberCleared{Member: member})
}

// LiftSanction lifts a member's ban, with Unban, or their mute, with Unmute.
func (s *Service) LiftSanction(ctx context.Context, v access.Viewer, username, action string) error {
	member, err := s.Member(ctx, v, username)
	if err != nil {
		return err
	}
	sanction, lift := member.Ban, s.accounts.SetBan
	if action == Unmute {
		sanction, lift = member.Mute, s.accounts.SetMute
	} else {
		action = Unban
	}
	if sanction == nil {
		return nil
	}
	return s.Act(ctx, v, Entry{Action: action, MemberID: member.ID}, func(tx *db.Tx, _ *Entry) error {
		return lift(ctx, tx, member.ID, nil)
	})
}

// removeAllBy removes what spammers have written, a little at a time. Their ban hides it meanwhile.
func (s *Service) removeAllBy(ctx context.Context, e event.MemberCleared) error {
	for _, t := range s.types {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return removeSome(ctx, tx, t, e.Member) })
		if err != nil {
			return fmt.Errorf("remove each %s of member %s: %w", t.Name, e.Member, err)
		}
	}
	return nil
}

func removeSome(ctx context.Context, tx *db.Tx, t *TargetType, author id.ID) (found int64, err error) {
	targets, err := t.ByAuthor(ctx, tx, author)
	if err != nil {
		return 0, err
	}
	for _, target := range targets {
		err := t.SetModeration(ctx, tx, target, access.Removed)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return 0, err
		}
	}
	return int64(len(targets)), nil
}
