// Package link owns short links: making them, following them, counting who did,
// and moving them in and out.
package link

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/core/traffic"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// The states of a link. Only the first two, and deleted, are stored.
const (
	Active   = "active"
	Disabled = "disabled"
	Expired  = "expired"
	UsedUp   = "used_up"
	Blocked  = "blocked" // it leads to a domain that the operator has since blocked
	deleted  = "deleted"
)

// Settings are what an owner decides about a link.
type Settings struct {
	URL, Title   string
	Tags         []string
	ExpiresAt    time.Time // zero for never
	MaxClicks    int64     // 0 for no cap
	ForwardQuery bool
	Disabled     bool
}

// Link is a short link as its owner sees it.
type Link struct {
	Settings

	ID             id.ID
	Code, ShortURL string
	State          string // or held or removed, under moderation
	HasPassword    bool
	CreatedAt      time.Time
	Clicks         int64 // by people, with those that an import brought along
	Version        int64
}

// Options are the operator's settings.
type Options struct {
	BaseURL  string
	ShortURL string   // a domain for short links alone, or empty
	Blocked  []string // domains
}

// Service is the link feature.
type Service struct {
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	accounts *account.Service
	social   *social.Service
	filter   *filter.Service
	rules    rules

	targets cache.Cache[string, *Target] // by code
	clicks  traffic.Buffer[click]
	saver   saver
	imports *budget.Budget // for the files that are in memory
}

// New returns the service, or says which option is wrong.
func New(
	d feature.Deps, reports *moderation.Service,
	accounts *account.Service, people *social.Service, words *filter.Service, opts Options,
) (s *Service, err error) {
	s = &Service{
		db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, accounts: accounts, social: people,
		filter: words, imports: budget.New(maxImports*sheet.MaxImportBytes, budget.Wait),
	}
	s.rules, err = newRules(opts)
	if err != nil {
		return nil, err
	}
	s.targets = cache.New(d.Caches, cache.Spec[string, *Target]{
		Name: "links", Tracked: true, Shared: true, Load: cache.Each(s.loadTarget), Capacity: 16 << 20,
		Weigh: func(t *Target) int { return len(t.URL) + 200 },
	})
	outbox.Subscribe(d.Outbox, outbox.Bulk, "link.erase", s.erase)
	outbox.Subscribe(d.Outbox, outbox.Bulk, "link.count", s.countSaved)
	d.Outbox.Every(outbox.Bulk, "roll-up-clicks", time.Hour, s.rollUp)

	reports.Register(s.targetType())
	d.Takeout.Register(s.exportLinks, "links")
	d.Erasure.Register("link.erase", s.eraseMember)
	d.Erasure.Retained("links", "owner_id", "url || title || tags = ''") // it keeps its code from being taken
	d.Checks.Register(s.checkClicks)
	return s, nil
}

// ShortHost is the domain at whose root short links are served, or empty.
func (s *Service) ShortHost() string { return s.rules.shortHost }

// ShortURL is the address of a code.
func (s *Service) ShortURL(code string) string { return s.rules.prefix + EscapeCode(code) }

// EscapeCode writes a code as it stands in its short URL.
func EscapeCode(code string) string { return strings.ReplaceAll(url.PathEscape(code), "%2F", "/") }

func (s *Service) present(row store.Link) *Link {
	l := &Link{
		Settings: settingsOf(row), ID: row.ID, Code: row.Code, ShortURL: s.ShortURL(row.Code),
		HasPassword: row.PasswordHash != "",
		CreatedAt:   db.Time(row.CreatedAt), Clicks: row.Clicks + row.Imported, Version: row.Version,
		State: s.lastingState(cmp.Or(string(row.Moderation), row.State), row.URL, row.Spent, row.MaxClicks),
	}
	if l.State == Active && s.isPast(row.ExpiresAt) {
		l.State = Expired
	}
	return l
}

// lastingState is a link's state apart from the clock.
func (s *Service) lastingState(stored, target string, spent, maxClicks int64) string {
	switch {
	case stored != Active:
		return stored
	case s.rules.blocks(target):
		return Blocked
	case maxClicks > 0 && spent >= maxClicks:
		return UsedUp
	}
	return Active
}

func (s *Service) isPast(expiry int64) bool { return expiry != 0 && expiry <= s.db.Now().UnixMilli() }

func settingsOf(row store.Link) Settings {
	settings := Settings{
		URL: row.URL, Title: row.Title, Tags: []string{}, MaxClicks: row.MaxClicks, ForwardQuery: row.ForwardQuery,
		Disabled: row.State == Disabled,
	}
	if row.Tags != "" {
		settings.Tags = strings.Split(row.Tags, ",")
	}
	if row.ExpiresAt != 0 {
		settings.ExpiresAt = db.Time(row.ExpiresAt)
	}
	return settings
}

func (s *Service) loadTarget(ctx context.Context, code string) (*Target, error) {
	row, err := store.New(s.db).Target(ctx, code)
	if err != nil {
		return nil, fmt.Errorf("read target: %w", err)
	}
	return &Target{
		ID: row.ID, Code: code, URL: row.URL, Owner: row.OwnerID,
		State:     s.lastingState(cmp.Or(string(row.Moderation), row.State), row.URL, row.Spent, row.MaxClicks),
		ExpiresAt: row.ExpiresAt, Capped: row.MaxClicks > 0, Forward: row.ForwardQuery, PasswordHash: row.PasswordHash,
	}, nil
}
