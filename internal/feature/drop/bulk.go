package drop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
)

var (
	errNotInDrop = fault.New(fault.NotFound, "not_in_drop", "This drop has no order with that number.")
	errChanged   = fault.New(fault.Conflict, "order_changed", "The order has changed since you looked. Check it again.")
	errNotPaid   = fault.New(fault.Conflict, "order_not_paid", "The order is not paid, or has been refunded.")
	errNotHeld   = fault.New(fault.Conflict, "order_not_held", "The order is not awaiting payment or confirmation.")
	errTooLate   = fault.New(fault.Conflict, "paid_too_late",
		"The payment is recorded, but no unit was left for it, so you owe a refund.")
)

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
	if db.IsAbsent(err) || err == nil && o.DropID != l.drop.ID {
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
		return Outcome{Refusal: refusal}, nil //nolint:nilerr // the other orders go on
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
	open := o.State == Held || Unconfirmed(o.State, o.Claimed, o.Owed)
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
