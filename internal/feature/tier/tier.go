// Package tier owns what creators sell by the month or the year, and who may read what: by a tier, or by having
// bought a series. It knows nothing of payments: whoever takes them calls Grant or GrantSeries.
package tier

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/feature/tier/internal/store"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// Period is how long one payment lasts.
type Period string

// The periods.
const (
	Month Period = "month"
	Year  Period = "year"
)

// After returns the end of n periods that start at t. In a shorter month that is its last day: a month from 31 January
// ends on 28 February.
func (p Period) After(t time.Time, n int) time.Time {
	if p == Year {
		n *= 12
	}
	end := t.AddDate(0, n, 0)
	if end.Day() != t.Day() {
		end = end.AddDate(0, 0, -end.Day())
	}
	return end
}

// The ways in which a tier is paid.
const (
	Manual = "manual"
	Stripe = "stripe"
)

// Terms are what a creator can change about a tier.
type Terms struct {
	Name, Description string
	Instructions      string  // how to pay by hand
	PaymentQRID       id.ID   // likewise, or 0
	Includes          []id.ID // the creator's other tiers whose posts it opens too
	Closed            bool    // it takes no new payers
}

// Tier is shared and never modified. Its price, period and payment never change, so a payer keeps what they chose.
type Tier struct {
	Terms

	ID, Creator id.ID
	Price       money.Money
	Period      Period
	Payment     string
	Version     int64
}

// Opens reports whether the tier opens a post of its creator's that is for the wanted tier, or with 0 for any.
func (t *Tier) Opens(wanted id.ID) bool {
	return wanted == 0 || wanted == t.ID || slices.Contains(t.Includes, wanted)
}

// Options connects the service to whoever takes payments.
type Options struct {
	// MayUseStripe reports whether a seller can be paid through Stripe.
	MayUseStripe func(ctx context.Context, seller id.ID) (bool, error)
	// CheckStripe returns a fault unless a seller can take this price through Stripe.
	CheckStripe func(ctx context.Context, seller id.ID, price money.Money) error
}

// Service is the tier feature.
type Service struct {
	db     *db.DB
	limits *limit.Limiter
	social *social.Service
	media  *media.Service
	filter *filter.Service
	opts   Options

	byCreator    cache.Cache[id.ID, []*Tier]
	entitlements cache.Cache[id.ID, []entitlement]
}

// New returns the service.
func New(d feature.Deps, people *social.Service, uploads *media.Service, rules *filter.Service, opts Options) *Service {
	s := &Service{db: d.DB, limits: d.Limits, social: people, media: uploads, filter: rules, opts: opts}
	s.byCreator = cache.New(d.Caches, cache.Spec[id.ID, []*Tier]{
		Name: "tiers", Capacity: 4 << 20, Weigh: weigh,
		Load: cache.Each(func(ctx context.Context, creator id.ID) ([]*Tier, error) { return by(ctx, s.db, creator) }),
	})
	s.entitlements = cache.New(d.Caches, cache.Spec[id.ID, []entitlement]{
		Name: "entitlements", Capacity: 20_000, Load: cache.Each(s.loadEntitlements),
	})
	d.Takeout.Register(takeout.Rows("tiers.json", store.New(d.DB).ExportTiers), "tiers")
	d.Takeout.Register(takeout.Rows("bought_series.json", store.New(d.DB).ExportSeriesGrants), "series_grants")
	d.Takeout.Omit("they follow from the member's subscriptions", "entitlements")
	d.Takeout.Omit("they hold only keys", "feed_tokens")
	d.Erasure.Register("tier.erase", s.eraseMember, "entitlements", "series_grants", "feed_tokens")
	d.Erasure.Retained("tiers", "creator_id", "closed AND name || description || instructions = ''")
	return s
}

func weigh(tiers []*Tier) int {
	n := 64
	for _, t := range tiers {
		n += 200 + len(t.Name) + len(t.Description) + len(t.Instructions)
	}
	return n
}

