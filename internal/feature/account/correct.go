package account

import (
	"context"
	"fmt"

	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

// Whoever mistyped their address at sign-up gets no activation link. Their password lets them give another address.
// The account keeps its name, and the invitation or the approval that it has had.

// CorrectEmail gives an account that waits for activation another address, and mails a link there.
func (s *Service) CorrectEmail(ctx context.Context, c Client, form SignUpForm) (*Member, error) {
	where, err := parseEmail(form.Email)
	if err != nil {
		return nil, err
	}
	if err := s.filter.CheckEmail(ctx, where.key); err != nil {
		return nil, err
	}
	if err := text.Check("password", form.Password, MaxPassword); err != nil {
		return nil, err
	}
	name, err := text.ParseUsername(form.Username)
	if err != nil {
		return nil, err
	}
	pending, err := s.unactivated(ctx, name.Key())
	if pending.ID == 0 {
		return nil, errNotPending.Unless(err)
	}
	return s.correctEmail(ctx, c, pending, where, form)
}

// unactivated returns the account with a username if it waits for activation, and otherwise one with the id 0.
func (s *Service) unactivated(ctx context.Context, usernameKey string) (store.Member, error) {
	member, err := store.New(s.db).ByLogin(ctx, usernameKey)
	if err != nil || member.Activated {
		return store.Member{}, db.OrAbsent(err, nil)
	}
	return member, nil
}

// correctEmail activates the account at once if the form has a code that was sent to the new address.
func (s *Service) correctEmail(
	ctx context.Context, c Client, pending store.Member, where contact, form SignUpForm,
) (*Member, error) {
	if err := s.filter.CheckAddress(ctx, c.Viewer); err != nil {
		return nil, err
	}
	if _, err := s.requireCaptcha(ctx, c, SignUpAction); err != nil {
		return nil, err
	}
	if err := s.countSignUp(c); err != nil {
		return nil, err
	}
	right, err := s.verifyPassword(ctx, c.Viewer, pending.ID.String(), form.Password, pending.PasswordHash.String)
	if !right {
		return nil, errNotPending.Unless(err)
	}
	var consume func(*db.Tx) error
	if form.Code != "" {
		consume, err = s.verifyCode(ctx, where, ForSignUp, form.Code)
		if err != nil {
			return nil, err
		}
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := readdress(ctx, tx, pending, where); err != nil {
			return err
		}
		if consume == nil {
			return s.sendActivation(ctx, tx, pending.ID, where, pending.Language)
		}
		if err := consume(tx); err != nil {
			return err
		}
		return s.markVerified(ctx, tx, pending.ID)
	})
	if err != nil {
		return nil, err
	}
	return s.members.Get(ctx, pending.ID)
}

// readdress also ends the links that went to the wrong address, whose owner could otherwise activate the new one.
func readdress(ctx context.Context, tx *db.Tx, pending store.Member, where contact) error {
	q := store.New(tx)
	changed, err := q.CorrectEmail(ctx, store.CorrectEmailParams{
		ID: pending.ID, PasswordHash: pending.PasswordHash,
		Email: db.Null(&where.address), EmailKey: db.Null(&where.key),
	})
	switch {
	case db.IsDuplicate(err):
		return errEmailTaken
	case changed == 0:
		return errNotPending.Unless(err)
	case where.key == pending.EmailKey.String:
		return nil
	}
	if err := q.DeleteActivations(ctx, pending.ID); err != nil {
		return fmt.Errorf("delete activations: %w", err)
	}
	return nil
}
