package desk

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/limit"
)

const (
	// MaxBulk is the most orders that one action takes.
	MaxBulk = 50_000
	// batchSize orders share a transaction, for which the drop's buyers wait.
	batchSize = 50
	// answerTime is kept back from a request's deadline, to say how far the work has come.
	answerTime = 8 * time.Second
)

var (
	errNoOrders   = fault.New(fault.Invalid, "no_orders_chosen", "Choose at least one order.").On("order_ids")
	errManyOrders = fault.New(fault.Invalid, "too_many_orders",
		"One action takes at most {max} orders. Narrow the filter.").With("max", MaxBulk)
	errBothChoices = fault.New(fault.Invalid, "orders_and_filter", "Name either some orders or a filter, not both.").
			On("order_ids")
	errNoMoment = fault.New(fault.Invalid, "as_of_required",
		"An action on all that match needs the as_of of the counts that you saw.").On("as_of")
	errNotReached = fault.New(fault.Conflict, "not_reached",
		"The work stopped before this order's turn. Start the action again to do the rest.")

	bulkActions = limit.Rule{Name: "order-bulk", Count: 60, Per: time.Minute}
)

// Bulk is an action on some orders, or on all that match a filter.
type Bulk struct {
	Action   drop.Action
	Orders   []id.ID
	Matching *Filter
	AsOf     int64 // from the Counts or the Preview that the seller saw; optional with Orders
}

// Result is what came of a bulk action.
type Result struct {
	Done     int
	Skipped  int // they were so already
	Failed   int
	Problems []Problem // the first sheet.MaxProblems
	// Interruption is the failure that stopped the work halfway, if any. It is for the log.
	Interruption error
}

// Problem is why an order was not done.
type Problem struct {
	Order id.ID
	Err   error
}

// Act does a bulk action in short transactions. A repeat changes nothing, and takes up what was not reached.
func (s *Service) Act(ctx context.Context, v access.Viewer, dropID id.ID, b Bulk) (*Result, error) {
	_, ids, err := s.choose(ctx, v, dropID, b)
	if err != nil {
		return nil, err
	}
	tasks := make([]drop.Task, len(ids))
	for i, order := range ids {
		tasks[i].Order = order
	}
	outcomes, err := s.run(ctx, v, dropID, drop.Batch{Action: b.Action, AsOf: b.AsOf, Tasks: tasks})
	result := &Result{Interruption: err}
	for i, outcome := range outcomes {
		switch {
		case outcome.Refusal != nil:
			result.Failed++
			if len(result.Problems) < sheet.MaxProblems {
				result.Problems = append(result.Problems, Problem{Order: ids[i], Err: outcome.Refusal})
			}
		case outcome.Changed:
			result.Done++
		default:
			result.Skipped++
		}
	}
	return result, nil
}

// choose returns the orders of a bulk action, the oldest first, so that those get any units that are left.
func (s *Service) choose(ctx context.Context, v access.Viewer, dropID id.ID, b Bulk) (*drop.Sale, []id.ID, error) {
	var f Filter
	if b.Matching != nil {
		f = *b.Matching
	}
	m, err := s.newMatcher(ctx, v, dropID, f)
	if err != nil {
		return nil, nil, err
	}
	if err := b.check(); err != nil {
		return nil, nil, err
	}
	if err := s.limits.Admit(bulkActions, v); err != nil {
		return nil, nil, err
	}
	ids := b.Orders
	if b.Matching != nil {
		ids, err = s.findAsOf(ctx, m, b.AsOf)
	}
	return m.sale, slices.Compact(slices.Sorted(slices.Values(ids))), err
}

func (b Bulk) check() error {
	actions := []drop.Action{drop.MarkPaidAction, drop.ShipAction, drop.CancelAction, drop.RefundAction}
	switch {
	case !slices.Contains(actions, b.Action):
		return fault.ErrChoice.On("action").With("choices", "mark_paid, ship, cancel, refund")
	case b.Matching == nil && len(b.Orders) == 0:
		return errNoOrders
	case b.Matching != nil && len(b.Orders) > 0:
		return errBothChoices
	case b.AsOf < 0 || b.Matching != nil && b.AsOf == 0:
		return errNoMoment
	case len(b.Orders) > MaxBulk:
		return errManyOrders
	}
	return nil
}

