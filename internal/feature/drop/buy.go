package drop

import (
	"context"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/infra/limit"
)

const (
	// MaxNote is the length of a buyer's note, in characters.
	MaxNote = 1000
	// MaxLapses holds that a buyer let expire or cancelled leave them only the waiting list.
	MaxLapses = 2
)

// ErrSoldOut refuses an order for a variant that has no units left.
var ErrSoldOut = fault.New(fault.Conflict, "sold_out", "Sold out. Join the waiting list in case a unit comes back.")

var (
	errNotStarted = fault.New(fault.Conflict, "not_started", "The sale has not started yet.")
	errEnded      = fault.New(fault.Conflict, "ended", "The sale has ended.")
	errFewLeft    = fault.New(fault.Conflict, "too_few_left",
		"There are not that many left ({left}), so nothing was ordered. Choose a smaller quantity.").On("quantity")
	errLimit = fault.New(fault.Conflict, "limit_reached",
		"The limit is {max} for each buyer, and your orders have {ordered} already.").On("quantity")
	errDrawOnly = fault.New(fault.Conflict, "draw_only", "This drop is a draw. Enter it to have a chance.")
	errLapses   = fault.New(fault.Conflict, "waiting_list_only",
		"You have let two holds go unpaid, so you can now only join the waiting list.")
	errPrice = fault.New(fault.Conflict, "price_changed",
		"The price has changed from {seen} to {price}, so nothing was ordered. Order again if you still want it.").
		On("price")
	errTotal = fault.New(fault.Conflict, "total_changed",
		"The total is {total} and not {seen}, so nothing was ordered. Order again if you still want it.").On("total")

	attempts = limit.Rule{Name: "order", Count: 1, Per: 5 * time.Second}
	// Each of these takes a place in the queue, so they cannot all be free.
	corrections = limit.Rule{Name: "order-corrections", Count: 5, Per: time.Minute}
	// Many accounts that hammer from one address are blocked. Only attempts that come too
	// soon count, and not a buyer's first few, so their neighbours can still order.
	earlyAttempts    = limit.Rule{Name: "order-slips", Count: 3, Per: time.Minute}
	strikesByBuyer   = limit.Rule{Name: "order-strikes", Count: 20, Per: time.Minute}
	strikesByAddress = limit.Rule{Name: "order-strikes-address", Count: 200, Per: time.Minute}
	buyerBlock       = limit.Rule{Name: "order-block", Count: 1, Per: 2 * time.Minute}
)

// Request is what a buyer sends to order.
type Request struct {
	Choice

	Pass, Note string
	// Price and Total, if given, are those that the buyer saw. They get no order at others.
	Price, Total *money.Money
}

// Buy gives the viewer what they chose. A request that repeats an earlier one gets that one's order.
func (s *Service) Buy(
	ctx context.Context, v access.Viewer, drop id.ID, r Request,
) (order *Order, fresh bool, err error) {
	sale, refusal, err := s.findForBuyer(ctx, v, drop)
	if err != nil {
		return nil, false, err
	}
	if sale.Mode == Draw {
		return nil, false, errDrawOnly
	}
	req, err := s.checkRequest(ctx, v, sale, r, refusal)
	if err != nil {
		return nil, false, err
	}
	answer, err := s.askGate(ctx, req.variant, v.ID)
	if err != nil {
		return nil, false, err
	}
	if answer.MayHold[0] {
		if order, err := s.repeatedOrder(ctx, v, sale, req); order != nil || err != nil {
			return order, false, err
		}
	}
	if refusal != nil {
		return nil, false, refusal
	}
	if answer.Open {
		req.address, err = s.destination(ctx, v, sale, r.Address)
		if err != nil {
			return nil, false, err
		}
	}
	if err := s.attempt(v); err != nil || !answer.Open {
		return nil, false, ErrSoldOut.Unless(err)
	}

	err = s.submit(ctx, drop, req)
	if !req.fresh && !s.costsTry(v, err) {
		s.limits.Refund(attempts, v.ID.String())
	}
	if err != nil {
		return nil, false, err
	}
	order, err = s.present(ctx, v, sale, req.order)
	return order, req.fresh, err
}

// costsTry is false for a holder's retry, our own failure, and the first few refusals that ask for a correction.
func (s *Service) costsTry(v access.Viewer, err error) bool {
	refusal := fault.From(err)
	return refusal.Kind == fault.Conflict && (refusal.Field == "" || s.limits.Admit(corrections, v) != nil)
}

// checkRequest leaves out the address, which the many who find a drop sold out do not need.
func (s *Service) checkRequest(
	ctx context.Context, v access.Viewer, sale *Sale, r Request, refusal error,
) (*orderRequest, error) {
	note, err := s.checkNote(ctx, v, r.Note)
	if err != nil {
		return nil, err
	}
	serial, ok := s.readPass(r.Pass, sale.ID, v.ID)
	if !ok {
		return nil, errPass.Unless(refusal)
	}
	w, err := sale.wishOf(v.ID, r.Choice)
	if err != nil {
		return nil, err
	}
	w.note = note
	if sale.Payment == Free {
		w.pass = serial
	}
	return &orderRequest{wish: w, price: r.Price, total: r.Total}, nil
}

func (s *Service) checkNote(ctx context.Context, v access.Viewer, typed string) (string, error) {
	note, err := text.Block("note", strings.TrimSpace(typed), MaxNote)
	if err != nil || note == "" {
		return "", err
	}
	err = v.May(access.Publish)
	if err != nil {
		return "", err
	}
	return note, s.filter.Refuse(ctx, filter.Text{Field: "note", Value: note})
}

func (s *Service) repeatedOrder(ctx context.Context, v access.Viewer, sale *Sale, req *orderRequest) (*Order, error) {
	records, err := historiesOf(ctx, store.New(s.db), sale.ID, v.ID)
	if err != nil {
		return nil, err
	}
	order, found := records[v.ID].repeatedBy(req.wish, sale.MaxPerBuyer)
	if !found {
		return nil, nil
	}
	return s.present(ctx, v, sale, order)
}

// attempt applies the limit of one order attempt every few seconds, and blocks a buyer who keeps exceeding it.
func (s *Service) attempt(v access.Viewer) error {
	if s.limits == nil {
		return nil
	}
	buyer, address := v.ID.String(), limit.Address(v.Address)
	err := s.limits.Check(buyerBlock, buyer)
	if err != nil {
		return err
	}
	tooSoon := s.limits.Admit(attempts, v)
	hammering := tooSoon != nil && s.limits.Admit(earlyAttempts, v) != nil
	if hammering && s.limits.Admit(strikesByBuyer, v) == nil && s.limits.Take(strikesByAddress, address) != nil {
		_ = s.limits.Take(buyerBlock, buyer) // it fails only if the block has just begun
	}
	return tooSoon
}
