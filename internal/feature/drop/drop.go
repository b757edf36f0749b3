// Package drop owns limited sales with their orders and waiting lists. Their money is billing's.
//
// Every change of an order first locks its drop's row, so
// that stock, order, history and event commit together.
package drop

import (
	"sync"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/db"
	"plaza/internal/infra/gate"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// The ways to pay.
const (
	Free   = "free"
	Manual = "manual" // to the seller directly, who then marks the order paid
	Stripe = "stripe"
)

// The states of a drop, which follow from the clock and the stock.
const (
	Upcoming = "upcoming"
	OnSale   = "on_sale"
	SoldOut  = "sold_out"
	Ended    = "ended"
)

// Terms are what a seller decides about a drop, and anyone may know.
type Terms struct {
	Title, Description string
	CoverID            id.ID
	Price              money.Money
	Payment            string
	PayWithin          time.Duration
	StartsAt, EndsAt   time.Time
	TimeZone           string // the one that the seller thinks in
	FollowersOnly      bool
	PayersOnly         bool // for those who pay for any tier of the seller's
	MinAccountAge      time.Duration
	VerifiedOnly       bool // buyers need an address or a number that is known to be theirs
	Captcha            bool // a pass takes one
}

// Secrets are what only the seller and their buyers may know.
type Secrets struct {
	Instructions string // how to pay by hand
	PaymentQRID  id.ID
	Delivery     string // what everyone who has paid receives
}

// Sale is the part of a drop that is the same for every viewer. Sales are shared
// and never modified.
type Sale struct {
	Terms

	ID, SellerID id.ID
	HasCodes     bool
	Moderation   access.Moderation
	Version      int64

	secrets           Secrets
	html              string
	publicDescription string // without the seller's notes
}

func (s *Sale) facts() access.Drop { return access.Drop{Seller: s.SellerID, Moderation: s.Moderation} }

// bytes is about what the sale takes in memory.
func (s *Sale) bytes() int {
	return 1024 + 2*len(s.Description) + len(s.html) + len(s.secrets.Instructions) + len(s.secrets.Delivery)
}

// Stock counts a drop's units, of which Free + Held + Sold = Total, and the
// members who wait for one.
type Stock struct {
	Total, Free, Held, Sold int64
	Waiting                 int64
	// Promised are the free units that the waiting list is about to be given.
	Promised int64
}

// Open counts the units that anyone can order.
func (s Stock) Open() int64 { return s.Free - s.Promised }

// Drop is a drop as one viewer sees it at one moment.
type Drop struct {
	*Sale

	Seller social.Person
	Stock  Stock
	State  string
	Now    time.Time // the server's clock
	Cover  *media.View
	// Description takes the place of the sale's, whose notes are for the seller alone.
	Description string
	HTML        string // of the description; empty in lists
	Suspended   bool   // moderators have taken it or its seller off the site
}

// Options are what the service needs beyond other features.
type Options struct {
	Secret   []byte // signs passes
	Captchas *captcha.Captchas
	Gates    gate.Factory
}

// Service is the drop feature.
type Service struct {
	opts     Options
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	hub      *live.Hub
	accounts *account.Service
	social   *social.Service
	media    *media.Service
	posts    *post.Service
	notify   *notify.Service
	filter   *filter.Service
	tiers    *tier.Service
	billing  *billing.Service

	sales    cache.Cache[id.ID, *Sale]
	stocks   cache.Cache[id.ID, Stock]
	current  cache.Cache[struct{}, []id.ID]
	gateways cache.Cache[id.ID, *gateway]

	moved sync.Map // the ids of drops whose changes have not been pushed to watchers yet
}

// New returns the service.
func New(
	d feature.Deps, notifications *notify.Service, reports *moderation.Service,
	accounts *account.Service, people *social.Service, uploads *media.Service, posts *post.Service,
	rules *filter.Service, tiers *tier.Service, bills *billing.Service, opts Options,
) *Service {
	s := &Service{
		opts: opts, db: d.DB, notify: notifications, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors,
		hub:      d.Live,
		accounts: accounts, social: people, media: uploads, posts: posts, filter: rules, tiers: tiers, billing: bills,
	}
	s.sales = cache.New(d.Caches, cache.Spec[id.ID, *Sale]{
		Name: "drops", Load: s.loadSales, Capacity: 16 << 20, Weigh: (*Sale).bytes,
	})
	s.stocks = cache.New(d.Caches, cache.Spec[id.ID, Stock]{Name: "drop-stock", Capacity: 1000, Load: s.loadStocks})
	s.current = cache.New(d.Caches, cache.Spec[struct{}, []id.ID]{
		Name: "current-drops", Capacity: 10, Load: cache.Each(s.loadCurrent),
	})
	s.gateways = cache.New(d.Caches, cache.Spec[id.ID, *gateway]{
		Name: "drop-gates", Capacity: 1000, Immutable: true, Load: cache.Each(s.newGateway),
	})
	outbox.Subscribe(d.Outbox, outbox.Deadline, "drop.expire", s.holdsDue)
	d.Outbox.Every(outbox.Deadline, "expire-orders", time.Minute, s.expire)
	outbox.Subscribe(d.Outbox, outbox.Deadline, "drop.waiters", feature.EachEvent(s.waitersDue))
	accounts.BeforeDeletion(s.endSellersDrops)

	s.registerNotifications(d.Outbox)
	bills.Register(s.billingKind())
	reports.Register(s.targetType())
	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("orders.json", q.ExportOrders), "orders")
	d.Takeout.Register(takeout.Rows("sales.json", q.ExportSales))
	d.Takeout.Register(takeout.Rows("drops.json", q.ExportDrops), "drops")
	d.Takeout.Register(takeout.Rows("awaited-drops.json", q.ExportWaits), "drop_reminders", "drop_waiters")
	d.Erasure.Register("drop.erase", s.eraseMember, "drop_reminders", "drop_waiters")
	// These are the other party's records too.
	d.Erasure.Retained("drops", "seller_id", "id IN (SELECT drop_id FROM drop_texts WHERE description = '')")
	d.Erasure.Retained("orders", "buyer_id", "note = ''")
	d.Checks.Register(s.checkCounts)
	return s
}
