package drop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/media"
	"plaza/internal/infra/db"
)

// RemindBefore is how long before the start those who asked are reminded.
const RemindBefore = 5 * time.Minute

var (
	errFixed      = fault.New(fault.Conflict, "sale_started", "The {field} cannot change once the sale has started.")
	errLowerLimit = fault.New(fault.Conflict, "limit_lowered",
		"Once the sale has started, the limit for each buyer can only rise.").On("max_per_buyer")
	errPostageFixed = fault.New(fault.Conflict, "postage_fixed",
		"Once the sale has started, you can only add places that you did not ship to. All others keep their postage, "+
			"also those that * or their country covers.").
		On("postage")
	errHugeStock = fault.New(fault.Invalid, "stock_too_large",
		"A drop has at most {max} units, with all its variants and waves.").On("stock")
)

// started reports whether anyone can have ordered or entered.
func (l *locked) started() bool { return l.tx.Now() >= l.drop.StartsAt || l.drop.Entries > 0 }

// mayChange refuses to change what buyers have agreed to.
func (l *locked) mayChange(old, now Terms) error {
	over := l.tx.Now() >= l.drop.EndsAt || l.drop.Draw != "" && l.drop.Draw != drawOpen
	switch {
	case over && (!now.EndsAt.Equal(old.EndsAt) || now.Mode != old.Mode):
		return errEnded
	case !l.started():
		return nil
	case now.Price != old.Price:
		return errFixed.On("price")
	case now.Payment != old.Payment:
		return errFixed.On("payment")
	case !now.StartsAt.Equal(old.StartsAt):
		return errFixed.On("starts_at")
	case now.Mode != old.Mode:
		return errFixed.On("mode")
	case now.Shipping != old.Shipping:
		return errFixed.On("shipping")
	case now.SeriesID != old.SeriesID:
		return errFixed.On("series_id")
	case now.MaxPerBuyer < old.MaxPerBuyer:
		return errLowerLimit
	case !now.Postage.Extends(old.Postage):
		return errPostageFixed
	}
	return nil
}

// setOffer stores all of an offer, and adds codes for its units.
func (l *locked) setOffer(ctx context.Context, c *checked, codes []string, started bool) error {
	if err := l.setVariants(ctx, c.Variants, started); err != nil {
		return err
	}
	if err := l.setWaves(ctx, c.Waves); err != nil {
		return err
	}
	if toCome, err := l.unitsToCome(ctx); err != nil || l.stock().Total+toCome > MaxStock {
		return errHugeStock.With("max", MaxStock).Unless(err)
	}
	if err := l.addCodes(ctx, codes); err != nil {
		return err
	}
	if err := l.setTerms(ctx, c.Terms); err != nil {
		return err
	}
	if err := l.setTexts(ctx, c); err != nil {
		return err
	}
	if err := l.keepWithheld(ctx, c.verdict); err != nil {
		return err
	}
	return l.termsChanged(ctx)
}

func (l *locked) setTerms(ctx context.Context, t Terms) error {
	was := l.drop
	postage, err := json.Marshal(t.Postage)
	if err != nil {
		return fmt.Errorf("encode the postage: %w", err)
	}
	draw, seed := "", was.Seed // a commitment, once published, is never replaced
	if t.Mode == Draw {
		draw, seed = cmp.Or(was.Draw, drawOpen), cmp.Or(was.Seed, lottery.NewSeed())
	}
	closesAt := t.ClosesAt().UnixMilli()
	if was.EndsAt == t.EndsAt.UnixMilli() && was.Draw == draw {
		closesAt = was.ClosesAt
	}
	l.drop, err = l.q.SetTerms(ctx, store.SetTermsParams{
		ID: was.ID, Version: was.Version, Amount: t.Price.Amount, Currency: t.Price.Currency, Payment: t.Payment,
		PayWithin: t.PayWithin.Milliseconds(), StartsAt: t.StartsAt.UnixMilli(), EndsAt: t.EndsAt.UnixMilli(),
		ClosesAt: closesAt, FollowersOnly: t.FollowersOnly, MinAccountAge: t.MinAccountAge.Milliseconds(),
		VerifiedOnly: t.VerifiedOnly, Captcha: t.Captcha, PayersOnly: t.PayersOnly, MaxPerBuyer: t.MaxPerBuyer,
		Shipping: t.Shipping, Postage: string(postage), SeriesID: t.SeriesID, Draw: draw, Seed: seed,
	})
	if err != nil {
		return fmt.Errorf("store the drop's terms: %w", err)
	}
	if l.drop.StartsAt != was.StartsAt {
		// The second catches those who ask for a reminder in the last minutes.
		for _, at := range []time.Time{t.StartsAt.Add(-RemindBefore), t.StartsAt} {
			if err := l.service.outbox.EmitAt(ctx, l.tx, event.DropStarting{Drop: was.ID}, at); err != nil {
				return err
			}
		}
	}
	if l.drop.ClosesAt == was.ClosesAt && l.drop.Draw == was.Draw {
		return nil
	}
	return l.scheduleEnd(ctx)
}

// scheduleEnd has the draw made and the waiting lists closed when their times come. A job for an earlier time stays,
// and finds nothing to do.
func (l *locked) scheduleEnd(ctx context.Context) error {
	if l.drop.Draw == drawOpen {
		if err := l.service.outbox.EmitAt(ctx, l.tx, dropDue{Drop: l.drop.ID}, db.Time(l.drop.EndsAt)); err != nil {
			return err
		}
	}
	return l.scheduleClosing(ctx)
}

func (l *locked) setTexts(ctx context.Context, c *checked) error {
	gallery, err := json.Marshal(c.Gallery)
	if err != nil {
		return fmt.Errorf("encode the gallery: %w", err)
	}
	err = l.q.PutTexts(ctx, store.PutTextsParams{
		DropID: l.drop.ID, Title: c.Title, TimeZone: c.TimeZone, CoverID: c.CoverID, Gallery: string(gallery),
		PaymentQRID: c.PaymentQRID, Instructions: c.Instructions, Delivery: c.Delivery, FileID: c.FileID,
		Description: c.Description, HTML: c.html,
	})
	if err != nil {
		return fmt.Errorf("store the drop's texts: %w", err)
	}
	return l.show(ctx, c.pictures, c.Secrets)
}

// show attaches a drop's uploads. Only buyers are given the payment code and the file, so those
// have a holder of their own: the drop's id, negated.
func (l *locked) show(ctx context.Context, pictures []id.ID, secrets Secrets) error {
	uploads, seller := l.service.media, l.drop.SellerID
	if err := uploads.Use(ctx, l.tx, seller, l.drop.ID, given(pictures...), media.Everyone); err != nil {
		return err
	}
	return uploads.Use(ctx, l.tx, seller, -l.drop.ID, given(secrets.PaymentQRID, secrets.FileID), media.LinkHolders)
}

func (l *locked) nextVersion(ctx context.Context) error {
	if err := l.q.NextVersion(ctx, l.drop.ID); err != nil {
		return fmt.Errorf("raise the drop's version: %w", err)
	}
	return l.termsChanged(ctx)
}

func (l *locked) termsChanged(ctx context.Context) error {
	if err := l.service.current.Invalidate(ctx, l.tx, struct{}{}); err != nil {
		return err
	}
	if err := l.service.offers.Invalidate(ctx, l.tx, given(l.drop.SeriesID)...); err != nil {
		return err
	}
	if err := l.service.sales.Invalidate(ctx, l.tx, l.drop.ID); err != nil {
		return err
	}
	return l.tallyChanged(ctx)
}
