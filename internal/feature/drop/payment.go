package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// billingKind lets orders be paid for.
func (s *Service) billingKind() billing.Kind {
	return billing.Kind{
		Name: orderKind, Path: site.Order,
		Lock: func(ctx context.Context, tx *db.Tx, order id.ID) error { return store.New(tx).LockDropOf(ctx, order) },
		OnCheckout: func(ctx context.Context, tx *db.Tx, order id.ID, state string) error {
			return s.withLockedOrder(ctx, tx, order, func(l *locked, o store.Order) error {
				return l.followCheckout(ctx, o, state)
			})
		},
		OnPayment: func(ctx context.Context, tx *db.Tx, change billing.Change) error {
			return s.withLockedOrder(ctx, tx, change.Purchase, func(l *locked, o store.Order) error {
				return l.followPayment(ctx, o, change)
			})
		},
	}
}

func (s *Service) withLockedOrder(
	ctx context.Context, tx *db.Tx, order id.ID, fn func(*locked, store.Order) error,
) error {
	o, err := store.New(tx).Order(ctx, order)
	if err != nil {
		return fmt.Errorf("read order: %w", err)
	}
	return s.within(ctx, tx, o.DropID, func(l *locked) error { return fn(l, o) })
}

// sale describes an order to billing. It reads SQL, since a cached drop could be from before an edit.
func (l *locked) sale(ctx context.Context, o store.Order) (billing.Sale, error) {
	title, err := l.q.Title(ctx, l.drop.ID)
	if err != nil {
		return billing.Sale{}, fmt.Errorf("read the drop's title: %w", err)
	}
	v, err := l.variant(o.VariantID)
	if err != nil {
		return billing.Sale{}, err
	}
	if v.Name != "" {
		title += " (" + v.Name + ")"
	}
	if o.Quantity > 1 {
		title += fmt.Sprintf(" × %d", o.Quantity)
	}
	return billing.Sale{
		Kind: orderKind, Purchase: o.ID, Product: l.drop.ID, Seller: l.drop.SellerID, Buyer: o.BuyerID, Title: title,
		Price: Total(l.price(), o.Quantity, o.Postage),
	}, nil
}

// Checkout returns the address at Stripe where the viewer pays for a held order.
func (s *Service) Checkout(ctx context.Context, v access.Viewer, order id.ID) (string, error) {
	var checkout id.ID
	_, err := s.act(ctx, v, order, buyer, func(l *locked, o store.Order) error {
		switch {
		case l.drop.Payment != Stripe:
			return errPayment
		case o.State != Held || o.ExpiresAt <= l.tx.Now():
			return errState
		}
		sale, err := l.sale(ctx, o)
		if err != nil {
			return err
		}
		checkout, err = s.billing.OpenCheckout(ctx, l.tx, sale, billing.CheckoutTerms{
			ReturnPath: site.Order(order), Deadline: db.Time(o.ExpiresAt),
		})
		return err
	})
	if err != nil {
		return "", err
	}
	return s.billing.CheckoutURL(ctx, checkout)
}

// CheckOnReturn has Stripe asked about an order whose buyer may just have paid.
func (s *Service) CheckOnReturn(ctx context.Context, v access.Viewer, o *Order) error {
	if o.Sale.Payment != Stripe || o.State != Held {
		return nil
	}
	return s.billing.CheckOnReturn(ctx, v, o.ID)
}

// followCheckout lets an overdue unit go, now that its checkout can take no payment of the last second.
func (l *locked) followCheckout(ctx context.Context, o store.Order, state string) error {
	switch {
	case state == billing.Declined && o.State == Held:
		return l.move(ctx, o, Cancelled, PaymentFailed)
	case state == billing.Declined && isLapsed(o.State): // its buyer was told to wait for the bank
		return l.move(ctx, o, o.State, PaymentFailed)
	case state == billing.Processing:
		l.tx.AfterCommit(func() { l.service.hub.Send(o.BuyerID, live.Hint{Topic: live.Order, ID: o.ID}) })
	}
	return l.expire(ctx, o.ID)
}

