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
		Newcomer: row.Role == access.Member && s.db.Now().Sub(db.Time(row.JoinedAt)) < NewcomerFor,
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
		return s.ended(ctx, tx, member, login)
	})
}

// ended makes the end of some logins hold at once, for requests and for sockets.
func (s *Service) ended(ctx context.Context, tx *db.Tx, member id.ID, logins ...id.ID) error {
	tx.AfterCommit(func() { s.hub.EndLogins(member, logins...) })
	return s.logins.Invalidate(ctx, tx, logins...)
}

// CheckLogin returns ErrLoginEnded once the viewer's login no longer works.
func (s *Service) CheckLogin(ctx context.Context, v access.Viewer) error {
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