func tierOf(r store.Tier) *Tier {
	t := &Tier{
		ID: r.ID, Creator: r.CreatorID, Price: money.Money{Amount: r.Amount, Currency: r.Currency},
		Period: Period(r.Period), Payment: r.Payment, Version: r.Version,
		Terms: Terms{
			Name: r.Name, Description: r.Description, Instructions: r.Instructions, PaymentQRID: r.PaymentQRID,
			Closed: r.Closed,
		},
	}
	for included := range strings.FieldsFuncSeq(r.Includes, func(c rune) bool { return c == ',' }) {
		t.Includes = append(t.Includes, id.OrNone(included))
	}
	return t
}

func by(ctx context.Context, q db.Querier, creator id.ID) (tiers []*Tier, err error) {
	rows, err := store.New(q).TiersBy(ctx, creator)
	if err != nil {
		return nil, fmt.Errorf("list a creator's tiers: %w", err)
	}
	for _, row := range rows {
		tiers = append(tiers, tierOf(row))
	}
	return tiers, nil
}

func read(ctx context.Context, q db.Querier, tier id.ID) (*Tier, error) {
	row, err := store.New(q).Tier(ctx, tier)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return tierOf(row), nil
}

// Peek returns a tier whoever asks, for a caller that applies a rule of its own.
func (s *Service) Peek(ctx context.Context, tier id.ID) (*Tier, error) { return read(ctx, s.db, tier) }

// In is Peek within a transaction.
func (s *Service) In(ctx context.Context, tx *db.Tx, tier id.ID) (*Tier, error) {
	return read(ctx, tx, tier)
}

// Get returns a tier of a creator whose posts the viewer may see.
func (s *Service) Get(ctx context.Context, v access.Viewer, tier id.ID) (*Tier, error) {
	t, err := s.Peek(ctx, tier)
	if err != nil {
		return nil, err
	}
	return t, s.requireVisible(ctx, v, t.Creator)
}

func (s *Service) requireVisible(ctx context.Context, v access.Viewer, creator id.ID) error {
	people, err := s.social.Visible(ctx, v, []id.ID{creator})
	if err != nil || people[0] == nil {
		return fault.ErrNotFound.Unless(err)
	}
	return nil
}

// By lists all of a creator's tiers, the oldest first, for a caller that has decided that its viewer may see them.
func (s *Service) By(ctx context.Context, creator id.ID) ([]*Tier, error) {
	return s.byCreator.Get(ctx, creator)
}

// Offered lists the tiers that a creator sells now. The creator also gets the closed ones.
func (s *Service) Offered(ctx context.Context, v access.Viewer, creator *social.Person) ([]*Tier, error) {
	if creator.Sight(v) != access.Whole {
		return nil, nil
	}
	all, err := s.By(ctx, creator.ID)
	return slices.DeleteFunc(slices.Clone(all), func(t *Tier) bool { return t.Closed && v.ID != creator.ID }), err
}

// PaymentQR returns the tier's payment code, or nil, for someone who is about to pay by hand.
func (s *Service) PaymentQR(ctx context.Context, t *Tier) (*media.View, error) {
	return s.media.ViewOf(ctx, t.PaymentQRID)
}

// eraseMember keeps a creator's tiers without their words, since payments refer to them.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	if err := q.EraseEntitlements(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's entitlements: %w", err)
	}
	if err := q.EraseGrantsOfMember(ctx, member); err != nil {
		return 0, fmt.Errorf("erase the grants of the series that a member bought: %w", err)
	}
	if err := q.EraseFeedTokens(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's feed tokens: %w", err)
	}
	tiers, err := q.EraseTiers(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("empty a creator's tiers: %w", err)
	}
	for _, tier := range tiers {
		if err := s.media.Release(ctx, tx, tier); err != nil {
			return 0, err
		}
	}
	return 0, s.byCreator.Invalidate(ctx, tx, member)
}
