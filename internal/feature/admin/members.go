package admin

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

var errApproved = fault.New(fault.Conflict, "already_approved", "This member is in already.")

// MemberFilters lists what Members can be narrowed to.
func MemberFilters() []string {
	return []string{"waiting", "banned", "muted", string(access.Seller), string(access.Moderator), string(access.Admin)}
}

// Members lists accounts, the newest first. words is the start of a username or an address.
func (s *Service) Members(
	ctx context.Context, v access.Viewer, only, words string, req page.Request,
) (page.List[*account.Profile], error) {
	if err := v.RequireStaff(); err != nil {
		return page.List[*account.Profile]{}, err
	}
	if err := text.Check("q", words, account.MaxEmail); err != nil {
		return page.List[*account.Profile]{}, err
	}
	if only != "" && !slices.Contains(MemberFilters(), only) {
		return page.List[*account.Profile]{}, fault.ErrChoice.On("only").
			With("choices", strings.Join(MemberFilters(), ", "))
	}
	return page.Fill(s.cursors, req, page.Source[account.Profile]{
		Scope: "members " + only + " " + words, Start: page.Top, Keys: s.of.Accounts.ListMembers(ctx, only, words),
		Load: func(ids []id.ID) (profiles []*account.Profile, err error) {
			profiles = make([]*account.Profile, len(ids))
			for i, member := range ids {
				profiles[i], err = s.of.Accounts.Profile(ctx, access.Viewer{ID: member})
				if err != nil {
					return nil, err
				}
			}
			return profiles, nil
		},
	})
}

// DecideSignUp lets in a member who waits for approval, or deletes their account.
func (s *Service) DecideSignUp(ctx context.Context, v access.Viewer, username string, approved bool) error {
	member, err := s.of.Moderation.Member(ctx, v, username)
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
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	member, err := s.of.Moderation.Member(ctx, v, username)
	if err != nil {
		return err
	}
	if !slices.Contains([]access.Role{access.Member, access.Seller, access.Moderator, access.Admin}, role) {
		return fault.ErrChoice.On("role").With("choices", "member, seller, moderator, admin")
	}
	return s.act(ctx, v, entry{Action: SetRole, MemberID: member.ID, Detail: string(role)},
		func(tx *db.Tx, _ *entry) error {
			return s.of.Accounts.SetRole(ctx, tx, member.ID, role)
		})
}

// SetStripe lets an admin decide whether a seller may be paid through the site's Stripe account.
func (s *Service) SetStripe(ctx context.Context, v access.Viewer, username string, on bool) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	member, err := s.of.Moderation.Member(ctx, v, username)
	if err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: SetStripe, MemberID: member.ID, Detail: strconv.FormatBool(on)},
		func(tx *db.Tx, _ *entry) error {
			return s.of.Billing.SetStripe(ctx, tx, member.ID, on)
		})
}

// Seller is a member who can sell.
type Seller struct {
	*account.Profile

	Stripe bool // an admin has let them use the site's account
}

// Sellers lists the accounts with a role that sells, with whether they may use Stripe.
func (s *Service) Sellers(
	ctx context.Context, v access.Viewer, role access.Role, req page.Request,
) (sellers page.List[Seller], err error) {
	if err := v.RequireAdmin(); err != nil {
		return sellers, err
	}
	members, err := s.Members(ctx, v, string(role), "", req)
	if err != nil {
		return sellers, err
	}
	sellers.Next = members.Next
	for _, m := range members.Items {
		allowed, err := billing.StripeAllowed(ctx, s.db, m.ID)
		if err != nil {
			return sellers, err
		}
		sellers.Items = append(sellers.Items, Seller{Profile: m, Stripe: allowed})
	}
	return sellers, nil
}

// SendNotice lets an admin write to a member in the site's name.
func (s *Service) SendNotice(
	ctx context.Context, v access.Viewer, username string, d message.Draft,
) (m *message.Message, fresh bool, err error) {
	d.Notice = true
	m, fresh, err = s.of.Messages.Send(ctx, v, username, d)
	if !fresh || err != nil {
		return m, fresh, err
	}
	return m, true, s.of.Moderation.Record(ctx, v, entry{
		Action: SendNotice, MemberID: m.With.ID, Detail: text.Excerpt(m.Body, moderation.MaxReason),
	})
}

// What can be done for a member who is locked out, as the log names it.
const (
	ResetLink       = "reset_link"
	SetAddress      = "set_address"
	ClearSecondStep = "clear_second_step"
)

// Recovery is one of those steps.
type Recovery struct {
	Username, Action string
	Address          string // for SetAddress
}

// RecoverAccount lets an admin help a member in. That opens the account to the admin too, so it
// takes their password. For ResetLink, it returns the link's path.
func (s *Service) RecoverAccount(ctx context.Context, v access.Viewer, password string, r Recovery) (string, error) {
	if err := v.RequireAdmin(); err != nil {
		return "", err
	}
	if err := s.of.Accounts.Reconfirm(ctx, v, password); err != nil {
		return "", err
	}
	return s.recoverAccount(ctx, v, r)
}

// RecoverAccountAsOperator is RecoverAccount for the command line. The log names no member of staff for it.
func (s *Service) RecoverAccountAsOperator(ctx context.Context, r Recovery) (string, error) {
	return s.recoverAccount(ctx, access.Viewer{}, r)
}

func (s *Service) recoverAccount(ctx context.Context, v access.Viewer, r Recovery) (path string, err error) {
	accounts := s.of.Accounts
	member, err := accounts.Lookup(ctx, r.Username)
	if err != nil {
		return "", err
	}
	err = s.act(ctx, v, entry{Action: r.Action, MemberID: member.ID}, func(tx *db.Tx, _ *entry) (err error) {
		switch r.Action {
		case ResetLink:
			path, err = accounts.MakeResetLink(ctx, tx, member.ID)
			return err
		case SetAddress:
			return accounts.SetContact(ctx, tx, member.ID, r.Address)
		case ClearSecondStep:
			return accounts.ClearSecondStep(ctx, tx, member.ID)
		}
		return fault.ErrChoice.On("action").With("choices", "reset_link, set_address, clear_second_step")
	})
	return path, err
}

// The limits on an invitation.
const (
	MaxUses          = 10_000
	MaxInvitationAge = 365 // days
)

// Invitations lists those that can still be used.
func (s *Service) Invitations(ctx context.Context, v access.Viewer) ([]account.Invitation, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	return s.of.Accounts.Invitations(ctx)
}

// Invite makes an invitation for some people, which lasts some days.
func (s *Service) Invite(
	ctx context.Context, v access.Viewer, uses, days int64,
) (invitation account.Invitation, err error) {
	if err := v.RequireStaff(); err != nil {
		return invitation, err
	}
	if err := fault.Within("uses", uses, 1, MaxUses); err != nil {
		return invitation, err
	}
	if err := fault.Within("days", days, 1, MaxInvitationAge); err != nil {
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
	if err := v.RequireStaff(); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: Revoke, TargetID: invitation}, func(tx *db.Tx, _ *entry) error {
		return s.of.Accounts.Revoke(ctx, tx, invitation)
	})
}
