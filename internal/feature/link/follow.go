package link

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"plaza/internal/core/agent"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The answers that ask the visitor for something. Neither tells the target.
var (
	// ErrLocked asks for the link's password.
	ErrLocked = fault.New(fault.Forbidden, "link_locked", "This link needs a password.")
	// ErrPeopleOnly asks to confirm, since the link has a cap and the visitor looks like a bot.
	ErrPeopleOnly = fault.New(fault.Forbidden, "link_people_only",
		"This link can be opened only a limited number of times.")
	// ErrPassword asks for the password again.
	ErrPassword = fault.New(fault.Forbidden, "link_password", "That is not this link's password.").On("password")
)

var (
	errUnknown = fault.New(fault.NotFound, "link_unknown",
		"There is no such short link. Check its spelling: capital letters matter.")
	errExpired = fault.New(fault.Gone, "link_expired", "This link has expired. Ask whoever shared it for a new one.")
	errUsedUp  = fault.New(fault.Gone, "link_used_up", "This link has been opened as often as its owner allows.")
	errGone    = fault.New(fault.Gone, "link_gone", "This link has been taken down.")

	// Past unknownCodes a miss is answered with 429. Past missedLookups no code is looked up any more.
	unknownCodes  = limit.Rule{Name: "link-unknown", Count: 60, Per: time.Minute}
	missedLookups = limit.Rule{Name: "link-missed", Count: 300, Per: time.Minute}

	guessesByVisitor = limit.Rule{Name: "link-password-visitor", Count: 10, Per: 5 * time.Minute}
	guessesByLink    = limit.Rule{Name: "link-password", Count: 200, Per: time.Hour}
)

// Target is all that a redirect needs of a link. Targets are shared and never modified.
type Target struct {
	ID, Owner        id.ID
	Code, URL, State string
	ExpiresAt        int64
	Capped, Forward  bool
	PasswordHash     string
}

// Visit is one request for a short link.
type Visit struct {
	Address                      netip.Addr
	UserAgent, Referrer, Country string
	Query                        string // raw
	// Peek is a request for the headers alone, which is never counted.
	Peek bool
	// Prefetch is a browser loading ahead, which counts as a bot.
	Prefetch bool
	// Confirmed is the answer to a form, which perhaps has a Password.
	Confirmed bool
	Password  string
}

// Follow returns where a code leads, and counts the click. For a link without a cap
// or a password that is in the cache, it neither waits nor touches the database.
func (s *Service) Follow(ctx context.Context, code string, v *Visit) (string, error) {
	t, err := s.Find(ctx, code, v.Address)
	if err != nil {
		return "", err
	}
	if t.Capped || t.PasswordHash != "" {
		if err := s.admit(ctx, t, v); err != nil {
			return "", err
		}
	}
	s.record(t.ID, v)
	if t.Forward {
		return forward(t.URL, v.Query), nil
	}
	return t.URL, nil
}

// Find returns a link that works. A visitor who asks for very many different unknown codes
// needs a pass for all that are not cached, so that a scan does not load the database.
func (s *Service) Find(ctx context.Context, code string, from netip.Addr) (*Target, error) {
	t, known := s.targets.Peek(code)
	if !known {
		code, err := parseCode(code)
		if err != nil {
			return nil, errUnknown
		}
		if err := s.limits.Check(missedLookups, limit.Visitor(ctx, from)); err != nil {
			return nil, limit.OfferCaptcha(err)
		}
		t, err = s.targets.Get(ctx, code)
		if err != nil {
			return nil, err
		}
		if t == nil {
			if err := s.limits.Take(missedLookups, limit.Visitor(ctx, from)); err != nil {
				return nil, limit.OfferCaptcha(err)
			}
		}
	}
	switch {
	case t == nil:
		return nil, errUnknown.Unless(s.limits.Take(unknownCodes, limit.Visitor(ctx, from)))
	case t.State == UsedUp:
		return nil, errUsedUp
	case t.State != Active:
		return nil, errGone
	case s.isPast(t.ExpiresAt):
		return nil, errExpired
	}
	if _, err := s.accounts.Member(ctx, t.Owner); errors.Is(err, fault.ErrNotFound) { // banned or deleted
		return nil, errGone
	} else if err != nil {
		return nil, err
	}
	return t, nil
}

// admit checks a visitor against a link's password and cap.
func (s *Service) admit(ctx context.Context, t *Target, v *Visit) error {
	if !v.Confirmed {
		bot := v.Peek || v.Prefetch || agent.Parse(v.UserAgent).Bot
		if bot {
			s.record(t.ID, v)
		}
		if t.PasswordHash != "" {
			return ErrLocked
		} else if bot {
			return ErrPeopleOnly
		}
	}
	if t.PasswordHash != "" {
		if err := s.unlock(ctx, t, v); err != nil {
			return err
		}
	}
	if !t.Capped {
		return nil
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		now, err := store.New(tx).Spend(ctx, store.SpendParams{Code: t.Code, ID: t.ID})
		if err != nil || now.Spent != now.MaxClicks {
			return db.OrAbsent(err, errUsedUp)
		}
		return s.targets.Invalidate(ctx, tx, t.Code)
	})
}

// unlock counts only wrong passwords against the limits.
func (s *Service) unlock(ctx context.Context, t *Target, v *Visit) error {
	visitor := t.Code + " " + limit.Visitor(ctx, v.Address)
	if err := s.limits.Take(guessesByVisitor, visitor); err != nil {
		return limit.OfferCaptcha(err)
	}
	err := s.limits.Take(guessesByLink, t.Code)
	if err != nil || text.Check("password", v.Password, MaxPassword) != nil {
		return ErrPassword.Unless(err)
	}
	if right, err := s.accounts.VerifySecret(ctx, v.Password, t.PasswordHash); !right {
		return ErrPassword.Unless(err)
	}
	s.limits.Refund(guessesByVisitor, visitor)
	s.limits.Refund(guessesByLink, t.Code)
	return nil
}
