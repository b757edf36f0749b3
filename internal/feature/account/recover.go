package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

const (
	// ActivationLife is how long an activation link works.
	ActivationLife = 24 * time.Hour
	// unactivatedLife is how long an account that was never activated keeps its name and address.
	unactivatedLife = 7 * 24 * time.Hour
)

var (
	errActivation = fault.New(fault.NotFound, "invalid_activation_link",
		"This link has been used or has expired. Sign in, and we will send a new one if you need it.")
	errNotPending = fault.New(fault.Invalid, "no_pending_account",
		"No account with this username and password waits for activation. Check them, or sign in.").On("password")
)

// resendActivation is sendActivation for an address that may have had a link a moment ago, or many today.
func (s *Service) resendActivation(ctx context.Context, member id.ID) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := store.New(tx).LockRow(ctx, member) // so that the link goes to the address which it will confirm
		if err != nil {
			return fmt.Errorf("lock the member: %w", err)
		}
		return s.sendActivation(ctx, tx, member, contact{row.Email.String, row.EmailKey.String}, row.Language)
	})
	if errors.Is(err, errCooldown) || errors.Is(err, errDailyCap) {
		return nil
	}
	return err
}

// sendActivation mails a new link, or refuses if the address has had too many messages.
func (s *Service) sendActivation(ctx context.Context, tx *db.Tx, member id.ID, where contact, language string) error {
	if err := takeQuota(ctx, tx, where); err != nil {
		return err
	}
	token, hash := newSecret()
	err := store.New(tx).InsertActivation(ctx, store.InsertActivationParams{
		Hash: hash, MemberID: member, ExpiresAt: tx.Now() + ActivationLife.Milliseconds(),
	})
	if err != nil {
		return fmt.Errorf("insert activation: %w", err)
	}
	return s.send(ctx, tx, where.address, language, activationNotice(token), ActivationLife)
}

// CheckActivation says whether a link would work, without spending it. Mail scanners open links too.
func (s *Service) CheckActivation(ctx context.Context, token string) error {
	_, err := store.New(s.db).Activation(ctx, store.ActivationParams{
		Hash: hashSecret(token), ExpiresAt: s.db.Now().UnixMilli(),
	})
	return db.OrAbsent(err, errActivation)
}

// Activate spends a link, and returns its member's username.
func (s *Service) Activate(ctx context.Context, token string) (username string, err error) {
	hash := hashSecret(token)
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		member, err := q.SpendActivation(ctx, store.SpendActivationParams{Hash: hash, ExpiresAt: tx.Now()})
		if err != nil {
			return db.OrAbsent(err, errActivation)
		}
		row, err := q.MemberByID(ctx, member)
		if err != nil {
			return fmt.Errorf("read the member: %w", err)
		}
		username = row.Username
		return s.markVerified(ctx, tx, member)
	})
	return username, err
}

// markVerified records that a member has shown their email address to be theirs.
func (s *Service) markVerified(ctx context.Context, tx *db.Tx, member id.ID) error {
	q := store.New(tx)
	old, err := q.LockRow(ctx, member)
	if err != nil {
		return fmt.Errorf("lock the member: %w", err)
	}
	switch {
	case old.Approved && !old.Activated:
		err = s.announce(ctx, tx, event.MemberJoined, member)
	case old.Approved && !old.EmailVerified:
		err = s.announce(ctx, tx, event.MemberUpdated, member)
	}
	if err != nil {
		return err
	}
	if err := q.Verify(ctx, member); err != nil {
		return fmt.Errorf("mark the address verified: %w", err)
	}
	if err := q.DeleteActivations(ctx, member); err != nil {
		return fmt.Errorf("delete activations: %w", err)
	}
	return s.changed(ctx, tx, member)
}

// ResetPassword sets a password for whoever has the code that was sent to an account's
// address or number, and ends all of that account's logins.
func (s *Service) ResetPassword(ctx context.Context, c Client, to, code, password string) error {
	where, err := s.parseContact("to", to)
	if err != nil {
		return err
	}
	if err := checkPassword("password", password); err != nil {
		return err
	}
	consume, err := s.verifyCode(ctx, where, ForReset, code)
	if err != nil {
		return err
	}
	hash, err := s.hasher.Hash(ctx, password)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		member, err := s.redeem(ctx, tx, where, consume)
		if err != nil {
			return err
		}
		return s.replacePassword(ctx, tx, c, member.ID, hash)
	})
}

