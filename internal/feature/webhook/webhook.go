// Package webhook tells other programs what happens on the site, as the Standard Webhooks specification describes.
//
// A change is queued only if some webhook wants it (queue.go). A bulk job makes a delivery of it for each of those, and
// another starts a turn, in which one server sends a webhook what is due (turn.go). A delivery holds only ids: its
// payload is made for each attempt, from what the webhook's admin may see then (payload.go).
package webhook

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/fetch"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// Why a webhook gets nothing.
const (
	ByAdmin   = "by_admin"
	Gone      = "gone"       // it has answered 410
	Failing   = "failing"    // for days, or with too many deliveries waiting
	OwnerLeft = "owner_left" // whoever gave its address is no admin any more
)

// Webhook is an address that is told of some kinds of event.
type Webhook struct {
	ID               id.ID
	Owner            id.ID // the admin who gave its address, or 0
	URL, Description string
	Events           []string
	Stopped          string    // why it gets nothing, or empty
	FailingSince     time.Time // zero unless its last attempt failed
	CreatedAt        time.Time
	Version          int64
	Secret           string // only when it has just been made
}

// Path is the page of a webhook.
func Path(webhook id.ID) string { return "/admin/webhooks/" + webhook.String() }

// Features are those that webhooks tell of, or call.
type Features struct {
	Accounts      *account.Service
	Notifications *notify.Service
	Moderation    *moderation.Service
	Posts         *post.Service
	Drops         *drop.Service
	Subscriptions *subscription.Service
}

// Options are what the service needs beyond other features.
type Options struct {
	BaseURL string
	Client  *fetch.Client
	Sealer  *keyring.Sealer
	Log     *slog.Logger
}

// Service is the webhook feature.
type Service struct {
	of      Features
	opts    Options
	db      *db.DB
	outbox  *outbox.Outbox
	limits  *limit.Limiter
	cursors *page.Codec

	wanted cache.Cache[struct{}, []string] // the types of event that some working webhook takes

	closed context.Context // ends with Close
	cancel context.CancelFunc

	mu    sync.Mutex
	turns map[chan struct{}]bool // those under way, each closed as it ends
	begun int
}

// New returns the service.
func New(d feature.Deps, of Features, opts Options) *Service {
	s := &Service{
		of: of, opts: opts, db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors,
		turns: map[chan struct{}]bool{},
	}
	s.closed, s.cancel = context.WithCancel(outbox.InBulk(context.Background()))
	s.wanted = cache.New(d.Caches, cache.Spec[struct{}, []string]{
		Name: "webhook-events", Capacity: 10, Tracked: true,
		Load: cache.Each(func(ctx context.Context, _ struct{}) ([]string, error) { return wantedIn(ctx, d.DB) }),
	})
	s.observe()
	outbox.Subscribe(d.Outbox, outbox.Bulk, "webhook.queue", s.queue)
	outbox.Subscribe(d.Outbox, outbox.Bulk, "webhook.send", s.startTurns)
	d.Outbox.Every(outbox.Bulk, "tidy-webhooks", time.Hour, s.tidy)

	s.registerNotifications()
	d.Takeout.Omit("they are the site's own settings", "webhooks")
	d.Erasure.Register("webhook.erase", s.eraseMember, "webhooks")
	return s
}

// Close breaks off the attempts that are under way, which are made again after the next start. It may be called on nil.
func (s *Service) Close() {
	if s == nil {
		return
	}
	s.cancel()
	s.Wait()
	s.opts.Client.Close()
}

func webhookOf(row store.Webhook) *Webhook {
	return &Webhook{
		ID: row.ID, Owner: row.OwnerID, URL: row.URL, Description: row.Description, Events: strings.Fields(row.Events),
		Stopped: row.Stopped, FailingSince: db.TimeOrZero(row.FailingSince), CreatedAt: db.Time(row.CreatedAt),
		Version: row.Version,
	}
}

func takes(row store.Webhook, eventType string) bool {
	return slices.Contains(strings.Fields(row.Events), eventType)
}
