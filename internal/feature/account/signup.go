package account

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
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/policy"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errUsernameTaken = fault.New(fault.Conflict, "username_taken", "That username is taken. Choose another.").
				On("username")
	errClosed     = fault.New(fault.Forbidden, "sign_up_closed", "This site takes no new members at the moment.")
	errInvitation = fault.New(fault.Forbidden, "invitation_required",
		"You need an invitation that has not expired or been used up.").On("invitation")
)

// SignUpForm is what someone fills in to join.
type SignUpForm struct {
	Username, Email, Password string
	Phone                     string // instead of Email; it needs a Code
	// Code was sent to the Email or the Phone. With it, no activation and no Password is needed.
	Code                 string
	Invitation, Language string // optional
}

// Privileges is what only the operator can give a new account.
type Privileges struct {
	Role   access.Role
	Sample bool
}

// SignUp makes an ordinary member, also when it is the site's first. They may have
// to be activated or approved before they can sign in. Until they are activated, signing up
// again with the same username and password corrects their address.
func (s *Service) SignUp(ctx context.Context, c Client, form SignUpForm) (*Member, error) {
	row, where, err := s.newMember(form, Privileges{Role: access.Member})
	if err != nil {
		return nil, err
	}
	if !where.isPhone() {
		if err := s.filter.CheckEmail(ctx, where.key); err != nil {
			return nil, err
		}
	}
	if err := s.filter.Refuse(ctx, filter.Text{Field: "username", Value: row.Username}); err != nil {
		return nil, err
	}
	pending, err := s.unactivated(ctx, row.UsernameKey)
	if err != nil {
		return nil, err
	}
	if pending.ID != 0 && form.Password != "" && !where.isPhone() && where.key != pending.EmailKey.String {
		member, err := s.correctEmail(ctx, c, pending, where, form)
		if errors.Is(err, errNotPending) {
			return nil, errUsernameTaken
		}
		return member, err
	}
	invited, err := s.checkSignUpPolicy(ctx, c.Viewer, &row, form.Invitation)
	if err != nil {
		return nil, err
	}
	if _, err := s.requireCaptcha(ctx, c, SignUpAction); err != nil {
		return nil, err
	}
	if err := s.countSignUp(c); err != nil {
		return nil, err
	}
	prove := func(*db.Tx) error { return nil }
	switch {
	case form.Code != "" || where.isPhone():
		row.EmailVerified = !where.isPhone()
		prove, err = s.verifyCode(ctx, where, ForSignUp, form.Code)
		if err != nil {
			return nil, err
		}
	case s.opts.SendsMail:
		row.Activated = false
	}
	return s.create(ctx, row, form.Password, func(tx *db.Tx, member id.ID) error {
		if err := invited(tx); err != nil {
			return err
		}
		if err := prove(tx); err != nil || row.Activated {
			return err
		}
		return s.sendActivation(ctx, tx, member, where, row.Language)
	})
}

// countSignUp comes after the captcha, so that a script which cannot solve one does not use up a shared address's
// limit.
func (s *Service) countSignUp(c Client) error {
	return s.limits.Take(s.rule(signUpsByAddress), limit.Address(c.Address))
}

// checkSignUpPolicy applies the site's sign-up policy, and returns the step that spends their invitation.
func (s *Service) checkSignUpPolicy(
	ctx context.Context, v access.Viewer, row *store.InsertMemberParams, invitation string,
) (func(*db.Tx) error, error) {
	options, err := s.policy.Options(ctx)
	if err != nil {
		return nil, err
	}
	if err := text.Check("invitation", invitation, MaxEmail); err != nil {
		return nil, err
	}
	if err := s.filter.CheckAddress(ctx, v); err != nil {
		return nil, err
	}
	invitation = strings.ToUpper(strings.TrimSpace(invitation))
	switch {
	case options.SignUp == policy.Closed:
		return nil, errClosed
	case options.SignUp == policy.Invitation && invitation == "":
		return nil, errInvitation
	}
	row.Approved = options.SignUp != policy.Approval || invitation != ""
	return func(tx *db.Tx) error {
		if invitation == "" || options.SignUp == policy.Open {
			return nil
		}
		spent, err := store.New(tx).SpendInvitation(ctx, store.SpendInvitationParams{
			Code: invitation, ExpiresAt: tx.Now(),
		})
		if spent == 0 {
			return errInvitation.Unless(err)
		}
		return nil
	}, nil
}

