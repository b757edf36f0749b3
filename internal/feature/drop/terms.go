package drop

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
)

// The limits on a drop. Lengths are in characters.
const (
	MaxDescription = 20_000
	MaxSecret      = 10_000
	MaxStock       = 10_000_000
	MaxCodes       = 20_000 // pasted at once
	MaxCode        = 500
	MaxQuantity    = 1000 // for one buyer
	MaxGallery     = 20

	DefaultPayWithin = 15 * time.Minute
	MinPayWithin     = 5 * time.Second
	MaxPayWithin     = 30 * day
	// MaxStripeWithin is the life of a checkout, which starts after its hold and so outlasts it.
	MaxStripeWithin = day
	maxAccountAge   = 3650 * day
	maxLead         = 3650 * day

	day = 24 * time.Hour
)

var (
	errFreePrice = fault.New(fault.Invalid, "price_not_free",
		"A free drop cannot have a price. Set it to 0, or choose a way to pay.").On("price")
	errNoPrice = fault.New(fault.Invalid, "price_missing", "A drop that is paid for needs a price above 0.").
			On("price")
	errEndFirst = fault.New(fault.Invalid, "ends_too_early", "The sale must end after it starts, and in the future.").
			On("ends_at")
	errDrawEnd = fault.New(fault.Invalid, "draw_without_end", "A draw needs an end, which is when it is made.").
			On("ends_at")
	errGallery = fault.New(fault.Invalid, "gallery_too_large", "A gallery holds at most {max} pictures.").
			On("gallery")
	errFreePostage = fault.New(fault.Invalid, "postage_not_free",
		"A free drop cannot charge postage. Set it to 0, or choose a way to pay.").On("postage")
	errNoShipping = fault.New(fault.Invalid, "postage_without_shipping",
		"Only a drop that ships can have postage.").On("postage")
	errHugeTotal = fault.New(fault.Invalid, "total_too_large",
		"One order could cost {total}, and the most is {max}. Lower the limit for each buyer, or the price.").
		On("max_per_buyer")
	errFarDate = fault.New(fault.Invalid, "date_too_far", "The {field} must lie within ten years of today.")
)

// Offer is all that a seller decides about a drop.
type Offer struct {
	Terms
	Secrets
}

// NewOffer returns an offer that has the defaults, and no stock yet.
func NewOffer() Offer {
	return Offer{Terms: Terms{Mode: Rush, MaxPerBuyer: 1, PayWithin: DefaultPayWithin, EndsAt: Never()}}
}

// checked is an Offer that is ready to store.
type checked struct {
	Offer

	verdict  access.Moderation
	html     string
	pictures []id.ID // the cover, the gallery and those in the description
}

// check cleans an offer. old is nil for a new drop.
func (s *Service) check(ctx context.Context, seller id.ID, o Offer, old *Sale) (*checked, error) {
	c := &checked{Offer: o}
	if err := c.clean(s.db.Now(), old); err != nil {
		return nil, err
	}
	if err := s.checkSeries(ctx, seller, c.SeriesID, old); err != nil {
		return nil, err
	}
	if err := s.checkStripe(ctx, seller, c.Terms, old); err != nil {
		return nil, err
	}
	if c.PayersOnly && (old == nil || !old.PayersOnly) {
		if err := s.tiers.Check(ctx, seller, 0); err != nil {
			return nil, fault.From(err).On("payers_only")
		}
	}
	if err := s.checkUploads(ctx, seller, c.Offer); err != nil {
		return nil, err
	}
	rendered, err := s.posts.Render(ctx, c.Description)
	if err != nil {
		if f := fault.From(err); f.Field != "" {
			err = f.On("description")
		}
		return nil, err
	}
	c.html = rendered.HTML
	c.pictures, err = s.media.OwnPictures(ctx, seller, "description", c.html)
	c.pictures = slices.Concat(c.pictures, c.Gallery, []id.ID{c.CoverID})
	return c, err
}

