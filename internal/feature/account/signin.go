package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// How long a browser stays signed in.
const (
	CookieLife           = 7 * 24 * time.Hour
	RememberedCookieLife = 30 * 24 * time.Hour
)

var (
	errCredentials = fault.New(fault.Unauthorized, "wrong_credentials", "The username, email or password is wrong.")

	signInsByMember = limit.Rule{Name: "sign-in", Count: 120, Per: time.Hour}
)

// Cookie is a browser's proof of a login.
type Cookie struct {
	Member id.ID
	Value  string
	Life   time.Duration
}

// SignInBrowser checks a password and starts a login that a cookie proves.
func (s *Service) SignInBrowser(ctx context.Context, v access.Viewer, login, password string, remember bool) (Cookie, error) {
	member, err := s.identify(ctx, v, login, password)
	if err != nil {
		return Cookie{}, err
	}
	cookie := Cookie{Member: member.ID, Life: CookieLife}
	if remember {
		cookie.Life = RememberedCookieLife
	}
	secret, hash := newSecret()
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		started, err := startLogin(ctx, tx, member, hash, cookie.Life)
		cookie.Value = started.String() + "." + secret
		return err
	})
	return cookie, err
}

// SignInProgram checks a password and starts a login that tokens prove.
func (s *Service) SignInProgram(ctx context.Context, v access.Viewer, login, password string) (Tokens, error) {
	member, err := s.identify(ctx, v, login, password)
	if err != nil {
		return Tokens{}, err
	}
	refresh, hash := newSecret()
	var started id.ID
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		if started, err = startLogin(ctx, tx, member, nil, RefreshTokenLife); err != nil {
			return err
		}
		return storeRefreshToken(ctx, tx, started, hash)
	})
	if err != nil {
		return Tokens{}, err
	}
	token, err := s.signer.sign(ctx, member.ID, started, s.db.Now())
	return Tokens{Access: token, Refresh: refresh}, err
}

func (s *Service) identify(ctx context.Context, v access.Viewer, login, password string) (store.CredentialsRow, error) {
	var none store.CredentialsRow
	if err := cmp.Or(text.Check("login", login, MaxEmail), text.Check("password", password, MaxPassword)); err != nil {
		return none, err
	}
	account := text.Fold(strings.TrimSpace(login))
	member, err := store.New(s.db).Credentials(ctx, account)
	switch {
	case err == nil:
		account = member.ID.String() // one allowance, whether named by username or email
	case db.IsAbsent(err):
		account = "unknown " + account
	default:
		return none, err
	}
	if right, err := s.judge(ctx, v, account, password, member.PasswordHash.String); !right {
		return none, errCredentials.Unless(err)
	}
	return member, s.limits.Take(signInsByMember, account)
}

// startLogin fails if the password has changed since it was checked, or this
// login would survive the change that was meant to end it.
func startLogin(ctx context.Context, tx *db.Tx, member store.CredentialsRow, cookieHash []byte, life time.Duration) (id.ID, error) {
	q := store.New(tx)
	if same, err := q.HoldPassword(ctx, store.HoldPasswordParams(member)); same == 0 {
		return 0, errCredentials.Unless(err)
	}
	login := tx.NewID()
	return login, q.InsertLogin(ctx, store.InsertLoginParams{
		ID: login, MemberID: member.ID, CookieHash: cookieHash,
		CreatedAt: tx.Now(), ExpiresAt: tx.Now() + life.Milliseconds(),
	})
}

// newSecret returns a random secret and the hash under which it is stored.
func newSecret() (secret string, hash []byte) {
	secret = rand.Text()
	return secret, hashSecret(secret)
}

func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
