package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// ClaimExtension is the time that a seller has to find a payment that its buyer claims.
const ClaimExtension = 24 * time.Hour

var (
	errState = fault.New(fault.Conflict, "wrong_order_state",
		"That cannot be done with the order as it is now. Reload it.")
	errPayment  = fault.New(fault.Conflict, "wrong_payment", "That does not apply to the way this drop is paid for.")
	errRejected = fault.New(fault.Conflict, "claim_rejected",
		"The seller has looked, and found no payment. If you did pay, send them a message with the details.")
	errNotBuyer = fault.New(fault.Forbidden, "not_your_order", "Only the buyer can do this.")

	// These are why a batch leaves an order as it is.
	errNotInDrop = fault.New(fault.NotFound, "not_in_drop", "This drop has no order with that number.")
	errChanged   = fault.New(fault.Conflict, "order_changed", "The order has changed since you looked. Check it again.")
	errNotPaid   = fault.New(fault.Conflict, "order_not_paid", "The order is not paid, or has been refunded.")
	errNotHeld   = fault.New(fault.Conflict, "order_not_held", "The order is not awaiting payment or confirmation.")

	errTooLate = fault.New(fault.Conflict, "paid_too_late",
		"The payment is recorded, but no unit was left for it, so you owe a refund.")

	orderActions = limit.Rule{Name: "order-action", Count: 600, Per: time.Minute}
)

// party is who may do something to an order.
type party int

const (
	buyer party = iota
	seller
	either
)

// act runs fn on an order as it is under its drop's lock. Every action changes
// nothing when it is repeated.
func (s *Service) act(
	ctx context.Context, v access.Viewer, order id.ID, who party, fn func(*locked, store.Order) error,
) (*Order, error) {
	if err := s.limits.Admit(orderActions, v); err != nil {
		return nil, err
	}
	o, err := s.peekOrder(ctx, v, order)
	switch {
	case err != nil:
		return nil, err
	case who == buyer && o.Buyer.ID != v.ID:
		return nil, errNotBuyer
	case who == seller && !o.Sale.ManagedBy(v):
		return nil, errNotYours
	}
	if err := s.withOrder(ctx, o.Sale.ID, order, fn); err != nil {
		return nil, err
	}
	return s.Order(ctx, v, order)
}

func (s *Service) withOrder(ctx context.Context, drop, order id.ID, fn func(*locked, store.Order) error) error {
	return s.transact(ctx, drop, func(l *locked) error {
		row, err := l.q.Order(ctx, order)
		if err != nil {
			return fmt.Errorf("read order: %w", err)
		}
		return fn(l, row)
	})
}

// Cancel gives held units back. From the seller, it also answers a buyer's claim that they have paid.
func (s *Service) Cancel(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, either, func(l *locked, o store.Order) error {
		switch {
		case o.BuyerID != v.ID:
			return l.cancelAsSeller(ctx, o)
		case o.State == Cancelled:
			return nil
		case o.State != Held:
			return errState
		}
		return l.move(ctx, o, Cancelled, ByBuyer)
	})
}

func (l *locked) cancelAsSeller(ctx context.Context, o store.Order) error {
	switch {
	case o.State == Held:
		o.Excused, o.Rejected, o.Claimed = true, o.Claimed, false
		return l.move(ctx, o, Cancelled, BySeller)
	case isLapsed(o.State) && o.Claimed && !o.Owed:
		o.Rejected, o.Claimed = true, false
		return l.move(ctx, o, o.State, ClaimRejected)
	case o.State == Cancelled || o.State == Expired && o.Rejected:
		return nil
	}
	return errState
}