func (c *checked) clean(now time.Time, old *Sale) error {
	for _, clean := range []func() error{
		c.cleanTexts, c.cleanPayment, c.cleanPostage, c.cleanLimit, c.cleanGallery,
		func() error { return c.cleanTimes(now, old) },
		func() error { return c.cleanVariants(old) },
		func() error { return c.cleanWaves(now, old) },
	} {
		if err := clean(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) checkUploads(ctx context.Context, seller id.ID, o Offer) error {
	for _, use := range []struct {
		field, purpose string
		uploads        []id.ID
	}{
		{"cover_id", media.Image, given(o.CoverID)}, {"gallery", media.Image, o.Gallery},
		{"payment_qr_id", media.Image, given(o.PaymentQRID)}, {"file_id", media.Attachment, given(o.FileID)},
	} {
		for _, upload := range use.uploads {
			if _, err := s.media.Attachable(ctx, seller, upload, use.field, use.purpose); err != nil {
				return err
			}
		}
	}
	return nil
}

// given returns the ids that are not 0.
func given(ids ...id.ID) []id.ID {
	return slices.DeleteFunc(slices.Clone(ids), func(each id.ID) bool { return each == 0 })
}

// checkStripe lets a drop go on being edited after its seller has lost the use of Stripe.
func (s *Service) checkStripe(ctx context.Context, seller id.ID, t Terms, old *Sale) error {
	switch {
	case t.Payment != Stripe:
		return nil
	case old == nil || old.Payment != Stripe:
		return s.billing.CheckStripe(ctx, seller, t.Price)
	case t.Price != old.Price:
		return billing.CheckMinimum(t.Price)
	}
	return nil
}

func (c *checked) cleanTexts() (err error) {
	c.Title, err = text.Line("title", c.Title, post.MaxTitle)
	if c.Title == "" {
		return text.ErrBlank.On("title").Unless(err)
	}
	c.Description, err = text.Block("description", c.Description, MaxDescription)
	if err != nil {
		return err
	}
	c.Instructions, err = text.Block("instructions", strings.TrimSpace(c.Instructions), MaxSecret)
	if err != nil {
		return err
	}
	c.Delivery, err = text.Block("delivery", strings.TrimSpace(c.Delivery), MaxSecret)
	return err
}

func (c *checked) cleanPayment() (err error) {
	c.Price, err = money.New("price", c.Price.Amount, c.Price.Currency)
	if err != nil {
		return err
	}
	longest := MaxPayWithin
	if c.Payment == Stripe {
		longest = MaxStripeWithin
	}
	switch {
	case c.Payment != Free && c.Payment != Manual && c.Payment != Stripe:
		return fault.ErrChoice.On("payment").With("choices", "free, manual, stripe")
	case c.Payment == Free && c.Price.Amount != 0:
		return errFreePrice
	case c.Payment != Free && c.Price.Amount == 0:
		return errNoPrice
	}
	return fault.Within("pay_within_seconds", int64(c.PayWithin/time.Second), int64(MinPayWithin/time.Second),
		int64(longest/time.Second))
}

func (c *checked) cleanPostage() (err error) {
	c.Postage, err = c.Postage.Clean("postage")
	switch {
	case err != nil:
		return err
	case len(c.Postage) > 0 && !c.Shipping:
		return errNoShipping
	case c.Payment == Free && c.Postage.Highest() > 0:
		return errFreePostage
	}
	return nil
}

func (c *checked) cleanLimit() error {
	if err := fault.Within("max_per_buyer", c.MaxPerBuyer, 1, MaxQuantity); err != nil {
		return err
	}
	if most := Total(c.Price, c.MaxPerBuyer, c.Postage.Highest()); most.Amount > money.MaxAmount {
		allowed := money.Money{Amount: money.MaxAmount, Currency: most.Currency}
		return errHugeTotal.With("total", most).With("max", allowed)
	}
	return nil
}

func (c *checked) cleanGallery() error {
	if len(c.Gallery) > MaxGallery {
		return errGallery.With("max", MaxGallery)
	}
	distinct := []id.ID{}
	for _, picture := range given(c.Gallery...) {
		if !slices.Contains(distinct, picture) {
			distinct = append(distinct, picture)
		}
	}
	c.Gallery = distinct
	return nil
}

func (c *checked) cleanTimes(now time.Time, old *Sale) error {
	c.StartsAt, c.EndsAt = c.StartsAt.Truncate(time.Millisecond), c.EndsAt.Truncate(time.Millisecond)
	c.TimeZone = cmp.Or(c.TimeZone, "UTC")
	if _, err := when.Zone(c.TimeZone); err != nil {
		return err
	}
	switch moved := old == nil || !c.StartsAt.Equal(old.StartsAt) || !c.EndsAt.Equal(old.EndsAt); {
	case c.Mode != Rush && c.Mode != Draw:
		return fault.ErrChoice.On("mode").With("choices", "rush, draw")
	case c.Mode == Draw && c.Endless():
		return errDrawEnd
	case !moved:
	case c.StartsAt.Sub(now).Abs() > maxLead:
		return errFarDate.On("starts_at")
	case !c.EndsAt.After(c.StartsAt) || !c.EndsAt.After(now):
		return errEndFirst
	case c.EndsAt.Sub(now) > maxLead && !c.Endless():
		return errFarDate.On("ends_at")
	}
	return fault.Within("min_account_age_days", int64(c.MinAccountAge/day), 0, int64(maxAccountAge/day))
}