// findAsOf returns the matching orders that were placed before a step.
func (s *Service) findAsOf(ctx context.Context, m *matcher, asOf int64) ([]id.ID, error) {
	ids, err := s.find(ctx, m, page.Top.ID, 0, MaxBulk+1)
	if err != nil || len(ids) > MaxBulk {
		return nil, errManyOrders.Unless(err)
	}
	steps, err := s.steps(ctx, ids)
	return slices.DeleteFunc(ids, func(order id.ID) bool { return steps[order].FirstStep >= asOf }), err
}

// run returns an outcome for every task, also with an error that has stopped it halfway.
func (s *Service) run(
	ctx context.Context, v access.Viewer, dropID id.ID, all drop.Batch,
) (outcomes []drop.Outcome, err error) {
	for tasks := range slices.Chunk(all.Tasks, batchSize) {
		if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) < answerTime {
			break
		}
		var done []drop.Outcome
		done, err = s.runBatch(ctx, v, dropID, drop.Batch{Action: all.Action, AsOf: all.AsOf, Tasks: tasks})
		outcomes = append(outcomes, done...)
		if err != nil {
			break
		}
	}
	for len(outcomes) < len(all.Tasks) {
		outcomes = append(outcomes, drop.Outcome{Refusal: errNotReached})
	}
	return outcomes, err
}

// runBatch tries the orders one by one if a conflict, such as a disputed payment, has rolled their batch back.
func (s *Service) runBatch(ctx context.Context, v access.Viewer, dropID id.ID, b drop.Batch) ([]drop.Outcome, error) {
	outcomes, err := s.drops.RunBatch(ctx, v, dropID, b)
	switch {
	case err == nil:
		return outcomes, nil
	case fault.From(err).Kind != fault.Conflict:
		return nil, err
	case len(b.Tasks) == 1:
		return []drop.Outcome{{Refusal: err}}, nil
	}
	outcomes = nil
	for task := range slices.Chunk(b.Tasks, 1) {
		done, err := s.runBatch(ctx, v, dropID, drop.Batch{Action: b.Action, AsOf: b.AsOf, Tasks: task})
		outcomes = append(outcomes, done...)
		if err != nil {
			return outcomes, err
		}
	}
	return outcomes, nil
}

// Preview is what a cancellation or a refund of many orders would do.
type Preview struct {
	Sale      *drop.Sale
	AsOf      int64 // with which the action does no more than this says
	Orders    int64
	Others    int64 // chosen, but the action does not apply to them
	Total     money.Money
	Claimed   int64 // the orders whose buyers say that they have paid
	Withdrawn drop.Withdrawal
}

// Preview sums up the orders that a cancellation or a refund would change.
func (s *Service) Preview(ctx context.Context, v access.Viewer, dropID id.ID, b Bulk) (*Preview, error) {
	sale, ids, err := s.choose(ctx, v, dropID, b)
	if err != nil {
		return nil, err
	}
	p := &Preview{Sale: sale, AsOf: b.AsOf, Total: money.Money{Currency: sale.Price.Currency}}
	if p.AsOf == 0 {
		p.AsOf, err = s.nextStep(ctx, dropID)
		if err != nil {
			return nil, err
		}
	}
	var shipped, unshipped int64
	err = s.eachRow(ctx, v, sale, ids, func(o *Row) error {
		if o.Step >= p.AsOf || !applies(b.Action, o.Order) {
			return nil
		}
		p.Orders++
		p.Total.Amount += o.Total.Amount
		switch {
		case o.AwaitsConfirmation():
			p.Claimed++
		case o.State == drop.Paid && o.Shipment != nil:
			shipped += o.Quantity
		case o.State == drop.Paid:
			unshipped += o.Quantity
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.Others = int64(len(ids)) - p.Orders
	p.Withdrawn, err = s.drops.WouldWithdraw(ctx, v, dropID, shipped, unshipped)
	return p, err
}

func applies(action drop.Action, o *drop.Order) bool {
	if action == drop.CancelAction {
		return o.State == drop.Held || o.AwaitsConfirmation()
	}
	return o.State == drop.Paid || o.Owed && !o.Payment.Sending()
}