// Claim is the buyer's "I have paid". It tells the seller, and extends the hold once.
func (s *Service) Claim(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, buyer, func(l *locked, o store.Order) error {
		switch {
		case l.drop.Payment != Manual:
			return errPayment
		case o.Claimed || o.State == Paid:
			return nil
		case o.Rejected:
			return errRejected
		case o.State == Held:
			o.ExpiresAt = max(o.ExpiresAt, l.tx.Now()) + ClaimExtension.Milliseconds()
		case !isLapsed(o.State): // one who paid as the time ran out can still tell the seller
			return errState
		}
		o.Claimed = true
		return l.move(ctx, o, o.State, Claimed)
	})
}

// MarkPaid records that the seller has received a manual payment, however late.
func (s *Service) MarkPaid(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error {
		if l.drop.Payment == Stripe {
			return errPayment
		}
		return l.receive(ctx, o)
	})
}

// Refund takes paid units back. Stripe is asked for the money, again if it has
// failed before. For any other payment, the seller says that they have returned it.
func (s *Service) Refund(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error {
		return l.giveBack(ctx, o, s.billing.Refund)
	})
}

// Settle records that an order was paid or refunded outside the site, whatever Stripe says of it.
func (s *Service) Settle(ctx context.Context, v access.Viewer, order id.ID, outcome string) (*Order, error) {
	if err := billing.CheckOutcome(outcome); err != nil {
		return nil, err
	}
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error {
		if outcome == billing.PaidOutside {
			return l.receive(ctx, o)
		}
		return l.giveBack(ctx, o, s.billing.Settle)
	})
}

// Action is something that a seller can do to many orders at once.
type Action string

// The actions of a batch.
const (
	MarkPaidAction Action = "mark_paid"
	ShipAction     Action = "ship"
	CancelAction   Action = "cancel"
	RefundAction   Action = "refund"
)

// Batch is an action on as many orders as one short transaction can take.
type Batch struct {
	Action Action
	// AsOf is the first step of the drop that the seller has not seen, or 0. An order that has changed from then on
	// is refused.
	AsOf  int64
	Tasks []Task
}

// Task is one order of a batch.
type Task struct {
	Order  id.ID
	Parcel Shipment // for ShipAction, and clean. Without a carrier, the order keeps the one that it has
}

// Outcome is what came of a task. An order that was as wanted already has neither changed nor been refused.
type Outcome struct {
	Changed bool
	Refusal error
}

