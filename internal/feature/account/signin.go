package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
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

// Why a member with the right credentials still cannot sign in.
var (
	ErrNotActivated = fault.New(fault.Forbidden, "not_activated",
		"Open the link that we have mailed you to activate your account.")
	ErrNotApproved = fault.New(fault.Forbidden, "not_approved", "Your account is waiting for a moderator's approval.")
)

var (
	errCredentials = fault.New(fault.Unauthorized, "wrong_credentials", "The username, email or password is wrong.")

	signInsByMember = limit.Rule{Name: "sign-in", Count: 120, Per: time.Hour}
)

// Credentials prove who someone is: a Login with a Password or a Code, or else a Ticket.
type Credentials struct {
	Login, Password string
	Code            string // that was sent to the Login
	Ticket          string // from a SecondStepError or a provider
	TOTP            string // from an authenticator, or a recovery code
	// Restricted lets a banned member in, with a login that does only what a ban leaves them.
	Restricted bool
}

// Cookie is a browser's proof of a login.
type Cookie struct {
	Member id.ID
	Value  string
	Life   time.Duration
}

// SignInBrowser starts a login that a cookie proves.
func (s *Service) SignInBrowser(ctx context.Context, c Client, given Credentials, remember bool) (Cookie, error) {
	given.Restricted = true // every page tells a banned member what they can still do
	secret, hash := newSecret()
	cookie := Cookie{Life: CookieLife}
	if remember {
		cookie.Life = RememberedCookieLife
	}
	member, login, err := s.signIn(ctx, c, given, store.InsertLoginParams{CookieHash: hash}, cookie.Life, nil)
	cookie.Member, cookie.Value = member, login.String()+"."+secret
	return cookie, err
}

// SignInProgram starts a login that tokens prove.
func (s *Service) SignInProgram(ctx context.Context, c Client, given Credentials) (Tokens, error) {
	refresh, hash := newSecret()
	member, login, err := s.signIn(ctx, c, given, store.InsertLoginParams{}, RefreshTokenLife, hash)
	if err != nil {
		return Tokens{}, err
	}
	token, err := s.signer.sign(ctx, member, login, s.db.Now())
	return Tokens{Access: token, Refresh: refresh}, err
}

func (s *Service) signIn(
	ctx context.Context, c Client, given Credentials, login store.InsertLoginParams, life time.Duration,
	refreshHash []byte,
) (_, _ id.ID, err error) {
	member, method, err := s.identify(ctx, c, given)
	if err != nil {
		return 0, 0, err
	}
	c.Role = member.Role
	if !member.Activated {
		return 0, 0, ErrNotActivated.Unless(s.resendActivation(ctx, member.ID))
	}
	if err := s.signInRefusal(member, given.Restricted); err != nil {
		return 0, 0, err
	}
	if err := s.filter.CheckAddress(ctx, c.Viewer); err != nil {
		return 0, 0, err
	}
	if err := s.secondStep(ctx, c, member, method, given.TOTP); err != nil {
		return 0, 0, err
	}
	options, err := s.policy.Options(ctx)
	if err != nil {
		return 0, 0, err
	}
	if err := s.limits.Take(signInsByMember, member.ID.String()); err != nil {
		return 0, 0, err
	}
	login.MemberID, login.Device, login.Address = member.ID, c.device(), c.address()
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		// Or this login would survive a change that was meant to end it.
		now, err := q.LockRow(ctx, member.ID)
		if err != nil || now.PasswordHash != member.PasswordHash {
			return errCredentials.Unless(err)
		}
		if err := s.signInRefusal(now, given.Restricted); err != nil {
			return err
		}
		login.ID, login.CreatedAt, login.ExpiresAt = tx.NewID(), tx.Now(), tx.Now()+life.Milliseconds()
		if err := q.InsertLogin(ctx, login); err != nil {
			return fmt.Errorf("store the login: %w", err)
		}
		if refreshHash != nil {
			if err := storeRefreshToken(ctx, tx, login.ID, refreshHash); err != nil {
				return fmt.Errorf("store the refresh token: %w", err)
			}
		}
		if options.OneDevice {
			if err := s.endOtherLogins(ctx, tx, member.ID, login.ID); err != nil {
				return err
			}
		}
		return logSecurityEvent(ctx, tx, c, member.ID, SignedIn, method)
	})
	return member.ID, login.ID, err
}

