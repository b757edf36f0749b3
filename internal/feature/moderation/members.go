package moderation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/feature/account"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

// The limits on an invitation.
const (
	MaxUses          = 10_000
	MaxInvitationAge = 365 // days
)

var (
	errUntil    = fault.New(fault.Invalid, "until_past", "The end must lie in the future. Leave it out for no end.").On("until")
	errApproved = fault.New(fault.Conflict, "already_approved", "This member is in already.")
)

// Member returns an account for staff, hidden or not.
func (s *Service) Member(ctx context.Context, v access.Viewer, username string) (*account.Profile, error) {
	if err := requireStaff(v); err != nil {
		return nil, err
	}
	return s.of.Accounts.Lookup(ctx, username)
}

// RosterFilters lists what Members can be narrowed to.
func RosterFilters() []string {
	return []string{"waiting", "banned", "muted", string(access.Seller), string(access.Moderator), string(access.Admin)}
}

// Members lists accounts, the newest first. words is the start of a username or an address.
func (s *Service) Members(ctx context.Context, v access.Viewer, only, words string, req page.Request) (page.List[*account.Profile], error) {
	if err := cmp.Or(requireStaff(v), text.Check("q", words, account.MaxEmail)); err != nil {
		return page.List[*account.Profile]{}, err
	}
	if only != "" && !slices.Contains(RosterFilters(), only) {
		return page.List[*account.Profile]{}, fault.ErrChoice.On("only").With("choices", strings.Join(RosterFilters(), ", "))
	}
	return page.Fill(s.cursors, req, page.Source[account.Profile]{
		Scope: "members " + only + " " + words, Start: page.Top, Keys: s.of.Accounts.Roster(ctx, only, words),
		Load: func(ids []id.ID) (profiles []*account.Profile, err error) {
			profiles = make([]*account.Profile, len(ids))
			for i := 0; i < len(ids) && err == nil; i++ {
				profiles[i], err = s.of.Accounts.Profile(ctx, access.Viewer{ID: ids[i]})
			}
			return profiles, err
		},
	})
}

// Sanction bans or mutes a member or, with Clear, bans them and removes all they wrote.
func (s *Service) Sanction(ctx context.Context, v access.Viewer, username, action string, sanction access.Sanction) error {
	member, err := s.Member(ctx, v, username)
	if err != nil {
		return err
	}
	switch sanction.Reason, err = text.Block("reason", strings.TrimSpace(sanction.Reason), MaxReason); {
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
	e := entry{Action: action, MemberID: member.ID, Detail: sanction.Reason}
	if !sanction.Until.IsZero() {
		e.Detail += " (→ " + sanction.Until.UTC().Format("2006-01-02 15:04 MST") + ")"
	}
	return s.act(ctx, v, e, func(tx *db.Tx, _ *entry) error {
		if action == Mute {
			return s.of.Accounts.SetMute(ctx, tx, member.ID, &sanction)
		}
		if err := s.of.Accounts.SetBan(ctx, tx, member.ID, &sanction); err != nil || action != Clear {
			return err
		}
		return s.beginClearing(ctx, tx, member.ID)
	})
}

func (s *Service) beginClearing(ctx context.Context, tx *db.Tx, member id.ID) error {
	err := s.moderateProfile(ctx, tx, member, access.Removed)
	if err != nil {
		return err
	}
	reports, err := store.New(tx).CloseAbout(ctx, store.CloseAboutParams{AuthorID: member, Outcome: Clear})
	if err != nil {
		return fmt.Errorf("close the reports about a member: %w", err)
	}
	err = s.closed(ctx, tx, reports)
	if err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.MemberCleared{Member: member})
}

// Pardon lifts a member's ban, with Unban, or their mute, with Unmute.
func (s *Service) Pardon(ctx context.Context, v access.Viewer, username, action string) error {
	member, err := s.Member(ctx, v, username)
	if err != nil {
		return err
	}
	sanction, lift := member.Ban, s.of.Accounts.SetBan
	if action == Unmute {
		sanction, lift = member.Mute, s.of.Accounts.SetMute
	} else {
		action = Unban
	}
	if sanction == nil {
		return nil
	}
	return s.act(ctx, v, entry{Action: action, MemberID: member.ID}, func(tx *db.Tx, _ *entry) error { return lift(ctx, tx, member.ID, nil) })
}

