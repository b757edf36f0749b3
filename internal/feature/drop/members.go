package drop

import (
	"context"
	"fmt"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

var errUnsettled = fault.New(fault.Conflict, "open_orders",
	"Your drops have unsettled orders ({count}). Mark each unpaid order paid or cancel it, ship those that are paid, "+
		"and send the refunds that you owe.")

var errUnfinished = fault.New(fault.Conflict, "drops_unfinished",
	"Drops can be switched off once their sales have ended and their orders are settled and shipped. "+
		"Begin with {drops}.").On("features")

// RequireSettled refuses to do without drops while any seller has a sale to end or an order to see to.
func (s *Service) RequireSettled(ctx context.Context) error {
	open, err := store.New(s.db).Unfinished(ctx, s.db.Now().UnixMilli())
	if err != nil {
		return fmt.Errorf("look for open sales and orders: %w", err)
	}
	if len(open) == 0 {
		return nil
	}
	names := make([]string, len(open))
	for i, d := range open {
		names[i] = d.Title + " (" + site.Drop(d.ID) + "/dashboard)"
	}
	return errUnfinished.With("drops", strings.Join(names, ", "))
}

func (s *Service) registerMembersData(d feature.Deps) {
	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("orders.json", q.ExportOrders), "orders")
	d.Takeout.Register(takeout.Rows("sales.json", q.ExportSales))
	d.Takeout.Register(takeout.Rows("drops.json", q.ExportDrops), "drops")
	d.Takeout.Register(takeout.Rows("drop-variants.json", q.ExportVariants))
	d.Takeout.Register(takeout.Rows("unsold-codes.json", q.ExportCodes))
	d.Takeout.Register(takeout.Rows("awaited-drops.json", q.ExportWaits), "drop_reminders", "drop_waiters")
	d.Takeout.Register(takeout.Rows("draw-entries.json", q.ExportEntries), "drop_entries")
	d.Erasure.Register("drop.erase", s.eraseMember, "drop_reminders", "drop_waiters", "drop_entries")
	// These are the other party's records too.
	d.Erasure.Retained("drops", "seller_id", "id IN (SELECT drop_id FROM drop_texts WHERE description = '')")
	d.Erasure.Retained("orders", "buyer_id", "note || address || tracking = ''")
}

// Losses counts the paid orders that a buyer loses by deleting their account.
type Losses struct {
	Unshipped int64 // their address is erased, so they cannot be sent
	Digital   int64 // with a course or a file
}

// LossesOnLeaving says what the viewer has bought and would lose with their account.
func (s *Service) LossesOnLeaving(ctx context.Context, v access.Viewer) (Losses, error) {
	row, err := store.New(s.db).CountLosses(ctx, v.ID)
	if err != nil {
		return Losses{}, fmt.Errorf("count a buyer's paid orders: %w", err)
	}
	return Losses(row), nil
}

// endSellersDrops ends the sales of a member who is leaving. It locks them all, so no order can follow the count.
func (s *Service) endSellersDrops(ctx context.Context, tx *db.Tx, seller id.ID) error {
	q := store.New(tx)
	drops, err := q.LockDropsBy(ctx, seller)
	if err != nil {
		return fmt.Errorf("lock a seller's drops: %w", err)
	}
	unsettled, err := q.CountUnsettled(ctx, seller)
	if err != nil {
		return fmt.Errorf("count a seller's open orders: %w", err)
	}
	if unsettled > 0 {
		return errUnsettled.With("count", unsettled)
	}
	for _, d := range drops {
		if d.ClosesAt <= tx.Now() {
			continue
		}
		if err := s.within(ctx, tx, d.ID, func(l *locked) error { return l.end(ctx, tx.Now()) }); err != nil {
			return err
		}
	}
	return nil
}

// eraseMember keeps orders, which are the records of the other party, without what
// the member wrote in them. Their own drops end, and keep only what their buyers need.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	drops, err := q.DropsToErase(ctx, store.DropsToEraseParams{MemberID: member, Now: tx.Now()})
	if err != nil {
		return 0, fmt.Errorf("list a member's drops: %w", err)
	}
	for _, drop := range drops {
		if err := s.within(ctx, tx, drop, func(l *locked) error { return l.eraseMember(ctx, member) }); err != nil {
			return 0, err
		}
	}
	if err := q.EraseFromOrders(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's notes and addresses: %w", err)
	}
	if err := q.EraseReminders(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's reminders: %w", err)
	}
	return len(drops), nil
}

func (l *locked) eraseMember(ctx context.Context, member id.ID) error {
	r, err := l.historyOf(ctx, member)
	if err != nil {
		return err
	}
	for _, o := range r.live {
		if o.State != Held {
			continue
		}
		if err := l.move(ctx, o, Cancelled, ByBuyer); err != nil {
			return err
		}
	}
	if err := l.eraseEntry(ctx, member); err != nil {
		return err
	}
	if err := l.leaveLine(ctx, member, 0); err != nil || l.drop.SellerID != member {
		return err
	}
	if err := l.end(ctx, min(l.drop.ClosesAt, l.tx.Now())); err != nil {
		return err
	}
	if err := l.q.EraseTexts(ctx, l.drop.ID); err != nil {
		return fmt.Errorf("erase the drop's texts: %w", err)
	}
	return l.show(ctx, nil, Secrets{})
}
