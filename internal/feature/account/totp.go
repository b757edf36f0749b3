package account

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

const (
	totpStep      = 30 * time.Second
	recoveryCodes = 10
)

var (
	errTOTPRequired = fault.New(fault.Unauthorized, "totp_required",
		"Enter the code from your authenticator app, or a recovery code.").On("totp")
	errTOTP = fault.New(fault.Invalid, "wrong_totp",
		"That code is wrong or has been used. Enter the one that your app shows now.").On("totp")
	errTOTPState = fault.New(fault.Conflict, "totp_already_on", "Two-step sign-in is on already. Turn it off first.")

	totpGuesses = limit.Rule{Name: "totp", Count: 5, Per: 15 * time.Minute}
)

// SecondStepError says that the first step was right. Sign in again with the Ticket and a TOTP.
type SecondStepError struct {
	Ticket string

	cause error
}

func (e *SecondStepError) Error() string { return e.cause.Error() }
func (e *SecondStepError) Unwrap() error { return e.cause }

// Authenticator is what an app needs to make codes.
type Authenticator struct {
	Secret, URL string // the URL is for a QR code
}

func (s *Service) secondStep(ctx context.Context, c Client, member store.Member, method, code string) error {
	row, err := store.New(s.db).Authenticator(ctx, member.ID)
	if err != nil || !row.Enabled {
		return db.OrAbsent(err, nil)
	}
	var refusal error = errTOTPRequired
	if code != "" {
		refusal = s.verifyTOTP(ctx, c, row, code, nil)
		if refusal == nil {
			return nil
		}
	}
	ticket, err := s.issueTicket(member, method)
	if err != nil {
		return err
	}
	return &SecondStepError{Ticket: ticket, cause: refusal}
}

// verifyTOTP takes an app's code or a recovery code, each once. then may be nil.
func (s *Service) verifyTOTP(
	ctx context.Context, c Client, row store.Authenticator, typed string, then func(*db.Tx) error,
) error {
	if err := text.Check("totp", typed, MaxEmail); err != nil {
		return err
	}
	if err := s.limits.Take(totpGuesses, row.MemberID.String()); err != nil {
		return err
	}
	var secret string
	if err := s.opts.Sealer.Open(totpLabel(row.MemberID), row.Sealed, &secret); err != nil {
		return err
	}
	code, step := compactCode(typed), int64(0)
	for _, skew := range []time.Duration{-totpStep, 0, totpStep} {
		at := s.db.Now().Add(skew)
		if want, err := totp.GenerateCode(secret, at); err == nil && hmac.Equal([]byte(want), []byte(code)) {
			step = at.Unix() / int64(totpStep/time.Second)
		}
	}
	hash := hashSecret(code)
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		taken, err := q.UseTOTPStep(ctx, store.UseTOTPStepParams{
			MemberID: row.MemberID, LastStep: step, Sealed: row.Sealed,
		})
		if err == nil && taken == 0 {
			taken, err = q.SpendRecoveryCode(ctx, store.SpendRecoveryCodeParams{MemberID: row.MemberID, Hash: hash})
			if taken > 0 {
				err = logSecurityEvent(ctx, tx, c, row.MemberID, RecoveryCodeUsed, "")
			}
		}
		if err != nil || taken == 0 {
			return errTOTP.Unless(err)
		} else if then == nil {
			return nil
		}
		return then(tx)
	})
	if err == nil {
		s.limits.Refund(totpGuesses, row.MemberID.String())
	}
	return err
}

func totpLabel(member id.ID) string { return "totp " + member.String() }

func compactCode(typed string) string {
	return strings.NewReplacer(" ", "", "-", "").Replace(text.Fold(typed))
}

// BeginTOTP makes a secret for the viewer's app. It counts only after EnableTOTP.
func (s *Service) BeginTOTP(ctx context.Context, v access.Viewer, password string) (Authenticator, error) {
	if err := s.Reconfirm(ctx, v, password); err != nil {
		return Authenticator{}, err
	}
	options, err := s.policy.Options(ctx)
	if err != nil {
		return Authenticator{}, err
	}
	member, err := s.Member(ctx, v.ID)
	if err != nil {
		return Authenticator{}, err
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: options.Name, AccountName: member.Username})
	if err != nil {
		return Authenticator{}, err
	}
	sealed, err := s.opts.Sealer.Seal(totpLabel(v.ID), key.Secret())
	if err != nil {
		return Authenticator{}, err
	}
	return Authenticator{Secret: key.Secret(), URL: key.URL()}, s.db.Write(ctx, func(tx *db.Tx) error {
		put, err := store.New(tx).PutAuthenticator(ctx, store.PutAuthenticatorParams{MemberID: v.ID, Sealed: sealed})
		if put == 0 {
			return errTOTPState.Unless(err)
		}
		return nil
	})
}

// EnableTOTP turns the second step on once the app's code is right, ends the viewer's
// other logins, and returns recovery codes that are never shown again.
func (s *Service) EnableTOTP(ctx context.Context, c Client, code string) (recovery []string, err error) {
	if err := text.Check("totp", code, MaxEmail); err != nil {
		return nil, err
	}
	row, err := store.New(s.db).Authenticator(ctx, c.ID)
	if err != nil || row.Enabled {
		return nil, errTOTPState.Unless(db.OrAbsent(err, fault.ErrNotFound))
	}
	for range recoveryCodes {
		random := strings.ToLower(rand.Text())
		recovery = append(recovery, random[:4]+"-"+random[4:8]+"-"+random[8:12]+"-"+random[12:16])
	}
	return recovery, s.verifyTOTP(ctx, c, row, code, func(tx *db.Tx) error {
		q := store.New(tx)
		for _, each := range recovery {
			err := q.InsertRecoveryCode(ctx, store.InsertRecoveryCodeParams{
				MemberID: c.ID, Hash: hashSecret(compactCode(each)),
			})
			if err != nil {
				return fmt.Errorf("insert recovery code: %w", err)
			}
		}
		if err := q.EnableAuthenticator(ctx, c.ID); err != nil {
			return fmt.Errorf("enable authenticator: %w", err)
		}
		if err := s.endOtherLogins(ctx, tx, c.ID, c.Login); err != nil {
			return err
		}
		return s.logAndMail(ctx, tx, c, c.ID, TOTPEnabled, "")
	})
}

// DisableTOTP turns the second step off, for a code from the app or a recovery code.
func (s *Service) DisableTOTP(ctx context.Context, c Client, code string) error {
	row, err := store.New(s.db).Authenticator(ctx, c.ID)
	if err != nil || !row.Enabled {
		if err := db.OrAbsent(err, nil); err != nil {
			return err
		}
		return text.Check("totp", code, MaxEmail)
	}
	return s.verifyTOTP(ctx, c, row, code, func(tx *db.Tx) error {
		if err := store.New(tx).DeleteAuthenticator(ctx, c.ID); err != nil {
			return fmt.Errorf("delete authenticator: %w", err)
		}
		return s.logAndMail(ctx, tx, c, c.ID, TOTPDisabled, "")
	})
}
