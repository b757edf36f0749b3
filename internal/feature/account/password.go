package account

import (
	"context"
	"fmt"
	"time"
	"unicode/utf8"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/passhash"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The length of a password, in characters.
const (
	MinPassword = 8
	MaxPassword = 1024
)

// freshLogin is how long after signing in a member without a password counts as confirmed.
const freshLogin = 15 * time.Minute

var (
	errStaleLogin = fault.New(fault.Forbidden, "sign_in_again",
		"To be safe, sign out and in again, and then do this within 15 minutes.")
	errCurrentPassword = fault.New(fault.Invalid, "wrong_password", "That is not your current password.").
				On("current_password")

	// One address gets few guesses at one account. The account's own limit is far
	// higher, so that a stranger cannot cheaply lock its owner out.
	wrongByPair    = limit.Rule{Name: "wrong-password-pair", Count: 5, Per: 5 * time.Minute}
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

// verifyPassword checks a password. The attempt is counted first, so that parallel guesses cannot pass the rate limits,
// and is refunded unless the password is wrong. Guesses count against one password, so a new one starts afresh.
func (s *Service) verifyPassword(
	ctx context.Context, v access.Viewer, account, password, hash string,
) (right bool, err error) {
	address := limit.Address(v.Address)
	rules := []limit.Rule{wrongByPair, wrongByAccount}
	target := fmt.Sprintf("%s %x", account, hashSecret(hash)[:8])
	keys := []string{target + " " + address, target}
	if account != v.ID.String() { // confirming one's own password does not count against a shared address
		rules, keys = append(rules, s.rule(wrongByAddress)), append(keys, address)
	}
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
	return s.hasher.Verify(ctx, password, hash)
}

// Reconfirm makes sure that the viewer is the member and not someone at their desk: by the
// password or, if the account has none, by a login that is fresh.
func (s *Service) Reconfirm(ctx context.Context, v access.Viewer, password string) error {
	_, err := s.reconfirm(ctx, v, "password", password)
	return err
}

func (s *Service) reconfirm(ctx context.Context, v access.Viewer, field, password string) (hash string, err error) {
	if err := v.RequireLogin(); err != nil {
		return "", err
	}
	if err := s.limits.Admit(profileEdits, v); err != nil {
		return "", err
	}
	if err := text.Check(field, password, MaxPassword); err != nil {
		return "", err
	}
	member, err := store.New(s.db).MemberByID(ctx, v.ID)
	if err != nil {
		return "", fmt.Errorf("read the member: %w", err)
	}
	if !member.PasswordHash.Valid {
		login, err := s.liveLogin(ctx, v.Login)
		if err != nil || s.db.Now().Sub(db.Time(login.CreatedAt)) > freshLogin {
			return "", errStaleLogin.Unless(err)
		}
		return "", nil
	}
	if right, err := s.verifyPassword(ctx, v, v.ID.String(), password, member.PasswordHash.String); !right {
		return "", errCurrentPassword.On(field).Unless(err)
	}
	return member.PasswordHash.String, nil
}

// ChangePassword sets or replaces the viewer's password, and ends their other logins.
func (s *Service) ChangePassword(ctx context.Context, c Client, current, next string) error {
	if err := checkPassword("new_password", next); err != nil {
		return err
	}
	old, err := s.reconfirm(ctx, c.Viewer, "current_password", current)
	if err != nil {
		return err
	}
	hash, err := s.hasher.Hash(ctx, next)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		set, err := store.New(tx).SetPassword(ctx, store.SetPasswordParams{
			ID: c.ID, OldHash: old, NewHash: db.Null(&hash),
		})
		if set == 0 {
			return errCurrentPassword.Unless(err)
		}
		if err := store.New(tx).DeleteResetLink(ctx, c.ID); err != nil {
			return fmt.Errorf("delete reset link: %w", err)
		}
		if err := s.endOtherLogins(ctx, tx, c.ID, c.Login); err != nil {
			return err
		}
		return s.logAndMail(ctx, tx, c, c.ID, PasswordChanged, "")
	})
}

// Other features hash their passwords here, so that all share one bound on memory.

// HashSecret hashes a password that is no member's. The same salt gives the same hash.
func (s *Service) HashSecret(ctx context.Context, password string, salt [16]byte) (string, error) {
	return s.hasher.HashWith(ctx, password, salt[:])
}

// VerifySecret reports whether a password is the one that was hashed.
func (s *Service) VerifySecret(ctx context.Context, password, hash string) (bool, error) {
	return s.hasher.Verify(ctx, password, hash)
}

// IsSecretHash reports whether a hash from outside is safe to verify against.
func IsSecretHash(hash string) bool { return passhash.IsSafe(hash) }
