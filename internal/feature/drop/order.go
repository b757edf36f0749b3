package drop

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
	"plaza/internal/core/page"
	"plaza/internal/core/postal"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/media"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// Order is an order as its buyer or its seller sees it.
type Order struct {
	ID                   id.ID
	Sale                 *Sale
	Buyer                social.Person
	Seller               *account.Member // nil in what Buy and BuyerStatus return
	Variant              Variant
	Quantity             int64
	Postage, Total       money.Money
	State, Note          string
	CreatedAt, ExpiresAt time.Time
	Claimed              bool  // the buyer says that they have paid
	Rejected             bool  // they said so, and the seller found no payment
	Owed                 bool  // their money must go back
	Withdrawn            int64 // its units that did not go back on sale when it was refunded

	Address  postal.Address // zero if the drop does not ship, and once it has been erased
	Shipment *Shipment
	// LastCarrier is the one that the seller last used in this drop. It is for them, while the order is to be shipped.
	LastCarrier string

	// These are only for drops that are paid through Stripe.
	Processing bool            // the buyer has paid, and their bank has not answered
	Payment    billing.Payment // zero until the money has arrived

	Instructions string      // while it is held
	PaymentQR    *media.View // likewise
	Delivery     string      // while it is paid
	File         *media.View // likewise
	SeriesTitle  string      // likewise, of the series that it opens
	Codes        []string    // likewise, and afterwards for the seller

	History []Change // nil in lists
	// Suspended says that moderators have taken the drop or its seller off the site.
	Suspended bool
	// Blocked says that the seller has blocked the viewer, who cannot message them. It is false in lists.
	Blocked bool
}

// AwaitsConfirmation reports whether the order is Unconfirmed.
func (o *Order) AwaitsConfirmation() bool { return Unconfirmed(o.State, o.Claimed, o.Owed) }

// Change is one step of an order's history.
type Change struct {
	State, Cause string
	At           time.Time
}

// Order returns an order with its history.
func (s *Service) Order(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	o, err := s.peekOrder(ctx, v, order)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(s.db).History(ctx, order)
	if err != nil {
		return nil, fmt.Errorf("read history: %w", err)
	}
	for _, row := range rows {
		o.History = append(o.History, Change{State: row.State, Cause: row.Cause, At: db.Time(row.At)})
	}
	seller, _, err := s.seller(ctx, v, o.Sale, access.ByLink)
	if err != nil {
		return nil, err
	}
	o.Blocked = seller.Relation.BlockedBy
	if o.AwaitsShipping() && o.Sale.ManagedBy(v) {
		o.LastCarrier, err = s.LastCarrier(ctx, o.Sale)
	}
	return o, err
}

func (s *Service) peekOrder(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	orders, err := s.OrdersByID(ctx, v, []id.ID{order})
	if err != nil || orders[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return orders[0], nil
}

// MyOrders lists the viewer's orders, the newest first.
func (s *Service) MyOrders(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Order], error) {
	if err := v.Require(); err != nil {
		return page.List[*Order]{}, err
	}
	list, err := s.listOrders(ctx, v, req, "orders of "+v.ID.String(), func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).OfBuyer(ctx, store.OfBuyerParams{
			BuyerID: v.ID, Before: after.ID, N: int64(n),
		}))
	})
	if err != nil || len(list.Items) > 0 || req.Cursor != "" {
		return list, err
	}
	site, err := s.policy.Site(ctx)
	if err != nil || !site.Has(access.Drops) { // only those who bought before keep their list
		return list, fault.ErrNotFound.Unless(err)
	}
	return list, nil
}

func (s *Service) listOrders(
	ctx context.Context, v access.Viewer, req page.Request, scope string, keys page.KeyFunc,
) (page.List[*Order], error) {
	return page.Fill(s.cursors, req, page.Source[Order]{
		Scope: scope, Start: page.Top, Keys: keys,
		Load: func(ids []id.ID) ([]*Order, error) {
			err := budget.Expect(ctx, len(ids)*MaxSecret)
			if err != nil {
				return nil, err
			}
			return s.OrdersByID(ctx, v, ids)
		},
		Weigh: (*Order).Bytes,
	})
}

