package drop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/media"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// RemindBefore is how long before the start those who asked are reminded.
const RemindBefore = 5 * time.Minute

var (
	errNotSeller = fault.New(fault.Forbidden, "not_a_seller",
		"Only sellers can make drops. Ask an admin to make you one.")
	errNotYours = fault.New(fault.Forbidden, "not_your_drop", "Only the drop's seller can do this.")
	errFixed    = fault.New(fault.Conflict, "sale_started", "The {field} cannot change once the sale has started.")
	errOrdered  = fault.New(fault.Conflict, "drop_has_orders", "A drop with orders cannot be deleted. End it instead.")

	dropEdits = limit.Rule{Name: "drop", Count: 120, Per: 10 * time.Minute}
)

// ManagedBy reports whether the viewer may change the drop and see its orders.
func (s *Sale) ManagedBy(v access.Viewer) bool { return s.facts().ManagedBy(v) }

// Create makes a drop of the viewer's. With codes, each buyer receives one.
func (s *Service) Create(ctx context.Context, v access.Viewer, o Offer, stock int64, pasted []string) (*Drop, error) {
	if err := s.limits.Admit(dropEdits, v); err != nil || !v.Role.Sells() {
		return nil, errNotSeller.Unless(err)
	}
	c, err := s.check(ctx, v.ID, o, nil)
	if err != nil {
		return nil, err
	}
	if err := s.screen(ctx, v, c); err != nil {
		return nil, err
	}
	codes, err := cleanCodes(pasted)
	if err != nil {
		return nil, err
	}
	var drop id.ID
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		drop = tx.NewID()
		err := store.New(tx).InsertDrop(ctx, store.InsertDropParams{ID: drop, SellerID: v.ID, HasCodes: len(codes) > 0})
		if err != nil {
			return fmt.Errorf("insert drop: %w", err)
		}
		return s.within(ctx, tx, drop, func(l *locked) error {
			if err := l.supply(ctx, stock, codes); err != nil {
				return err
			}
			return l.setTerms(ctx, c, 0)
		})
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, drop)
}

// Offer returns a drop as its seller last saved it.
func (s *Service) Offer(ctx context.Context, v access.Viewer, drop id.ID) (*Sale, Offer, error) {
	sale, err := s.managed(ctx, v, drop)
	if err != nil {
		return nil, Offer{}, err
	}
	return sale, Offer{Terms: sale.Terms, Secrets: sale.secrets}, nil
}