// RunBatch returns an outcome for each task. If it fails, it has changed nothing. The caller limits its rate.
func (s *Service) RunBatch(ctx context.Context, v access.Viewer, drop id.ID, b Batch) (outcomes []Outcome, err error) {
	if _, err := s.Managed(ctx, v, drop); err != nil {
		return nil, err
	}
	err = s.transact(ctx, drop, func(l *locked) error {
		outcomes = make([]Outcome, len(b.Tasks))
		steps, err := l.q.Steps(ctx, id.Map(b.Tasks, func(t Task) id.ID { return t.Order }))
		if err != nil {
			return fmt.Errorf("read the orders' steps: %w", err)
		}
		for i, task := range b.Tasks {
			stale := b.AsOf != 0 && slices.ContainsFunc(steps, func(row store.StepsRow) bool {
				return row.OrderID == task.Order && row.LastStep >= b.AsOf
			})
			outcomes[i], err = l.runTask(ctx, b.Action, task, stale)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return outcomes, err
}

func (l *locked) runTask(ctx context.Context, action Action, task Task, stale bool) (Outcome, error) {
	o, err := l.q.Order(ctx, task.Order)
	err = db.OrAbsent(err, errNotInDrop)
	if errors.Is(err, errNotInDrop) || err == nil && o.DropID != l.drop.ID {
		return Outcome{Refusal: errNotInDrop}, nil
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("read order: %w", err)
	}
	task.Parcel.Carrier = cmp.Or(task.Parcel.Carrier, o.Carrier)
	if isDone(action, o, task.Parcel) {
		return Outcome{}, nil
	}
	if refusal := l.refusal(action, o, stale); refusal != nil {
		return Outcome{Refusal: refusal}, nil
	}
	before := len(l.changed)
	switch action {
	case MarkPaidAction:
		err = l.receive(ctx, o)
	case ShipAction:
		err = l.ship(ctx, o, task.Parcel)
	case CancelAction:
		err = l.cancelAsSeller(ctx, o)
	case RefundAction:
		err = l.giveBack(ctx, o, l.service.billing.Refund)
	}
	if err != nil || len(l.changed) == before {
		return Outcome{}, err
	}
	if action == MarkPaidAction && l.changed[len(l.changed)-1].Owed {
		return Outcome{Refusal: errTooLate}, nil
	}
	return Outcome{Changed: true}, nil
}

// isDone reports whether an order is already as an action would leave it.
func isDone(action Action, o store.Order, parcel Shipment) bool {
	switch action {
	case MarkPaidAction:
		return o.State == Paid
	case ShipAction:
		return o.ShippedAt != 0 && parcel.Carrier == o.Carrier && cmp.Or(parcel.Tracking, o.Tracking) == o.Tracking
	case CancelAction:
		return !o.Claimed && !o.Owed && (o.State == Cancelled || o.State == Expired && o.Rejected)
	default:
		return o.State == Refunded && !o.Owed
	}
}

// refusal returns why a batch leaves an order alone, or nil. It is stricter than MarkPaid: "all orders" must not
// record payments for the lapsed ones, which nobody says they have paid.
func (l *locked) refusal(action Action, o store.Order, stale bool) error {
	open := o.State == Held || isLapsed(o.State) && o.Claimed && !o.Owed
	switch {
	case action == MarkPaidAction && l.drop.Payment == Stripe:
		return errPayment
	case (action == MarkPaidAction || action == CancelAction) && !open:
		return errNotHeld
	case action == ShipAction && o.State != Paid, action == RefundAction && o.State != Paid && !o.Owed:
		return errNotPaid
	case action == ShipAction && l.drop.Shipping && o.Address == "":
		return errAddressErased
	case stale:
		return errChanged
	}
	return nil
}

// checkoutGrace is how long past its deadline a hold waits for its checkout to be closed.
const checkoutGrace = 15 * time.Second

func (s *Service) holdsDue(ctx context.Context, _ []event.HoldsDue) error { return s.expire(ctx) }

// expire ends every hold that is past its deadline. An event calls it at each
// deadline, and a schedule in case that was lost.
func (s *Service) expire(ctx context.Context) error {
	for {
		now := s.db.Now()
		overdue, err := store.New(s.db).Overdue(ctx, store.OverdueParams{
			Now: now.UnixMilli(), LongAgo: now.Add(-checkoutGrace).UnixMilli(),
		})
		if len(overdue) == 0 {
			return err
		}
		byDrop := map[id.ID][]id.ID{}
		for _, o := range overdue {
			byDrop[o.DropID] = append(byDrop[o.DropID], o.ID)
		}
		for drop, orders := range byDrop {
			if err := s.transact(ctx, drop, func(l *locked) error { return l.expire(ctx, orders...) }); err != nil {
				return err
			}
		}
	}
}

// expire expires those of the orders that are still held, and overdue.
func (l *locked) expire(ctx context.Context, orders ...id.ID) error {
	for _, order := range orders {
		o, err := l.q.Order(ctx, order)
		if err != nil {
			return fmt.Errorf("read the order: %w", err)
		}
		if o.State != Held || o.ExpiresAt > l.tx.Now() {
			continue
		}
		cause, err := l.expiryCause(ctx, order)
		if err != nil {
			return err
		}
		if err := l.move(ctx, o, Expired, cause); err != nil {
			return err
		}
	}
	return nil
}

func (l *locked) expiryCause(ctx context.Context, order id.ID) (string, error) {
	if l.drop.Payment != Stripe {
		return Lapsed, nil
	}
	statuses, err := billing.Statuses(ctx, l.tx, order)
	if statuses[order].Processing {
		return AwaitingBank, nil
	}
	return Lapsed, err
}