// Add makes an active account for the operator, without the checks of SignUp.
func (s *Service) Add(ctx context.Context, form SignUpForm, privileges Privileges) (*Member, error) {
	row, _, err := s.newMember(form, privileges)
	if err != nil {
		return nil, err
	}
	row.EmailVerified = !privileges.Sample
	return s.create(ctx, row, form.Password, nil)
}

func (s *Service) newMember(
	form SignUpForm, privileges Privileges,
) (row store.InsertMemberParams, where contact, err error) {
	name, err := text.ParseUsername(form.Username)
	if err != nil {
		return row, where, err
	}
	row = store.InsertMemberParams{
		Username: name.String(), UsernameKey: name.Key(), DisplayName: name.String(),
		Language: form.Language, Role: privileges.Role, Sample: privileges.Sample, Activated: true, Approved: true,
	}
	if form.Phone == "" {
		where, err = parseEmail(form.Email)
		row.Email, row.EmailKey = db.Null(&where.address), db.Null(&where.key)
	} else {
		where, err = parsePhone(form.Phone)
		row.Phone = db.Null(&where.key)
	}
	if err != nil {
		return row, where, err
	}
	if form.Phone != "" && !s.opts.SendsSMS {
		return row, where, errNoSMS
	}
	if form.Password != "" || form.Code == "" {
		if err := checkPassword("password", form.Password); err != nil {
			return row, where, err
		}
	}
	return row, where, s.CheckLanguage(form.Language)
}

// create stores a member. If also is given, it must succeed in the same transaction.
func (s *Service) create(
	ctx context.Context, row store.InsertMemberParams, password string, also func(tx *db.Tx, member id.ID) error,
) (*Member, error) {
	if password != "" {
		hash, err := s.hasher.Hash(ctx, password)
		if err != nil {
			return nil, err
		}
		row.PasswordHash = db.Null(&hash)
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		row.ID, row.CreatedAt = tx.NewID(), tx.Now()
		added, err := store.New(tx).InsertMember(ctx, row)
		if err != nil {
			return fmt.Errorf("store the member: %w", err)
		}
		if added == 0 {
			return takenFault(ctx, tx, row)
		}
		if also != nil {
			if err := also(tx, row.ID); err != nil {
				return err
			}
		}
		if row.Activated && row.Approved {
			if err := s.announce(ctx, tx, event.MemberJoined, row.ID); err != nil {
				return err
			}
		}
		return s.changed(ctx, tx, row.ID, row.UsernameKey)
	})
	if err != nil {
		return nil, err
	}
	return s.members.Get(ctx, row.ID)
}

func takenFault(ctx context.Context, tx *db.Tx, row store.InsertMemberParams) error {
	if _, err := store.New(tx).MemberIDByUsername(ctx, row.UsernameKey); err != nil {
		return db.OrAbsent(err, contact{key: row.EmailKey.String}.taken())
	}
	return errUsernameTaken
}

// changed invalidates the caches of a new or edited member, and emits the event.
func (s *Service) changed(ctx context.Context, tx *db.Tx, member id.ID, usernameKeys ...string) error {
	if err := s.names.Invalidate(ctx, tx, usernameKeys...); err != nil {
		return err
	}
	if err := s.members.Invalidate(ctx, tx, member); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.MemberChanged{Member: member})
}

// announce tells webhooks of a change to a member.
func (s *Service) announce(ctx context.Context, tx *db.Tx, kind string, member id.ID) error {
	return s.outbox.Announce(ctx, tx, event.Change{Kind: kind, Subject: member})
}