// signInRefusal returns why a member may not come in, or nil.
func (s *Service) signInRefusal(member store.Member, restricted bool) error {
	switch {
	case member.Deleted:
		return errCredentials
	case !member.Approved:
		return ErrNotApproved
	case restricted:
		return s.asViewer(member).May(access.Essential)
	}
	return s.asViewer(member).May(access.Browse)
}

// identify checks the first step, and says how it was taken. The captcha comes before
// the password, so that without it nothing is learnt.
func (s *Service) identify(
	ctx context.Context, c Client, given Credentials,
) (member store.Member, method string, err error) {
	if given.Ticket != "" {
		return s.redeemTicket(ctx, given.Ticket)
	}
	if err := text.Check("login", given.Login, MaxEmail); err != nil {
		return member, "", err
	}
	if err := text.Check("password", given.Password, MaxPassword); err != nil {
		return member, "", err
	}
	if given.Code != "" { // its sending was guarded, and its tries are few
		member, err = s.byCode(ctx, c, given)
		return member, "code", err
	}
	counted, err := s.requireCaptcha(ctx, c, SignInAction)
	if err != nil {
		return member, "", err
	}
	member, err = s.byPassword(ctx, c, given)
	if counted && !errors.Is(err, errCredentials) {
		s.limits.Refund(thresholds[SignInAction], limit.Address(c.Address))
	}
	return member, "password", err
}

func (s *Service) byPassword(ctx context.Context, c Client, given Credentials) (store.Member, error) {
	account := text.Fold(strings.TrimSpace(given.Login))
	var member store.Member
	var err error
	if phone, notPhone := parsePhone(given.Login); notPhone == nil { // before a username that only looks like one
		member, err = memberByContact(ctx, s.db, phone)
	}
	if member.ID == 0 && err == nil {
		member, err = store.New(s.db).ByLogin(ctx, account)
	}
	// What was typed comes first, since an older account's address is stored as it was typed then.
	if address, notEmail := parseEmail(given.Login); notEmail == nil && db.IsAbsent(err) {
		account = address.key
		member, err = store.New(s.db).ByLogin(ctx, account)
	}
	switch {
	case err == nil:
		account = member.ID.String() // one allowance, however it is named
	case db.IsAbsent(err):
		account = "unknown " + account
	default:
		return member, err
	}
	if right, err := s.verifyPassword(ctx, c.Viewer, account, given.Password, member.PasswordHash.String); !right {
		if err == nil && member.ID != 0 {
			err = s.db.Write(ctx, func(tx *db.Tx) error {
				return logSecurityEvent(ctx, tx, c, member.ID, WrongPassword, "")
			})
		}
		return member, errCredentials.Unless(err)
	}
	return member, nil
}

func (s *Service) byCode(ctx context.Context, c Client, given Credentials) (member store.Member, err error) {
	where, err := s.parseContact("login", given.Login)
	if err != nil {
		return member, err
	}
	consume, err := s.verifyCode(ctx, where, ForSignIn, given.Code)
	if err != nil {
		return member, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		before, err := memberByContact(ctx, tx, where)
		if err != nil {
			return err
		}
		member, err = s.redeem(ctx, tx, where, consume)
		if err != nil {
			return err
		}
		if before.PasswordHash.Valid && !member.PasswordHash.Valid {
			return s.reportRemovedPassword(ctx, tx, c, member.ID)
		}
		return nil
	})
	return member, err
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