// replacePassword completes a reset: it ends the member's logins, their API keys and any link for another reset.
func (s *Service) replacePassword(ctx context.Context, tx *db.Tx, c Client, member id.ID, hash string) error {
	q := store.New(tx)
	err := q.ReplacePassword(ctx, store.ReplacePasswordParams{ID: member, PasswordHash: db.Null(&hash)})
	if err != nil {
		return fmt.Errorf("replace the password: %w", err)
	}
	if err := q.DeleteResetLink(ctx, member); err != nil {
		return fmt.Errorf("delete the reset link: %w", err)
	}
	if err := s.endOtherLogins(ctx, tx, member, 0); err != nil {
		return err
	}
	if err := s.revokeAPIKeys(ctx, tx, member); err != nil {
		return err
	}
	return s.logAndMail(ctx, tx, c, member, PasswordReset, "")
}

// redeem consumes a right code, and returns the member whose contact it has proved.
func (s *Service) redeem(
	ctx context.Context, tx *db.Tx, where contact, consume func(*db.Tx) error,
) (store.Member, error) {
	member, err := memberByContact(ctx, tx, where)
	if err != nil || member.ID == 0 {
		return member, errCode.Unless(err)
	}
	if err := consume(tx); err != nil || where.isPhone() || member.EmailVerified {
		return member, err
	}
	if !member.Activated { // a stranger may have signed up with this address, and chosen the password
		member.PasswordHash = sql.NullString{}
		if err := store.New(tx).ReplacePassword(ctx, store.ReplacePasswordParams{ID: member.ID}); err != nil {
			return member, fmt.Errorf("replace password: %w", err)
		}
	}
	member.Activated = true
	return member, s.markVerified(ctx, tx, member.ID)
}

// ChangeContact gives the viewer the address or number that a code was sent to.
func (s *Service) ChangeContact(ctx context.Context, c Client, to, code, password string) error {
	where, err := s.parseContact("to", to)
	if err != nil {
		return err
	}
	if err := s.Reconfirm(ctx, c.Viewer, password); err != nil {
		return err
	}
	consume, err := s.verifyCode(ctx, where, ForContact, code)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := consume(tx); err != nil {
			return err
		}
		if err := s.logAndMail(ctx, tx, c, c.ID, ContactChanged, where.address); err != nil { // to the old address
			return err
		}
		return s.setContact(ctx, tx, c.ID, where)
	})
}

func (s *Service) setContact(ctx context.Context, tx *db.Tx, member id.ID, where contact) (err error) {
	q := store.New(tx)
	if where.isPhone() {
		err = q.SetPhone(ctx, store.SetPhoneParams{ID: member, Phone: db.Null(&where.key)})
	} else {
		err = s.setEmail(ctx, tx, member, where)
	}
	if db.IsDuplicate(err) {
		return where.taken()
	}
	if err != nil {
		return fmt.Errorf("set the address: %w", err)
	}
	if err := s.announce(ctx, tx, event.MemberUpdated, member); err != nil {
		return err
	}
	return s.members.Invalidate(ctx, tx, member)
}

func (s *Service) setEmail(ctx context.Context, tx *db.Tx, member id.ID, where contact) error {
	for _, prepare := range s.beforeEmailChange {
		err := prepare(ctx, tx, member, email.Address(where.address))
		if err != nil {
			return err
		}
	}
	return store.New(tx).SetEmail(ctx, store.SetEmailParams{
		ID: member, Email: db.Null(&where.address), EmailKey: db.Null(&where.key),
	})
}

// BeforeEmailChange has a feature take part in the transaction that gives a member another confirmed address.
func (s *Service) BeforeEmailChange(prepare func(context.Context, *db.Tx, id.ID, email.Address) error) {
	s.beforeEmailChange = append(s.beforeEmailChange, prepare)
}

// reportRemovedPassword says why the password from an unfinished sign-up no longer works.
func (s *Service) reportRemovedPassword(ctx context.Context, tx *db.Tx, c Client, member id.ID) error {
	if err := logSecurityEvent(ctx, tx, c, member, PasswordRemoved, ""); err != nil {
		return fmt.Errorf("write the security log: %w", err)
	}
	return s.Mail(ctx, tx, member, Notice{
		Subject: "mail.set_password", Lines: []string{"mail.password_removed_line"},
		Button: "mail.set_password", Path: "/settings/password",
	})
}

// LostPassword reports whether a member's password was removed in that way, and they have not set another.
func (s *Service) LostPassword(ctx context.Context, member id.ID) (bool, error) {
	return store.New(s.db).LostPassword(ctx, member)
}
