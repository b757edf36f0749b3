package account

import (
	"context"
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
// to be activated or approved before they can sign in.
func (s *Service) SignUp(ctx context.Context, c Client, app SignUpForm) (*Member, error) {
	row, where, err := s.newMember(app, Privileges{Role: access.Member})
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
	invited, err := s.checkSignUpPolicy(ctx, c.Viewer, &row, app.Invitation)
	if err != nil {
		return nil, err
	}
	if _, err := s.requireCaptcha(ctx, c, SignUpDoor); err != nil {
		return nil, err
	}
	if err := s.countSignUp(c); err != nil {
		return nil, err
	}
	prove := func(*db.Tx) error { return nil }
	switch {
	case app.Code != "" || where.isPhone():
		row.EmailVerified = !where.isPhone()
		prove, err = s.verifyCode(ctx, where, ForSignUp, app.Code)
		if err != nil {
			return nil, err
		}
	case s.opts.SendsMail:
		row.Activated = false
	}
	return s.create(ctx, row, app.Password, func(tx *db.Tx, member id.ID) error {
		if err := invited(tx); err != nil {
			return err
		}
		if err := prove(tx); err != nil || row.Activated {
			return err
		}
		return s.sendActivation(ctx, tx, member, where, row.Language)
	})
}

// countSignUp comes after the captcha, so that a script which cannot solve one uses up nothing of its neighbours'.
func (s *Service) countSignUp(c Client) error {
	return s.limits.Take(s.rule(signUpsByAddress), limit.Address(c.Address))
}

// checkSignUpPolicy holds a newcomer to the site's policy, and returns the step that spends their invitation.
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

// Add makes an active account on the operator's word.
func (s *Service) Add(ctx context.Context, app SignUpForm, standing Privileges) (*Member, error) {
	row, _, err := s.newMember(app, standing)
	if err != nil {
		return nil, err
	}
	row.EmailVerified = !standing.Sample
	return s.create(ctx, row, app.Password, nil)
}

func (s *Service) newMember(
	app SignUpForm, standing Privileges,
) (row store.InsertMemberParams, where contact, err error) {
	name, err := text.ParseUsername(app.Username)
	if err != nil {
		return row, where, err
	}
	row = store.InsertMemberParams{
		Username: name.String(), UsernameKey: name.Key(), DisplayName: name.String(),
		Language: app.Language, Role: standing.Role, Sample: standing.Sample, Activated: true, Approved: true,
	}
	if app.Phone == "" {
		where, err = parseEmail(app.Email)
		row.Email, row.EmailKey = db.Null(&where.address), db.Null(&where.key)
	} else {
		where, err = parsePhone(app.Phone)
		row.Phone = db.Null(&where.key)
	}
	if err != nil {
		return row, where, err
	}
	if app.Phone != "" && !s.opts.SendsSMS {
		return row, where, errNoSMS
	}
	if app.Password != "" || app.Code == "" {
		if err := checkPassword("password", app.Password); err != nil {
			return row, where, err
		}
	}
	return row, where, s.checkLanguage(app.Language)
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

// changed tells the caches and the other features of a new or edited member.
func (s *Service) changed(ctx context.Context, tx *db.Tx, member id.ID, usernameKeys ...string) error {
	if err := s.names.Invalidate(ctx, tx, usernameKeys...); err != nil {
		return err
	}
	if err := s.members.Invalidate(ctx, tx, member); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.MemberChanged{Member: member})
}
