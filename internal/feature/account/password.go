package account

import (
	"cmp"
	"context"
	"time"
	"unicode/utf8"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The length of a password, in characters.
const (
	MinPassword = 8
	MaxPassword = 1024
)

var (
	errCurrentPassword = fault.New(fault.Invalid, "wrong_password", "That is not your current password.").On("current_password")

	// One address gets few guesses at one account. The account's own limit is far
	// higher, so that a stranger cannot cheaply lock its owner out.
	wrongByPair    = limit.Rule{Name: "wrong-password-pair", Count: 5, Per: 5 * time.Minute}
	wrongByAddress = limit.Rule{Name: "wrong-password-address", Count: 50, Per: 10 * time.Minute}
	wrongByAccount = limit.Rule{Name: "wrong-password-account", Count: 100, Per: time.Hour}
)

func checkPassword(field, password string) error {
	if err := text.Check(field, password, MaxPassword); err != nil {
		return err
	}
	if utf8.RuneCountInString(password) < MinPassword {
		return text.ErrTooShort.On(field).With("min", MinPassword)
	}
	return nil
}

// judge checks a password. The guess is paid for beforehand, so that parallel
// guesses cannot pass the limits, and refunded unless it proves wrong.
func (s *Service) judge(ctx context.Context, v access.Viewer, account, password, hash string) (right bool, err error) {
	address := limit.Address(v.Address)
	rules := []limit.Rule{wrongByPair, wrongByAddress, wrongByAccount}
	keys := []string{account + " " + address, address, account}
	paid := 0
	defer func() {
		for i := 0; i < paid && (right || err != nil); i++ {
			s.limits.Refund(rules[i], keys[i])
		}
	}()
	for ; paid < len(rules); paid++ {
		if err := s.limits.Take(rules[paid], keys[paid]); err != nil {
			return false, err
		}
	}
	return s.hasher.verify(ctx, password, hash)
}

// ChangePassword replaces the viewer's password and ends their other logins.
func (s *Service) ChangePassword(ctx context.Context, v access.Viewer, current, next string) error {
	err := cmp.Or(s.limits.Admit(profileEdits, v),
		text.Check("current_password", current, MaxPassword), checkPassword("new_password", next))
	if err != nil {
		return err
	}
	old, err := store.New(s.db).PasswordHash(ctx, v.ID)
	if err != nil {
		return err
	}
	if right, err := s.judge(ctx, v, v.ID.String(), current, old.String); !right {
		return errCurrentPassword.Unless(err)
	}
	hash, err := s.hasher.hash(ctx, next)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		if set, err := q.SetPassword(ctx, store.SetPasswordParams{ID: v.ID, OldHash: old, NewHash: db.Null(&hash)}); set == 0 {
			return errCurrentPassword.Unless(err)
		}
		ended, err := q.DeleteOtherLogins(ctx, store.DeleteOtherLoginsParams{MemberID: v.ID, ID: v.Login})
		if err != nil {
			return err
		}
		return s.ended(ctx, tx, v.ID, ended...)
	})
}
