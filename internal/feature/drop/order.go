package drop

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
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
	State, Note          string
	CreatedAt, ExpiresAt time.Time
	Claimed              bool // the buyer says that they have paid
	Owed                 bool // their money must go back

	// These are only for drops that are paid through Stripe.
	Processing bool            // the buyer has paid, and their bank has not answered
	Payment    billing.Payment // zero until the money has arrived

	Instructions string      // while it is held
	PaymentQR    *media.View // likewise
	Delivery     string      // while it is paid
	Code         string      // likewise

	History []Change // nil in lists
	// Suspended says that moderators have taken the drop or its seller off the site.
	Suspended bool
}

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
	return o, nil
}

func (s *Service) peekOrder(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	orders, err := s.loadOrders(ctx, v, []id.ID{order})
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
	return s.listOrders(ctx, v, req, "orders of "+v.ID.String(), func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).OfBuyer(ctx, store.OfBuyerParams{
			BuyerID: v.ID, Before: after.ID, N: int64(n),
		}))
	})
}

// OrderFilters lists what Orders can be narrowed to: a state, the holds whose
// buyers say that they have paid, or the refunds that are owed.
func OrderFilters() []string {
	return []string{Held, "claimed", Paid, "owed", Expired, Cancelled, Refunding, Refunded}
}

// Orders lists a drop's orders for its seller, the newest first. only may be empty.
func (s *Service) Orders(
	ctx context.Context, v access.Viewer, drop id.ID, only string, req page.Request,
) (page.List[*Order], error) {
	if _, err := s.managed(ctx, v, drop); err != nil {
		return page.List[*Order]{}, err
	}
	if only != "" && !slices.Contains(OrderFilters(), only) {
		return page.List[*Order]{}, fault.ErrChoice.On("state").With("choices", strings.Join(OrderFilters(), ", "))
	}
	return s.listOrders(ctx, v, req, "orders in "+drop.String()+only, func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).OfDrop(ctx, store.OfDropParams{
			DropID: drop, Filter: only, Before: after.ID, N: int64(n),
		}))
	})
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
			return s.loadOrders(ctx, v, ids)
		},
		Weigh: func(o *Order) int { return len(o.Instructions) + len(o.Delivery) + len(o.Note) },
	})
}

// Export returns a function that writes all of a drop's orders as CSV, for its seller.
func (s *Service) Export(ctx context.Context, v access.Viewer, drop id.ID) (func(io.Writer) error, error) {
	if _, err := s.managed(ctx, v, drop); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		out, err := sheet.NewWriter(w, "order", "created_at", "state", "username", "name", "amount", "currency",
			"refund_owed", "code", "note")
		if err != nil {
			return err
		}
		req := page.Request{Limit: page.MaxLimit}
		for {
			list, err := s.Orders(ctx, v, drop, "", req)
			if err != nil {
				return err
			}
			for _, o := range list.Items {
				price := o.Sale.Price
				// The # keeps a spreadsheet from rounding the number to 15 digits.
				if err := out.Row("#"+o.ID.String(), o.CreatedAt.Format(time.RFC3339), o.State, o.Buyer.Username,
					o.Buyer.DisplayName,
					price.Decimal(), price.Currency, strconv.FormatBool(o.Owed), o.Code, o.Note); err != nil {
					return err
				}
			}
			req.Cursor = list.Next
			if req.Cursor == "" {
				return out.Flush()
			}
		}
	}, nil
}

// loadOrders returns one order per id, nil unless the viewer is its buyer or manages
// its drop. Neither a block nor a ban hides an order, since money may be owed.
func (s *Service) loadOrders(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Order, error) {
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
		o, err := s.assemble(ctx, sale, row, social.Person{Member: people[i]})
		if err != nil {
			return nil, err
		}
		seller, _, err := s.seller(ctx, access.Viewer{}, sale, access.ByList)
		if err != nil {
			return nil, err
		}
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
	return s.assemble(ctx, sale, row, social.Person{Member: buyer[0]})
}

func (s *Service) assemble(
	ctx context.Context, sale *Sale, row store.Order, buyer social.Person,
) (o *Order, err error) {
	o = &Order{
		ID: row.ID, Sale: sale, Buyer: buyer, State: row.State, Note: row.Note, Claimed: row.Claimed, Owed: row.Owed,
		CreatedAt: db.Time(row.CreatedAt), ExpiresAt: db.Time(row.ExpiresAt),
	}
	switch {
	case o.State == Paid:
		o.Delivery, o.Code = sale.secrets.Delivery, row.Code
	case o.State == Held && sale.Payment == Manual:
		o.Instructions = sale.secrets.Instructions
		o.PaymentQR, err = s.view(ctx, sale.secrets.PaymentQRID)
	}
	return o, err
}

// The states of an order.
const (
	Held      = "held" // it has a unit until its deadline
	Paid      = "paid" // it has a unit for good
	Expired   = "expired"
	Cancelled = "cancelled"
	Refunding = "refunding" // its unit is gone, and its money is not back yet
	Refunded  = "refunded"
)

// moves is the whole state machine. An expired or cancelled order moves on only
// when its payment arrives late. It skips Refunding if its buyer has a newer live order.
var moves = map[string][]string{
	"":        {Held, Paid},
	Held:      {Paid, Expired, Cancelled},
	Expired:   {Paid, Refunding, Refunded},
	Cancelled: {Paid, Refunding, Refunded},
	Paid:      {Refunding, Refunded},
	Refunding: {Refunded},
	Refunded:  {Refunding}, // a bank can still fail a refund that it had accepted
}

func mayMove(from, to string) bool { return from == to || slices.Contains(moves[from], to) }

// isLive reports whether an order keeps its buyer from placing another.
func isLive(state string) bool { return state == Held || state == Paid || state == Refunding }

func isLapsed(state string) bool { return state == Expired || state == Cancelled }

// The causes of a change, as an order's history records them.
const (
	Placed        = "placed"
	Offered       = "offered" // to the first in line
	Claimed       = "claimed" // the buyer says that they have paid
	PaidFor       = "paid"
	Lapsed        = "lapsed"
	ByBuyer       = "cancelled_by_buyer"
	BySeller      = "cancelled_by_seller"
	PaymentFailed = "payment_failed"
	TooLate       = "paid_too_late" // and no unit was left
	RefundStarted = "refund_started"
	RefundDone    = "refunded"
	TakenBack     = "taken_back" // a free order, which has nothing to refund

	AwaitingBank    = "awaiting_bank" // the hold ran out while a bank was processing the payment
	RefundFailed    = "refund_failed"
	PartlyRefunded  = "partly_refunded" // in Stripe's dashboard
	RefundedOutside = "refunded_outside"
	Disputed        = "disputed"
	DisputeWon      = "dispute_won" // by the seller
	DisputeLost     = "dispute_lost"
)

// PaymentCauses lists the causes that only a payment through Stripe can bring about.
func PaymentCauses() []string {
	return []string{
		PaymentFailed, AwaitingBank, RefundFailed, PartlyRefunded, RefundedOutside, Disputed, DisputeWon, DisputeLost,
	}
}
