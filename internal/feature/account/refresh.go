package account

import (
	"context"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// How long a program's tokens work. Each refresh starts both afresh.
const (
	AccessTokenLife  = 15 * time.Minute
	RefreshTokenLife = 30 * 24 * time.Hour
)

// reuseGrace is how long a spent refresh token is taken for a client racing
// with itself. Later it is taken for a stolen copy.
const reuseGrace = 30 * time.Second

var (
	errRefreshRace = fault.New(fault.Conflict, "token_already_refreshed",
		"Another request has just used this refresh token. Use the tokens that it got.")

	refreshesByLogin = limit.Rule{Name: "refresh", Count: 120, Per: time.Hour}
)

// Tokens are a program's proof of a login.
type Tokens struct {
	Access, Refresh string
}

// Refresh trades a refresh token for a new pair.
func (s *Service) Refresh(ctx context.Context, refreshToken string) (Tokens, error) {
	now, spent := s.db.Now(), hashSecret(refreshToken)
	old, err := store.New(s.db).RefreshToken(ctx, store.RefreshTokenParams{Hash: spent, Now: now.UnixMilli()})
	switch {
	case err != nil:
		return Tokens{}, db.OrAbsent(err, ErrLoginEnded)
	case old.SpentAt != 0 && now.Sub(db.Time(old.SpentAt)) <= reuseGrace:
		return Tokens{}, errRefreshRace
	case old.SpentAt != 0:
		return Tokens{}, ErrLoginEnded.Unless(s.endLogin(ctx, old.LoginID))
	}
	if err := s.limits.Take(refreshesByLogin, old.LoginID.String()); err != nil {
		return Tokens{}, err
	}

	refresh, hash := newSecret()
	var member id.ID
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		q := store.New(tx)
		member, err = q.ExtendLogin(ctx, store.ExtendLoginParams{
			ID: old.LoginID, ExpiresAt: tx.Now() + RefreshTokenLife.Milliseconds(),
		})
		if err != nil {
			return db.OrAbsent(err, ErrLoginEnded)
		}
		if won, err := q.SpendRefreshToken(ctx, store.SpendRefreshTokenParams{Hash: spent, Now: tx.Now()}); won == 0 {
			return errRefreshRace.Unless(err)
		}
		if err := storeRefreshToken(ctx, tx, old.LoginID, hash); err != nil {
			return err
		}
		return s.logins.Invalidate(ctx, tx, old.LoginID)
	})
	if err != nil {
		return Tokens{}, err
	}
	token, err := s.signer.sign(ctx, member, old.LoginID, now)
	return Tokens{Access: token, Refresh: refresh}, err
}

func storeRefreshToken(ctx context.Context, tx *db.Tx, login id.ID, hash []byte) error {
	return store.New(tx).InsertRefreshToken(ctx, store.InsertRefreshTokenParams{
		Hash: hash, LoginID: login, ExpiresAt: tx.Now() + RefreshTokenLife.Milliseconds(),
	})
}