// Bytes is the size of the order's long texts.
func (o *Order) Bytes() int {
	return len(o.Instructions) + len(o.Delivery) + len(o.Note) + len(strings.Join(o.Codes, ""))
}

// OrdersByID returns one order per id without its history, nil unless the viewer is its buyer or manages
// its drop. Neither a block nor a ban hides an order, since money may be owed.
func (s *Service) OrdersByID(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Order, error) {
	rows, err := store.New(s.db).Orders(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read orders: %w", err)
	}
	people, err := s.accounts.Everyone(ctx, id.Map(rows, func(row store.Order) id.ID { return row.BuyerID }))
	if err != nil {
		return nil, err
	}
	orders := make([]*Order, len(ids))
	for i, row := range rows {
		sale, err := s.sales.Get(ctx, row.DropID)
		if err != nil {
			return nil, err
		}
		if sale == nil || (access.Order{Buyer: row.BuyerID, Drop: sale.facts()}).Sight(v) != access.Whole {
			continue
		}
		o, err := s.assemble(ctx, v, sale, row, social.Person{Member: people[i]})
		if err != nil {
			return nil, err
		}
		seller, _, err := s.seller(ctx, access.Viewer{}, sale, access.ByList)
		if err != nil {
			return nil, err
		}
		o.Seller = seller.Member
		o.Suspended = sale.facts().Suspended(seller.Relation.Hidden)
		orders[slices.Index(ids, o.ID)] = o
	}
	return orders, s.addPayments(ctx, orders)
}

// present makes an Order of a row of the viewer's own.
func (s *Service) present(ctx context.Context, v access.Viewer, sale *Sale, row store.Order) (*Order, error) {
	buyer, err := s.accounts.Everyone(ctx, []id.ID{v.ID})
	if err != nil {
		return nil, err
	}
	return s.assemble(ctx, v, sale, row, social.Person{Member: buyer[0]})
}

func (s *Service) assemble(
	ctx context.Context, v access.Viewer, sale *Sale, row store.Order, buyer social.Person,
) (o *Order, err error) {
	o = &Order{
		ID: row.ID, Sale: sale, Buyer: buyer, State: row.State, Note: row.Note, Claimed: row.Claimed, Owed: row.Owed,
		Rejected: row.Rejected, CreatedAt: db.Time(row.CreatedAt), ExpiresAt: db.Time(row.ExpiresAt),
		Variant: sale.Variant(row.VariantID), Quantity: row.Quantity, Withdrawn: row.Withdrawn,
		Postage: money.Money{Amount: row.Postage, Currency: sale.Price.Currency},
		Total:   Total(sale.Price, row.Quantity, row.Postage),
	}
	o.Address, err = decodeAddress(row.Address)
	if err != nil {
		return nil, err
	}
	if row.ShippedAt != 0 {
		o.Shipment = &Shipment{Carrier: row.Carrier, Tracking: row.Tracking, At: db.Time(row.ShippedAt)}
	}
	// The seller needs the codes of a refunded order, to cancel them wherever they are redeemed.
	if row.Code != "" && (o.State == Paid || sale.ManagedBy(v)) {
		o.Codes = strings.Split(row.Code, "\n")
	}
	switch {
	case o.State == Paid:
		err = s.addDelivery(ctx, o)
	case o.State == Held && sale.Payment == Manual:
		o.Instructions = sale.secrets.Instructions
		o.PaymentQR, err = s.media.ViewOf(ctx, sale.secrets.PaymentQRID)
	}
	return o, err
}

// Total is what some units cost with their postage.
func Total(price money.Money, quantity, postage int64) money.Money {
	return money.Money{Amount: price.Amount*quantity + postage, Currency: price.Currency}
}
