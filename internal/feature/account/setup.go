package account

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

// SetupTokenLife is how long the link that makes the first admin works.
const SetupTokenLife = 24 * time.Hour

var errSetupToken = fault.New(fault.NotFound, "invalid_setup_link",
	"This set-up link has been used or has expired. While the site has no admin, it prints a new one each "+
		"time it starts.")

// NewSetupToken returns a token whose holder can become the first admin, or ""
// if the site has one.
func (s *Service) NewSetupToken(ctx context.Context) (string, error) {
	if exists, err := store.New(s.db).AnyAdmin(ctx); exists || err != nil {
		return "", err
	}
	token, hash := newSecret()
	return token, s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).InsertSetupToken(ctx, store.InsertSetupTokenParams{
			Hash: hash, ExpiresAt: tx.Now() + SetupTokenLife.Milliseconds(),
		})
	})
}

// CheckSetupToken says whether a token would work, without spending it.
func (s *Service) CheckSetupToken(ctx context.Context, token string) error {
	known, err := store.New(s.db).SetupTokenExists(ctx, store.SetupTokenExistsParams{
		Hash: hashSecret(token), Now: s.db.Now().UnixMilli(),
	})
	if !known {
		return errSetupToken.Unless(err)
	}
	return noAdminYet(ctx, s.db)
}

// SignUpAdmin spends a set-up token on a new account.
func (s *Service) SignUpAdmin(ctx context.Context, token string, form SignUpForm) (*Member, error) {
	if err := s.CheckSetupToken(ctx, token); err != nil {
		return nil, err
	}
	row, _, err := s.newMember(SignUpForm{
		Username: form.Username, Email: form.Email, Password: form.Password, Language: form.Language,
	}, Privileges{Role: access.Member})
	if err != nil {
		return nil, err
	}
	hash := hashSecret(token)
	row.EmailVerified = true
	return s.create(ctx, row, form.Password, func(tx *db.Tx, member id.ID) error {
		return s.promoteAdmin(ctx, tx, member, hash)
	})
}

// BecomeAdmin spends a set-up token on the viewer's own account.
func (s *Service) BecomeAdmin(ctx context.Context, v access.Viewer, token string) error {
	if err := v.Require(); err != nil {
		return err
	}
	hash := hashSecret(token)
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.promoteAdmin(ctx, tx, v.ID, hash) })
}

func (s *Service) promoteAdmin(ctx context.Context, tx *db.Tx, member id.ID, tokenHash []byte) error {
	if err := spendSetupToken(ctx, tx, tokenHash); err != nil {
		return err
	}
	return s.SetRole(ctx, tx, member, access.Admin)
}

// spendSetupToken deletes every token, so that of concurrent callers only one
// finds its own among them.
func spendSetupToken(ctx context.Context, tx *db.Tx, hash []byte) error {
	tokens, err := store.New(tx).DeleteSetupTokens(ctx)
	if !slices.ContainsFunc(tokens, func(t store.SetupToken) bool {
		return bytes.Equal(t.Hash, hash) && t.ExpiresAt > tx.Now()
	}) {
		return errSetupToken.Unless(err)
	}
	return noAdminYet(ctx, tx)
}

func noAdminYet(ctx context.Context, q db.Querier) error {
	exists, err := store.New(q).AnyAdmin(ctx)
	if err != nil {
		return fmt.Errorf("look for an admin: %w", err)
	}
	if exists {
		return errSetupToken
	}
	return nil
}