// followPayment keeps an order in line with its payment. A second payment, as when the seller took the money outside
// while a checkout was open, goes back and leaves the order alone.
func (l *locked) followPayment(ctx context.Context, o store.Order, c billing.Change) error {
	switch {
	case c.Number > 1 && c.IsNew():
		_, err := l.service.billing.Owe(ctx, l.tx, c.ID)
		return err
	case c.Number > 1:
		return nil
	case c.IsNew():
		return l.pay(ctx, o, c.ID)
	case c.Returned() && (o.State != Refunded || o.Owed):
		o.Owed = false
		return l.move(ctx, o, Refunded, returnCause(c))
	case c.Refund != "" && !o.Owed && c.RefundFailed():
		return l.owe(ctx, o, RefundFailed)
	case c.Refund != "" && !o.Owed:
		return l.owe(ctx, o, RefundStarted)
	case c.Returned():
		return nil
	case c.RefundFailed():
		return l.move(ctx, o, o.State, RefundFailed)
	case c.Dispute != c.Before.Dispute && c.Dispute != "":
		return l.move(ctx, o, o.State, disputeCauses[c.Dispute])
	case c.Refunded > c.Before.Refunded:
		return l.move(ctx, o, o.State, PartlyRefunded)
	}
	return nil
}

var disputeCauses = map[string]string{
	billing.DisputeOpen: Disputed, billing.DisputeWon: DisputeWon, billing.DisputeLost: DisputeLost,
}

func returnCause(c billing.Change) string {
	switch {
	case c.Dispute == billing.DisputeLost:
		return DisputeLost
	case c.Method == billing.Stripe && c.Settled > 0:
		return RefundedOutside
	}
	return RefundDone
}

// receive records money that was paid outside the site, unless the order has had its payment.
func (l *locked) receive(ctx context.Context, o store.Order) error {
	switch {
	case o.State == Refunded:
		return errState
	case o.State == Paid || o.Owed:
		return nil
	}
	sale, err := l.sale(ctx, o)
	if err != nil {
		return err
	}
	paid, err := l.service.billing.Receive(ctx, l.tx, sale)
	if err != nil {
		return err
	}
	return l.pay(ctx, o, paid.ID)
}

// pay gives an order its units. If its hold is gone it takes free ones, and if it cannot the money is owed back.
func (l *locked) pay(ctx context.Context, o store.Order, paid id.ID) error {
	o.Rejected = false // the money has turned up after all
	if o.State == Held {
		return l.move(ctx, o, Paid, PaidFor)
	}
	r, err := l.historyOf(ctx, o.BuyerID)
	if err != nil {
		return err
	}
	v, err := l.variant(o.VariantID)
	if err != nil {
		return err
	}
	room, shippable := l.drop.MaxPerBuyer-r.units(), !l.drop.Shipping || o.Address != ""
	if o.Quantity <= min(room, v.stock.Open()) && shippable {
		if err := l.leaveLinesIfFull(ctx, o.BuyerID, room-o.Quantity); err != nil {
			return err
		}
		return l.move(ctx, o, Paid, PaidFor)
	}
	if _, err := l.service.billing.Owe(ctx, l.tx, paid); err != nil {
		return err
	}
	return l.owe(ctx, o, TooLate)
}

// owe marks an order whose money must go back. It keeps its state if that would otherwise take its buyer over
// their limit.
func (l *locked) owe(ctx context.Context, o store.Order, cause string) error {
	r, err := l.historyOf(ctx, o.BuyerID)
	if err != nil {
		return err
	}
	o.Owed = true
	if !isLive(o.State) && r.units()+o.Quantity > l.drop.MaxPerBuyer {
		return l.move(ctx, o, o.State, cause)
	}
	return l.move(ctx, o, Refunding, cause)
}

// giveBack refunds or settles an order's payment.
func (l *locked) giveBack(ctx context.Context, o store.Order, action billing.Action) error {
	switch {
	case o.State == Refunded && !o.Owed:
		return nil
	case o.State != Paid && !o.Owed:
		return errState
	case l.drop.Payment == Free:
		return l.move(ctx, o, Refunded, TakenBack)
	}
	payments, err := billing.PaymentsFor(ctx, l.tx, o.ID)
	if err != nil {
		return err
	}
	if len(payments[o.ID]) == 0 {
		return fmt.Errorf("order %s is %s, and has no payment", o.ID, o.State)
	}
	change, err := action(ctx, l.tx, payments[o.ID][0].ID)
	if err != nil {
		return err
	}
	return l.followPayment(ctx, o, change)
}

// addPayments completes orders with what billing knows of them.
func (s *Service) addPayments(ctx context.Context, orders []*Order) error {
	var ids []id.ID
	for _, o := range orders {
		if o != nil && o.Sale.Payment == Stripe {
			ids = append(ids, o.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	payments, err := billing.PaymentsFor(ctx, s.db, ids...)
	if err != nil {
		return err
	}
	statuses, err := billing.Statuses(ctx, s.db, ids...)
	if err != nil {
		return err
	}
	for _, o := range orders {
		if o == nil {
			continue
		}
		o.Processing = statuses[o.ID].Processing
		if own := payments[o.ID]; len(own) > 0 {
			o.Payment = own[0]
		}
	}
	return nil
}
