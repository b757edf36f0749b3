package drop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop/internal/store"
)

// Choice is what a buyer wants, whether they order, wait or enter a draw.
type Choice struct {
	Variant  id.ID          // may be 0 where there is only one
	Quantity int64          // 0 is 1
	Address  postal.Address // zero for the one that they have saved
}

// wish is a Choice that has been checked.
type wish struct {
	buyer, variant id.ID
	quantity       int64
	address        postal.Address
	note           string
	pass           int64 // its serial number, in a free drop
}

// wishOf checks all of a choice but its address.
func (s *Sale) wishOf(buyer id.ID, c Choice) (w wish, err error) {
	w = wish{buyer: buyer, quantity: cmp.Or(c.Quantity, 1)}
	w.variant, err = s.choose(c.Variant)
	if err != nil {
		return w, err
	}
	return w, fault.Within("quantity", w.quantity, 1, s.MaxPerBuyer)
}

// checkChoice checks all of a choice.
func (s *Service) checkChoice(ctx context.Context, v access.Viewer, sale *Sale, c Choice) (wish, error) {
	w, err := sale.wishOf(v.ID, c)
	if err != nil {
		return w, err
	}
	w.address, err = s.destination(ctx, v, sale, c.Address)
	return w, err
}

// buyerHistory is what a buyer has done in one drop so far.
type buyerHistory struct {
	live   []store.Order
	last   *store.Order
	lapses int
}

// units counts what the buyer has towards their limit.
func (h buyerHistory) units() (n int64) {
	for _, o := range h.live {
		n += o.Quantity
	}
	return n
}

// repeatedBy finds the order that a request has placed already: one for the same things that is still unpaid, was
// placed with the same pass, or leaves its buyer no room for them again.
func (h buyerHistory) repeatedBy(w wish, limit int64) (store.Order, bool) {
	full := h.units() >= limit
	for _, o := range slices.Backward(h.live) {
		same := o.VariantID == w.variant && o.Quantity == w.quantity
		if same && (o.State == Held || w.pass != 0 && o.Pass == w.pass || full) {
			return o, true
		}
	}
	return store.Order{}, false
}

func historiesOf(ctx context.Context, q *store.Queries, drop id.ID, buyers ...id.ID) (map[id.ID]buyerHistory, error) {
	orders, err := q.OrdersOf(ctx, store.OrdersOfParams{DropID: drop, IDs: buyers})
	if err != nil {
		return nil, fmt.Errorf("list the buyers' orders: %w", err)
	}
	records := make(map[id.ID]buyerHistory, len(buyers))
	for i, o := range orders {
		r := records[o.BuyerID]
		r.last = &orders[i]
		if isLive(o.State) {
			r.live = append(r.live, o)
		} else if isLapsed(o.State) && !o.Excused {
			r.lapses++
		}
		records[o.BuyerID] = r
	}
	return records, nil
}

func (l *locked) historyOf(ctx context.Context, buyer id.ID) (buyerHistory, error) {
	records, err := historiesOf(ctx, l.q, l.drop.ID, buyer)
	return records[buyer], err
}

// BuyerStatus is the viewer's own part of a drop.
type BuyerStatus struct {
	Order    *Order  // their newest live order, or else their last, or nil
	Orders   int     // how many are live
	Room     int64   // the units that they may still order
	Places   []Place // in waiting lists, in the order of the variants
	Entry    *Entry  // in the draw, or nil
	Reminded bool
	// HasCourse says that they have bought the series that the drop opens, here or in another drop.
	HasCourse bool
	// WaitOnly says that they have let too many holds lapse to order again.
	WaitOnly bool
	// Refusal is the seller's condition that they do not meet, or nil.
	Refusal error
	// Address is the one that they have saved, if the drop ships. Terms.PostageTo says whether it goes there.
	Address postal.Address
}

// Place is a member's place in the waiting list of a variant.
type Place struct {
	Variant  Variant
	Number   int64 // from 1
	Quantity int64
	Address  postal.Address // where its order will go, whatever they have saved since
}

// BestPlace is the lowest number that they have in any waiting list, or 0.
func (s BuyerStatus) BestPlace() (best int64) {
	for _, p := range s.Places {
		best = min(cmp.Or(best, p.Number), p.Number)
	}
	return best
}

// BuyerStatus reads the viewer's own part of a drop's page.
func (s *Service) BuyerStatus(ctx context.Context, v access.Viewer, d *Drop) (status BuyerStatus, err error) {
	status.Room = d.MaxPerBuyer
	if !v.SignedIn() {
		return status, nil
	}
	status.Refusal, err = s.checkConditions(ctx, v, d.Sale, d.Seller.Relation)
	if err != nil {
		return status, err
	}
	if d.Shipping {
		status.Address, err = s.addresses.Saved(ctx, v)
		if err != nil {
			return status, err
		}
	}
	if d.SeriesID != 0 {
		status.HasCourse, err = s.tiers.HasSeries(ctx, v.ID, d.SeriesID)
		if err != nil {
			return status, err
		}
	}
	status.Reminded, err = store.New(s.db).Reminded(ctx, store.RemindedParams{DropID: d.ID, MemberID: v.ID})
	if err != nil {
		return status, fmt.Errorf("look for a reminder: %w", err)
	}
	if d.State == Upcoming {
		return status, nil
	}
	status.Entry, err = s.entryOf(ctx, v, d)
	if err != nil {
		return status, err
	}
	status.Places, err = s.placesOf(ctx, v, d)
	if err != nil {
		return status, err
	}
	return status, s.addOrders(ctx, v, d, &status)
}

func (s *Service) addOrders(ctx context.Context, v access.Viewer, d *Drop, status *BuyerStatus) error {
	records, err := historiesOf(ctx, store.New(s.db), d.ID, v.ID)
	r := records[v.ID]
	if r.last == nil {
		return err
	}
	shown := *r.last
	if len(r.live) > 0 {
		shown = r.live[len(r.live)-1]
	}
	status.Orders, status.Room, status.WaitOnly = len(r.live), max(d.MaxPerBuyer-r.units(), 0), r.lapses >= MaxLapses
	status.Order, err = s.present(ctx, v, d.Sale, shown)
	return err
}

func (s *Service) placesOf(ctx context.Context, v access.Viewer, d *Drop) (places []Place, err error) {
	if !d.Now.Before(d.ClosesAt()) {
		return nil, nil
	}
	rows, err := store.New(s.db).Places(ctx, store.PlacesParams{DropID: d.ID, MemberID: v.ID})
	if err != nil {
		return nil, fmt.Errorf("read the places in the waiting lists: %w", err)
	}
	for _, variant := range d.Sale.Variants {
		for _, row := range rows {
			if row.VariantID != variant.ID {
				continue
			}
			place := Place{Variant: variant, Number: row.Place, Quantity: row.Quantity}
			place.Address, err = decodeAddress(row.Address)
			if err != nil {
				return nil, err
			}
			places = append(places, place)
		}
	}
	return places, nil
}