// Admit lets in a member who waits for approval, or deletes their account.
func (s *Service) Admit(ctx context.Context, v access.Viewer, username string, approved bool) error {
	member, err := s.Member(ctx, v, username)
	if err != nil {
		return err
	}
	action, do := Reject, s.of.Accounts.Remove
	if approved {
		action, do = Approve, s.of.Accounts.Approve
	}
	return s.act(ctx, v, entry{Action: action, MemberID: member.ID}, func(tx *db.Tx, _ *entry) error {
		if waits, err := s.of.Accounts.LockApplicant(ctx, tx, member.ID); !waits {
			return errApproved.Unless(err)
		}
		return do(ctx, tx, member.ID)
	})
}

// SetRole lets an admin give a member a role.
func (s *Service) SetRole(ctx context.Context, v access.Viewer, username string, role access.Role) error {
	member, err := s.Member(ctx, v, username)
	if err := cmp.Or(requireAdmin(v), err); err != nil {
		return err
	}
	if !slices.Contains([]access.Role{access.Member, access.Seller, access.Moderator, access.Admin}, role) {
		return fault.ErrChoice.On("role").With("choices", "member, seller, moderator, admin")
	}
	return s.act(ctx, v, entry{Action: SetRole, MemberID: member.ID, Detail: string(role)}, func(tx *db.Tx, _ *entry) error {
		return s.of.Accounts.SetRole(ctx, tx, member.ID, role)
	})
}

// SetStripe lets an admin decide whether a seller may be paid through the site's Stripe account.
func (s *Service) SetStripe(ctx context.Context, v access.Viewer, username string, on bool) error {
	member, err := s.Member(ctx, v, username)
	if err := cmp.Or(requireAdmin(v), err); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: SetStripe, MemberID: member.ID, Detail: strconv.FormatBool(on)}, func(tx *db.Tx, _ *entry) error {
		return s.of.Drops.SetStripe(ctx, tx, member.ID, on)
	})
}

// SendNotice lets an admin write to a member in the site's name.
func (s *Service) SendNotice(ctx context.Context, v access.Viewer, username string, d message.Draft) (m *message.Message, fresh bool, err error) {
	d.Notice = true
	if m, fresh, err = s.of.Messages.Send(ctx, v, username, d); !fresh || err != nil {
		return m, fresh, err
	}
	return m, true, s.record(ctx, v, SendNotice, m.With.ID, text.Excerpt(m.Body, MaxReason))
}

// Invitations lists those that can still be used.
func (s *Service) Invitations(ctx context.Context, v access.Viewer) ([]account.Invitation, error) {
	if err := requireStaff(v); err != nil {
		return nil, err
	}
	return s.of.Accounts.Invitations(ctx)
}

// Invite makes an invitation for some people, which lasts some days.
func (s *Service) Invite(ctx context.Context, v access.Viewer, uses, days int64) (invitation account.Invitation, err error) {
	if err := cmp.Or(requireStaff(v), fault.Within("uses", uses, 1, MaxUses), fault.Within("days", days, 1, MaxInvitationAge)); err != nil {
		return invitation, err
	}
	err = s.act(ctx, v, entry{Action: Invite}, func(tx *db.Tx, e *entry) (err error) {
		invitation, err = s.of.Accounts.Invite(ctx, tx, uses, time.Duration(days)*24*time.Hour)
		e.TargetID = invitation.ID
		return err
	})
	return invitation, err
}

// Revoke ends an invitation.
func (s *Service) Revoke(ctx context.Context, v access.Viewer, invitation id.ID) error {
	if err := requireStaff(v); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: Revoke, TargetID: invitation}, func(tx *db.Tx, _ *entry) error { return s.of.Accounts.Revoke(ctx, tx, invitation) })
}