// Edit lets change alter a drop's offer. A version other than 0 must be the current one.
func (s *Service) Edit(
	ctx context.Context, v access.Viewer, drop id.ID, version int64, change func(*Offer),
) (*Drop, error) {
	if err := s.limits.Admit(dropEdits, v); err != nil {
		return nil, err
	}
	s.sales.InvalidateLocal(drop) // an edit starts from the database's version
	old, offer, err := s.Offer(ctx, v, drop)
	if err != nil || version != 0 && version != old.Version {
		return nil, fault.ErrStale.Unless(err)
	}
	change(&offer)
	c, err := s.check(ctx, old.SellerID, offer, old)
	if err != nil {
		return nil, err
	}
	if err := s.screen(ctx, v, c); err != nil {
		return nil, err
	}
	err = s.transact(ctx, drop, func(l *locked) error {
		switch now := l.tx.Now(); {
		case now >= l.drop.EndsAt && !c.EndsAt.Equal(old.EndsAt):
			return errEnded
		case now < l.drop.StartsAt:
		case c.Price != old.Price:
			return errFixed.On("price")
		case c.Payment != old.Payment:
			return errFixed.On("payment")
		case !c.StartsAt.Equal(old.StartsAt):
			return errFixed.On("starts_at")
		}
		return l.setTerms(ctx, c, old.Version)
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, drop)
}

func (l *locked) setTerms(ctx context.Context, c *checked, version int64) error {
	drop, seller, s := l.drop.ID, l.drop.SellerID, l.service
	updated, err := l.q.SetTerms(ctx, store.SetTermsParams{
		ID: drop, Version: version, Amount: c.Price.Amount, Currency: c.Price.Currency, Payment: c.Payment,
		PayWithin: c.PayWithin.Milliseconds(), StartsAt: c.StartsAt.UnixMilli(), EndsAt: c.EndsAt.UnixMilli(),
		FollowersOnly: c.FollowersOnly, MinAccountAge: c.MinAccountAge.Milliseconds(), VerifiedOnly: c.VerifiedOnly,
		Captcha: c.Captcha, PayersOnly: c.PayersOnly,
	})
	if updated == 0 {
		return fault.ErrStale.Unless(err)
	}
	err = l.q.PutTexts(ctx, store.PutTextsParams{
		DropID: drop, Title: c.Title, TimeZone: c.TimeZone, CoverID: c.CoverID, PaymentQRID: c.PaymentQRID,
		Instructions: c.Instructions, Delivery: c.Delivery, Description: c.Description, HTML: c.html,
	})
	if err != nil {
		return fmt.Errorf("store the drop's texts: %w", err)
	}
	if err := l.show(ctx, seller, c.pictures, c.PaymentQRID); err != nil {
		return err
	}
	if err := l.keepWithheld(ctx, c.verdict); err != nil {
		return err
	}
	if c.StartsAt.UnixMilli() != l.drop.StartsAt {
		// The second catches those who ask for a reminder in the last minutes.
		for _, at := range []time.Time{c.StartsAt.Add(-RemindBefore), c.StartsAt} {
			if err := s.outbox.EmitAt(ctx, l.tx, event.DropStarting{Drop: drop}, at); err != nil {
				return err
			}
		}
	}
	return l.termsChanged(ctx)
}

// show attaches a drop's uploads. Only buyers are given the payment code, so it
// has a holder of its own: the drop's id, negated.
func (l *locked) show(ctx context.Context, seller id.ID, pictures []id.ID, paymentQR id.ID) error {
	given := func(ids ...id.ID) []id.ID {
		return slices.DeleteFunc(slices.Clone(ids), func(each id.ID) bool { return each == 0 })
	}
	if err := l.service.media.Use(ctx, l.tx, seller, l.drop.ID, given(pictures...), media.Everyone); err != nil {
		return err
	}
	return l.service.media.Use(ctx, l.tx, seller, -l.drop.ID, given(paymentQR), media.LinkHolders)
}

func (l *locked) termsChanged(ctx context.Context) error {
	s := l.service
	if err := s.current.Invalidate(ctx, l.tx, struct{}{}); err != nil {
		return err
	}
	if err := s.sales.Invalidate(ctx, l.tx, l.drop.ID); err != nil {
		return err
	}
	l.tx.AfterCommit(func() { s.moved.Store(l.drop.ID, nil) })
	return nil
}

// AddStock adds units, which go to the waiting list first.
func (s *Service) AddStock(
	ctx context.Context, v access.Viewer, drop id.ID, units int64, pasted []string,
) (*Drop, error) {
	codes, err := cleanCodes(pasted)
	if err != nil {
		return nil, err
	}
	return s.manage(ctx, v, drop, func(l *locked) error {
		if l.tx.Now() >= l.drop.EndsAt {
			return errEnded
		}
		return l.supply(ctx, units, codes)
	})
}

func (l *locked) supply(ctx context.Context, units int64, codes []string) error {
	if err := fault.Within("stock", units, 1, MaxStock-l.stock.Total); err != nil {
		return err
	}
	if len(codes) > 0 && !l.drop.HasCodes {
		return errNoCodes
	}
	for _, code := range codes {
		added, err := l.q.InsertCode(ctx, store.InsertCodeParams{ID: l.tx.NewID(), DropID: l.drop.ID, Code: code})
		if added == 0 {
			return errDoubleCode.With("code", code).Unless(err)
		}
	}
	l.stock.Total += units
	l.stock.Free += units
	l.returned += units
	if missing, err := l.missingCodes(ctx); missing > 0 || err != nil {
		return errFewCodes.With("missing", missing).Unless(err)
	}
	return nil
}

// End stops a sale now. Holds keep their deadlines.
func (s *Service) End(ctx context.Context, v access.Viewer, drop id.ID) (*Drop, error) {
	return s.manage(ctx, v, drop, func(l *locked) error {
		if err := l.q.End(ctx, store.EndParams{ID: drop, Now: l.tx.Now()}); err != nil {
			return fmt.Errorf("end the drop: %w", err)
		}
		return l.termsChanged(ctx)
	})
}

// Delete removes a drop that nobody has ordered from.
func (s *Service) Delete(ctx context.Context, v access.Viewer, drop id.ID) error {
	if _, err := s.managed(ctx, v, drop); err != nil {
		return err
	}
	return s.transact(ctx, drop, func(l *locked) error {
		if deleted, err := l.q.DeleteDrop(ctx, drop); deleted == 0 {
			return errOrdered.Unless(err)
		}
		if err := l.show(ctx, l.drop.SellerID, nil, 0); err != nil {
			return err
		}
		return l.termsChanged(ctx)
	})
}

func (s *Service) manage(ctx context.Context, v access.Viewer, drop id.ID, fn func(*locked) error) (*Drop, error) {
	if err := s.limits.Admit(dropEdits, v); err != nil {
		return nil, err
	}
	if _, err := s.managed(ctx, v, drop); err != nil {
		return nil, err
	}
	if err := s.transact(ctx, drop, fn); err != nil {
		return nil, err
	}
	return s.Get(ctx, v, drop)
}

func (s *Service) managed(ctx context.Context, v access.Viewer, drop id.ID) (*Sale, error) {
	d, err := s.Peek(ctx, v, drop)
	if err != nil || !d.ManagedBy(v) {
		return nil, errNotYours.Unless(err)
	}
	return d.Sale, nil
}
