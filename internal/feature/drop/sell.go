package drop

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errNotSeller = fault.New(fault.Forbidden, "not_a_seller",
		"Only sellers can make drops. Ask an admin to make you one.")
	errNotYours = fault.New(fault.Forbidden, "not_your_drop", "Only the drop's seller can do this.")
	errOrdered  = fault.New(fault.Conflict, "drop_has_orders", "A drop with orders cannot be deleted. End it instead.")
	errEntered  = fault.New(fault.Conflict, "draw_has_entries", "A draw that people have entered cannot be deleted.")

	dropEdits = limit.Rule{Name: "drop", Count: 120, Per: 10 * time.Minute}
)

// ManagedBy reports whether the viewer may change the drop and see its orders.
func (s *Sale) ManagedBy(v access.Viewer) bool { return s.facts().ManagedBy(v) }

// Create makes a drop of the viewer's. With codes, each unit that is paid for receives one.
func (s *Service) Create(ctx context.Context, v access.Viewer, o Offer, pasted []string) (*Drop, error) {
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
		return s.within(ctx, tx, drop, func(l *locked) error { return l.setOffer(ctx, c, codes, false) })
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, drop)
}

// Offer returns a drop as its seller last saved it. Its lists are shared: replace them, and do not modify them.
func (s *Service) Offer(ctx context.Context, v access.Viewer, drop id.ID) (*Sale, Offer, error) {
	sale, err := s.Managed(ctx, v, drop)
	if err != nil {
		return nil, Offer{}, err
	}
	return sale, Offer{Terms: sale.Terms, Secrets: sale.secrets}, nil
}

// Edit lets change alter a drop's offer. A version other than 0 must be the current one.
// The codes are added, for the units that the change adds.
func (s *Service) Edit(
	ctx context.Context, v access.Viewer, drop id.ID, version int64, change func(*Offer) error, pasted []string,
) (*Drop, error) {
	if err := s.limits.Admit(dropEdits, v); err != nil {
		return nil, err
	}
	s.sales.InvalidateLocal(drop) // an edit starts from the database's version
	old, offer, err := s.Offer(ctx, v, drop)
	if err != nil || version != 0 && version != old.Version {
		return nil, fault.ErrStale.Unless(err)
	}
	codes, err := cleanCodes(pasted)
	if err != nil {
		return nil, err
	}
	if err := change(&offer); err != nil {
		return nil, err
	}
	c, err := s.check(ctx, old.SellerID, offer, old)
	if err != nil {
		return nil, err
	}
	if err := s.screen(ctx, v, c); err != nil {
		return nil, err
	}
	err = s.transact(ctx, drop, func(l *locked) error {
		if l.drop.Version != old.Version {
			return fault.ErrStale
		}
		if err := l.mayChange(old.Terms, c.Terms); err != nil {
			return err
		}
		return l.setOffer(ctx, c, codes, l.started())
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, drop)
}

// AddStock adds units of a variant, which go to its waiting list first. The variant may be 0 where there is only one.
func (s *Service) AddStock(
	ctx context.Context, v access.Viewer, drop, variant id.ID, units int64, pasted []string,
) (*Drop, error) {
	codes, err := cleanCodes(pasted)
	if err != nil {
		return nil, err
	}
	return s.manage(ctx, v, drop, func(l *locked, sale *Sale) error {
		if l.tx.Now() >= l.drop.ClosesAt {
			return errEnded
		}
		chosen, err := sale.choose(variant)
		if err != nil {
			return err
		}
		return l.supply(ctx, chosen, units, codes)
	})
}

func (l *locked) supply(ctx context.Context, variant id.ID, units int64, codes []string) error {
	v, err := l.variant(variant)
	if err != nil {
		return err
	}
	toCome, err := l.unitsToCome(ctx)
	if err != nil {
		return err
	}
	if err := fault.Within("stock", units, 1, MaxStock-l.stock().Total-toCome); err != nil {
		return err
	}
	v.add(units)
	if err := l.addCodes(ctx, codes); err != nil || l.started() {
		return err
	}
	return l.nextVersion(ctx) // until the start, a form that was opened earlier could set the old total
}

// End stops a sale now, or closes a draw's entries and makes it. Holds keep their deadlines.
func (s *Service) End(ctx context.Context, v access.Viewer, drop id.ID) (*Drop, error) {
	return s.manage(ctx, v, drop, func(l *locked, _ *Sale) error {
		if l.tx.Now() >= l.drop.EndsAt {
			return nil
		}
		return l.end(ctx, closesAt(l.drop.Draw != "" && l.started(), db.Time(l.tx.Now())).UnixMilli())
	})
}

// end ends the sale now unless it has ended, and closes its waiting lists at some time.
func (l *locked) end(ctx context.Context, closesAt int64) error {
	l.drop.EndsAt, l.drop.ClosesAt = min(l.drop.EndsAt, l.tx.Now()), closesAt
	if err := l.q.End(ctx, store.EndParams{ID: l.drop.ID, EndsAt: l.drop.EndsAt, ClosesAt: closesAt}); err != nil {
		return fmt.Errorf("end the drop: %w", err)
	}
	if err := l.q.DeleteWavesFrom(ctx, store.DeleteWavesFromParams{DropID: l.drop.ID, At: closesAt}); err != nil {
		return fmt.Errorf("delete the waves: %w", err)
	}
	if err := l.scheduleEnd(ctx); err != nil {
		return err
	}
	return l.termsChanged(ctx)
}

// Delete removes a drop that nobody has ordered from or entered.
func (s *Service) Delete(ctx context.Context, v access.Viewer, drop id.ID) error {
	if _, err := s.Managed(ctx, v, drop); err != nil {
		return err
	}
	return s.transact(ctx, drop, func(l *locked) error {
		if l.drop.Entries > 0 {
			return errEntered
		}
		if deleted, err := l.q.DeleteDrop(ctx, drop); deleted == 0 {
			return errOrdered.Unless(err)
		}
		if err := l.show(ctx, nil, Secrets{}); err != nil {
			return err
		}
		return l.termsChanged(ctx)
	})
}

func (s *Service) manage(
	ctx context.Context, v access.Viewer, drop id.ID, fn func(*locked, *Sale) error,
) (*Drop, error) {
	if err := s.limits.Admit(dropEdits, v); err != nil {
		return nil, err
	}
	sale, err := s.Managed(ctx, v, drop)
	if err != nil {
		return nil, err
	}
	if err := s.transact(ctx, drop, func(l *locked) error { return fn(l, sale) }); err != nil {
		return nil, err
	}
	return s.Get(ctx, v, drop)
}

// Managed returns a drop whose orders the viewer may handle.
func (s *Service) Managed(ctx context.Context, v access.Viewer, drop id.ID) (*Sale, error) {
	d, err := s.Peek(ctx, v, drop)
	if err != nil || !d.ManagedBy(v) {
		return nil, errNotYours.Unless(err)
	}
	return d.Sale, nil
}
