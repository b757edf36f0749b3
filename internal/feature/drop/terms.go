package drop

import (
	"cmp"
	"context"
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

	DefaultPayWithin = 15 * time.Minute
	MinPayWithin     = 5 * time.Second
	MaxPayWithin     = 30 * day
	// maxStripeWithin keeps a hold shorter than a checkout's life.
	maxStripeWithin = 23 * time.Hour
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
	errFarDate  = fault.New(fault.Invalid, "date_too_far", "The {field} must lie within ten years of today.")
	errFewCodes = fault.New(fault.Invalid, "too_few_codes",
		"Every unit needs a code of its own: {missing} are missing.").On("codes")
	errManyCodes = fault.New(fault.Invalid, "too_many_codes",
		"Paste at most {max} codes at once, and add the rest with more stock.").On("codes")
	errDoubleCode = fault.New(fault.Invalid, "duplicate_code", "The code {code} is there twice, or was added before.").
			On("codes")
	errNoCodes = fault.New(fault.Invalid, "codes_not_used",
		"This drop was made without codes, and cannot take any.").On("codes")
)

// Offer is all that a seller can change about a drop, besides its stock.
type Offer struct {
	Terms
	Secrets
}

// checked is an Offer that is ready to store.
type checked struct {
	Offer

	verdict  access.Moderation
	html     string
	pictures []id.ID // the cover and those in the description
}

// check cleans an offer. old is nil for a new drop.
func (s *Service) check(ctx context.Context, seller id.ID, o Offer, old *Sale) (*checked, error) {
	c := &checked{Offer: o}
	if err := c.cleanTexts(); err != nil {
		return nil, err
	}
	if err := c.cleanPayment(); err != nil {
		return nil, err
	}
	if err := c.cleanTimes(s.db.Now(), old); err != nil {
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
	for field, upload := range map[string]id.ID{"cover_id": c.CoverID, "payment_qr_id": c.PaymentQRID} {
		if upload != 0 && (old == nil || upload != old.CoverID && upload != old.secrets.PaymentQRID) {
			if _, err := s.media.Attachable(ctx, seller, upload, field, media.Image); err != nil {
				return nil, err
			}
		}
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
	c.pictures = append(c.pictures, c.CoverID)
	return c, err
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
		longest = maxStripeWithin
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

func (c *checked) cleanTimes(now time.Time, old *Sale) error {
	c.StartsAt, c.EndsAt = c.StartsAt.Truncate(time.Millisecond), c.EndsAt.Truncate(time.Millisecond)
	c.TimeZone = cmp.Or(c.TimeZone, "UTC")
	if _, err := when.Zone(c.TimeZone); err != nil {
		return err
	}
	switch moved := old == nil || !c.StartsAt.Equal(old.StartsAt) || !c.EndsAt.Equal(old.EndsAt); {
	case !moved:
	case c.StartsAt.Sub(now).Abs() > maxLead:
		return errFarDate.On("starts_at")
	case !c.EndsAt.After(c.StartsAt) || !c.EndsAt.After(now):
		return errEndFirst
	case c.EndsAt.Sub(now) > maxLead:
		return errFarDate.On("ends_at")
	}
	return fault.Within("min_account_age_days", int64(c.MinAccountAge/day), 0, int64(maxAccountAge/day))
}

// cleanCodes takes codes as they were pasted: any entry may hold several lines.
func cleanCodes(pasted []string) (codes []string, err error) {
	for _, entry := range pasted {
		for line := range strings.FieldsFuncSeq(strings.TrimPrefix(entry, "\ufeff"), func(r rune) bool {
			return r == '\n' || r == '\r'
		}) {
			line = strings.TrimSpace(line)
			if line == "" {
				continue
			}
			if err := text.Check("codes", line, MaxCode); err != nil {
				return nil, err
			}
			codes = append(codes, line)
			if len(codes) > MaxCodes {
				return nil, errManyCodes.With("max", MaxCodes)
			}
		}
	}
	return codes, nil
}
