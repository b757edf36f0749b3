// Package digest mails members the replies, mentions and messages that they have left unread, in one batch.
package digest

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/digest/internal/store"
	"plaza/internal/feature/message"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// How often, at most, a member is mailed. The values are stored.
const (
	Hourly = "hourly"
	Daily  = "daily" // the default
	Never  = "never"
)

// UnsubscribePath is the page that ends a member's digests, given their token.
const UnsubscribePath = "/digest/unsubscribe"

var settingsChanges = limit.Rule{Name: "digest-settings", Count: 60, Per: 10 * time.Minute}

// Frequencies lists what a member can choose.
func Frequencies() []string { return []string{Hourly, Daily, Never} }

// Options says where the site is, and whether it has a mail server.
type Options struct {
	BaseURL string
	Mails   bool
}

// Service is the digest feature.
type Service struct {
	db       *db.DB
	limits   *limit.Limiter
	policy   *policy.Service
	accounts *account.Service
	notify   *notify.Service
	messages *message.Service
	opts     Options
}

// New returns the service.
func New(
	d feature.Deps, site *policy.Service, accounts *account.Service, notifications *notify.Service,
	messages *message.Service, opts Options,
) *Service {
	s := &Service{
		db: d.DB, limits: d.Limits, policy: site, accounts: accounts, notify: notifications, messages: messages,
		opts: opts,
	}
	d.Outbox.Every(outbox.Bulk, "mail-digests", Period, s.mailDue)
	d.Takeout.Register(s.export, "digests")
	d.Erasure.Register("digest.erase", func(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
		return 0, store.New(tx).Erase(ctx, member)
	}, "digests")
	return s
}

// Available reports whether the site sends digests at all.
func (s *Service) Available() bool { return s.opts.Mails }

// Frequency returns the viewer's setting.
func (s *Service) Frequency(ctx context.Context, v access.Viewer) (string, error) {
	if err := v.Require(); err != nil {
		return "", err
	}
	frequency, err := store.New(s.db).Frequency(ctx, v.ID)
	if db.IsAbsent(err) {
		return Daily, nil
	}
	return frequency, err
}

// SetFrequency changes the viewer's setting.
func (s *Service) SetFrequency(ctx context.Context, v access.Viewer, frequency string) error {
	if err := s.limits.Admit(settingsChanges, v); err != nil {
		return err
	}
	if !slices.Contains(Frequencies(), frequency) {
		return fault.ErrChoice.On("frequency").With("choices", strings.Join(Frequencies(), ", "))
	}
	return s.setFrequency(ctx, v.ID, frequency)
}

func (s *Service) setFrequency(ctx context.Context, member id.ID, frequency string) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := lock(ctx, tx, member); err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		err := store.New(tx).SetFrequency(ctx, store.SetFrequencyParams{MemberID: member, Frequency: frequency})
		if err != nil {
			return fmt.Errorf("store the digest's frequency: %w", err)
		}
		return nil
	})
}

func lock(ctx context.Context, tx *db.Tx, member id.ID) (store.Digest, error) {
	return store.New(tx).Lock(ctx, store.LockParams{MemberID: member, Frequency: Daily, Token: rand.Text()})
}

// Subscribed reports whether the member whose mails carry a token still gets them.
func (s *Service) Subscribed(ctx context.Context, token string) (bool, error) {
	row, err := s.byToken(ctx, token)
	return row.Frequency != Never, err
}

// Unsubscribe ends the digests of the member whose mails carry a token. It needs no login, and never expires.
func (s *Service) Unsubscribe(ctx context.Context, token string) error {
	row, err := s.byToken(ctx, token)
	if err != nil || row.Frequency == Never {
		return err
	}
	return s.setFrequency(ctx, row.MemberID, Never)
}

func (s *Service) byToken(ctx context.Context, token string) (store.ByTokenRow, error) {
	const longest = 64
	if err := text.Check("token", token, longest); err != nil {
		return store.ByTokenRow{}, err
	}
	row, err := store.New(s.db).ByToken(ctx, token)
	return row, db.OrAbsent(err, fault.ErrNotFound)
}

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	frequency, err := s.Frequency(ctx, a.Viewer)
	if err != nil {
		return err
	}
	return a.WriteJSON("digest-settings.json", takeout.Record{"frequency": frequency})
}
