package account

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// What a code is for. It works for nothing else.
const (
	ForSignUp  = "sign_up"
	ForSignIn  = "sign_in"
	ForReset   = "reset"
	ForContact = "contact" // a new address for one's account
)

// The limits on codes, which hold for each address or number.
const (
	CodeLife     = 10 * time.Minute
	CodeCooldown = time.Minute
	CodesPerDay  = 10
	CodeTries    = 5
)

var (
	errCode = fault.New(fault.Invalid, "wrong_code",
		"That code is wrong or has expired. Check it, or ask for a new one.").On("code")
	errTries = fault.New(fault.Invalid, "code_spent",
		"That code has been tried too often, or there is none. Ask for a new one.").On("code")
	errCooldown = fault.New(fault.TooMany, "code_too_soon",
		"A message was sent there a moment ago. Wait a minute before you ask again.").After(CodeCooldown)
	errDailyCap = fault.New(fault.TooMany, "too_many_codes_today",
		"Too many messages were sent there today. Try again tomorrow.").After(time.Hour)
)

// SendCode sends a code to an address or a number. Its answer, and what it stores, are
// the same whether or not an account has it.
func (s *Service) SendCode(ctx context.Context, c Client, purpose, to, language string) error {
	if purpose != ForSignUp && purpose != ForSignIn && purpose != ForReset && purpose != ForContact {
		return fault.ErrChoice.On("purpose").With("choices", "sign_up, sign_in, reset, contact")
	}
	isNew := purpose == ForSignUp || purpose == ForContact
	if purpose == ForContact {
		if err := c.Require(); err != nil {
			return err
		}
	}
	where, err := s.parseContact("to", to)
	if err != nil {
		return err
	}
	if isNew && !where.isPhone() {
		if err := s.filter.CheckEmail(ctx, where.key); err != nil {
			return err
		}
	}
	if err := s.CheckLanguage(language); err != nil {
		return err
	}
	if err := s.filter.CheckAddress(ctx, c.Viewer); err != nil {
		return err
	}
	if _, err := s.requireCaptcha(ctx, c, CodeAction); err != nil {
		return err
	}
	if err := s.limits.Take(s.rule(codesByAddress), limit.Address(c.Address)); err != nil {
		return err
	}
	code := newCode()
	hash := s.hashCode(where, purpose, code)
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := takeQuota(ctx, tx, where); err != nil {
			return err
		}
		err := store.New(tx).PutCode(ctx, store.PutCodeParams{
			Contact: where.key, Purpose: purpose, Hash: hash, ExpiresAt: tx.Now() + CodeLife.Milliseconds(),
		})
		if err != nil {
			return fmt.Errorf("store the code: %w", err)
		}
		member, err := memberByContact(ctx, tx, where)
		if err != nil {
			return err
		}
		if member.ID != 0 && !where.isPhone() {
			where.address = member.Email.String // not a spelling that only folds to it
		}
		switch language := cmp.Or(member.Language, language); {
		case member.ID == 0 && !isNew:
			return nil
		case member.ID != 0 && isNew && (purpose == ForSignUp || member.ID != c.ID):
			return s.send(ctx, tx, where.address, language, knownNotice, CodeLife)
		default:
			return s.send(ctx, tx, where.address, language, codeNotice(purpose, code), CodeLife)
		}
	})
}

func newCode() string {
	var random [8]byte
	rand.Read(random[:])
	return fmt.Sprintf("%06d", binary.BigEndian.Uint64(random[:])%1_000_000)
}

// hashCode is keyed, since a million codes are quickly tried.
func (s *Service) hashCode(where contact, purpose, code string) []byte {
	mac := hmac.New(sha256.New, s.opts.CodeSecret)
	mac.Write(fmt.Appendf(nil, "%q %s %s", where.key, purpose, strings.Join(strings.Fields(text.Fold(code)), "")))
	return mac.Sum(nil)
}

// takeQuota counts one message, by a conditional write that concurrent callers cannot both pass.
func takeQuota(ctx context.Context, tx *db.Tx, where contact) error {
	sent, err := store.New(tx).TakeQuota(ctx, store.TakeQuotaParams{
		Contact: where.key, Now: tx.Now(), Cooled: tx.Now() - CodeCooldown.Milliseconds(),
		Yesterday: tx.Now() - (24 * time.Hour).Milliseconds(),
	})
	if err != nil || sent <= CodesPerDay {
		return db.OrAbsent(err, errCooldown)
	}
	return errDailyCap
}

// HasCode reports whether a code for a purpose was asked for an address or a number, and can still be used. Like
// SendCode, it does not tell whether an account has the address.
func (s *Service) HasCode(ctx context.Context, purpose, to string) (bool, error) {
	where, err := s.parseContact("to", to)
	if err != nil {
		return false, err
	}
	return store.New(s.db).HasCode(ctx, store.HasCodeParams{
		Contact: where.key, Purpose: purpose, Tries: CodeTries, ExpiresAt: s.db.Now().UnixMilli(),
	})
}

// verifyCode spends one try on a wrong guess, which is committed before the answer. A right one costs none, since the
// rest of its form may yet be refused. For that, it returns the step that consumes the code in the transaction it
// permits.
func (s *Service) verifyCode(
	ctx context.Context, where contact, purpose, code string,
) (consume func(*db.Tx) error, err error) {
	if err := text.Check("code", code, MaxEmail); err != nil {
		return nil, err
	}
	var stored []byte
	guess := s.hashCode(where, purpose, code)
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		stored, err = store.New(tx).TryCode(ctx, store.TryCodeParams{
			Contact: where.key, Purpose: purpose, Tries: CodeTries, ExpiresAt: tx.Now(),
		})
		if err != nil || !hmac.Equal(stored, guess) {
			return db.OrAbsent(err, errTries)
		}
		return store.New(tx).RefundTry(ctx, store.RefundTryParams{Contact: where.key, Purpose: purpose})
	})
	if err != nil || !hmac.Equal(stored, guess) {
		return nil, errCode.Unless(err)
	}
	return func(tx *db.Tx) error {
		consumed, err := store.New(tx).ConsumeCode(ctx, store.ConsumeCodeParams{
			Contact: where.key, Purpose: purpose, Hash: stored,
		})
		if consumed == 0 {
			return errTries.Unless(err)
		}
		return nil
	}, nil
}
