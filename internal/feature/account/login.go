package account

import (
	"context"
	"crypto/subtle"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// ErrLoginEnded refuses a cookie or token that is forged, expired or signed out.
var ErrLoginEnded = fault.New(fault.Unauthorized, "invalid_token", "This login has expired or ended. Sign in again.")

// ViewerOfCookie returns who a login cookie stands for.
func (s *Service) ViewerOfCookie(ctx context.Context, cookie string) (access.Viewer, error) {
	name, secret, _ := strings.Cut(cookie, ".")
	login, err := id.Parse("cookie", name)
	if err != nil {
		return access.Viewer{}, ErrLoginEnded
	}
	row, err := s.liveLogin(ctx, login)
	if err != nil {
		return access.Viewer{}, err
	}
	if subtle.ConstantTimeCompare(hashSecret(secret), row.CookieHash) != 1 {
		return access.Viewer{}, ErrLoginEnded
	}
	return s.viewerOf(login, row), nil
}

// ViewerOfToken returns who an access token stands for. A valid signature is
// not enough: its login must still exist.
func (s *Service) ViewerOfToken(ctx context.Context, token string) (access.Viewer, error) {
	login, err := s.signer.verify(ctx, token, s.db.Now())
	if err != nil {
		return access.Viewer{}, err
	}
	row, err := s.liveLogin(ctx, login)
	if err != nil {
		return access.Viewer{}, err
	}
	return s.viewerOf(login, row), nil
}

func (s *Service) viewerOf(login id.ID, row *store.LoginRow) access.Viewer {
	return access.Viewer{
		ID: row.MemberID, Role: row.Role, Login: login,
		Mute: s.sanction(row.MutedUntil, row.MuteReason), Ban: s.sanction(row.BannedUntil, row.BanReason),
		Newcomer: IsNewcomer(row.Role, db.Time(row.JoinedAt), s.db.Now()),
	}
}

// SignOut ends the viewer's login, and with it its cookie or tokens.
func (s *Service) SignOut(ctx context.Context, v access.Viewer) error {
	if err := v.Require(); err != nil {
		return err
	}
	return s.endLogin(ctx, v.Login)
}

func (s *Service) endLogin(ctx context.Context, login id.ID) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		member, err := store.New(tx).DeleteLogin(ctx, login)
		if err != nil {
			return db.OrAbsent(err, nil)
		}
		return s.loginsEnded(ctx, tx, member, login)
	})
}

// loginsEnded invalidates the cached logins and closes their sockets.
func (s *Service) loginsEnded(ctx context.Context, tx *db.Tx, member id.ID, logins ...id.ID) error {
	tx.AfterCommit(func() { s.hub.EndLogins(member, logins...) })
	return s.logins.Invalidate(ctx, tx, logins...)
}

// CheckLogin returns ErrLoginEnded once the viewer's login or API key no longer works.
func (s *Service) CheckLogin(ctx context.Context, v access.Viewer) error {
	if v.UsesAPIKey() {
		return s.checkKeyInUse(ctx, v.Login)
	}
	_, err := s.liveLogin(ctx, v.Login)
	return err
}

func (s *Service) liveLogin(ctx context.Context, login id.ID) (*store.LoginRow, error) {
	row, err := s.logins.Get(ctx, login)
	if err == nil && (row == nil || row.ExpiresAt <= s.db.Now().UnixMilli()) {
		return nil, ErrLoginEnded
	}
	return row, err
}

func (s *Service) loadLogin(ctx context.Context, login id.ID) (*store.LoginRow, error) {
	row, err := store.New(s.db).Login(ctx, login)
	if err != nil {
		return nil, fmt.Errorf("read login: %w", err)
	}
	return &row, nil
}

// expire deletes what no longer works, or is no longer needed.
func (s *Service) expire(ctx context.Context) error {
	for _, old := range []struct {
		deleteSome func(*store.Queries, context.Context, int64) (int64, error)
		age        time.Duration
	}{
		{(*store.Queries).DeleteExpiredLogins, 0},
		{(*store.Queries).DeleteExpiredRefreshTokens, 0},
		{(*store.Queries).DeleteExpiredSetupTokens, 0},
		{(*store.Queries).DeleteExpiredCodes, 0},
		{(*store.Queries).DeleteOldQuotas, 24 * time.Hour},
		{(*store.Queries).DeleteUnactivated, unactivatedLife},
		{(*store.Queries).DeleteOldSecurityEvents, securityLogLife},
	} {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
			return old.deleteSome(store.New(tx), ctx, tx.Now()-old.age.Milliseconds())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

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
