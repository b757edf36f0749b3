// Package drop owns limited sales with their orders, waiting lists and draws. Their money is billing's.
//
// Every change of an order first locks its drop's row, so
// that stock, order, history and event commit together.
package drop

import (
	"sync"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/postal"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/address"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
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

// The ways to choose among buyers.
const (
	Rush = "rush" // first come, first served
	Draw = "draw" // by lot, among all who enter before the end
)

// Never is the end of a sale that has none.
func Never() time.Time { return time.Date(9999, time.June, 30, 0, 0, 0, 0, time.UTC) }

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
	Gallery            []id.ID // more pictures
	Mode               string
	Price              money.Money  // of a unit
	MaxPerBuyer        int64        // units, in all of their live orders
	Shipping           bool         // an order needs an address
	Postage            postal.Rates // for each order; without any, it ships everywhere for nothing
	SeriesID           id.ID        // the series that a paid order opens
	Variants           []Variant    // a drop that offers no choice has one, without a name
	Waves              []Wave       // those still to come, the earliest first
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

// Endless reports whether the sale goes on until its seller ends it.
func (t Terms) Endless() bool { return t.EndsAt.Equal(Never()) }

// ClosesAt is when the waiting lists close, and the last stock can be added.
func (t Terms) ClosesAt() time.Time { return closesAt(t.Mode == Draw, t.EndsAt) }

// Secrets are what only the seller and their buyers may know.
type Secrets struct {
	Instructions string // how to pay by hand
	PaymentQRID  id.ID
	Delivery     string // what everyone who has paid receives
	FileID       id.ID  // likewise
}

// Sale is the part of a drop that is the same for every viewer. Sales are shared
// and never modified.
type Sale struct {
	Terms

	ID, SellerID id.ID
	HasCodes     bool
	Commitment   string // to the seed of a draw
	Moderation   access.Moderation
	Version      int64

	secrets           Secrets
	html              string
	publicDescription string // without the seller's notes
}

func (s *Sale) facts() access.Drop { return access.Drop{Seller: s.SellerID, Moderation: s.Moderation} }

// HasFile reports whether a paid order delivers a file.
func (s *Sale) HasFile() bool { return s.secrets.FileID != 0 }

// bytes is about what the sale takes in memory.
func (s *Sale) bytes() int {
	return 1024 + 2*len(s.Description) + len(s.html) + len(s.secrets.Instructions) + len(s.secrets.Delivery) +
		128*(len(s.Variants)+len(s.Waves)+len(s.Postage))
}

// Drop is a drop as one viewer sees it at one moment.
type Drop struct {
	*Sale

	Seller social.Person
	Stock  Stock // of all variants together
	// Variants take the place of the sale's, and add their stock.
	Variants    []VariantStock
	Entries     int64 // in a draw
	Drawn       bool  // the draw has been made
	State       string
	Now         time.Time // the server's clock
	Cover       *media.View
	Pictures    []*media.View // of the gallery; nil in lists
	SeriesTitle string        // empty in lists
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
	opts      Options
	db        *db.DB
	outbox    *outbox.Outbox
	limits    *limit.Limiter
	cursors   *page.Codec
	hub       *live.Hub
	accounts  *account.Service
	social    *social.Service
	media     *media.Service
	posts     *post.Service
	notify    *notify.Service
	filter    *filter.Service
	tiers     *tier.Service
	billing   *billing.Service
	addresses *address.Service
	policy    *policy.Service

	sales   cache.Cache[id.ID, *Sale]
	stocks  cache.Cache[id.ID, *tally]
	current cache.Cache[struct{}, []id.ID]
	offers  cache.Cache[id.ID, []id.ID]    // the drops that sell a series
	gates   cache.Cache[id.ID, *gate.Gate] // by variant
	queues  cache.Cache[id.ID, *orderQueue]
	records cache.Cache[id.ID, *lottery.Record] // of draws that have been made

	moved sync.Map // the ids of drops whose changes have not been pushed to watchers yet
}

// New returns the service.
func New(
	d feature.Deps, notifications *notify.Service, reports *moderation.Service,
	accounts *account.Service, people *social.Service, uploads *media.Service, posts *post.Service,
	rules *filter.Service, tiers *tier.Service, bills *billing.Service, addresses *address.Service,
	site *policy.Service, opts Options,
) *Service {
	s := &Service{
		opts: opts, db: d.DB, notify: notifications, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors,
		hub: d.Live, addresses: addresses, policy: site,
		accounts: accounts, social: people, media: uploads, posts: posts, filter: rules, tiers: tiers, billing: bills,
	}
	s.makeCaches(d)
	s.registerJobs(d.Outbox)
	s.registerNotifications(d.Outbox)
	s.registerMembersData(d)
	accounts.BeforeDeletion(s.endSellersDrops)
	posts.OnSeriesOffer(s.seriesOffer)
	posts.BeforeSeriesDeletion(keepSeriesOnSale)
	bills.Register(s.billingKind())
	reports.Register(s.targetType())
	s.registerChecks(d.Checks)
	return s
}

func (s *Service) makeCaches(d feature.Deps) {
	s.sales = cache.New(d.Caches, cache.Spec[id.ID, *Sale]{
		Name: "drops", Load: s.loadSales, Capacity: 16 << 20, Weigh: (*Sale).bytes,
	})
	s.stocks = cache.New(d.Caches, cache.Spec[id.ID, *tally]{Name: "drop-stock", Capacity: 1000, Load: s.loadStocks})
	s.current = cache.New(d.Caches, cache.Spec[struct{}, []id.ID]{
		Name: "current-drops", Capacity: 10, Load: cache.Each(s.loadCurrent),
	})
	s.offers = cache.New(d.Caches, cache.Spec[id.ID, []id.ID]{
		Name: "series-drops", Capacity: 1000, Load: cache.Each(s.loadOffers),
	})
	s.gates = cache.New(d.Caches, cache.Spec[id.ID, *gate.Gate]{
		Name: "drop-gates", Capacity: 5000, Immutable: true, Load: cache.Each(s.newGate),
	})
	s.queues = cache.New(d.Caches, cache.Spec[id.ID, *orderQueue]{
		Name: "drop-queues", Capacity: 1000, Immutable: true, Load: cache.Each(newQueue),
	})
	s.records = cache.New(d.Caches, cache.Spec[id.ID, *lottery.Record]{
		Name: "drop-draws", Capacity: 32 << 20, Immutable: true, Load: cache.Each(s.loadRecord), Weigh: recordBytes,
	})
}
