package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/internal/store"
)

// The filters that are not an order's state.
const (
	Claimed = "claimed" // awaiting confirmation, in time or late
	Owed    = "owed"
	ToShip  = "to_ship"
	Shipped = "shipped" // and still paid
)

// scanBatch is how many orders a search reads at a time.
const scanBatch = 500

// PaymentFilters lists the values of Filter.State that concern payment.
func PaymentFilters() []string {
	return []string{drop.Held, Claimed, drop.Paid, Owed, drop.Expired, drop.Cancelled, drop.Refunding, drop.Refunded}
}

// StateFilters lists all values of Filter.State, in the order of an order's life.
func StateFilters() []string { return slices.Insert(PaymentFilters(), 3, ToShip, Shipped) }

// Filter chooses among a drop's orders. Its zero value takes all.
type Filter struct {
	State   string
	Variant id.ID
	Search  string // it may be part of an address, so it belongs in no log and no error
}

// matcher is a checked filter on a drop that the viewer manages.
type matcher struct {
	sale    *drop.Sale
	state   string
	variant id.ID
	search  search
}

func (s *Service) newMatcher(ctx context.Context, v access.Viewer, dropID id.ID, f Filter) (*matcher, error) {
	sale, err := s.drops.Managed(ctx, v, dropID)
	if err != nil {
		return nil, err
	}
	if f.State != "" && !slices.Contains(StateFilters(), f.State) {
		return nil, fault.ErrChoice.On("state").With("choices", strings.Join(StateFilters(), ", "))
	}
	variants := id.Map(sale.Variants, func(variant drop.Variant) id.ID { return variant.ID })
	if f.Variant != 0 && !slices.Contains(variants, f.Variant) {
		return nil, fault.ErrNotFound.On("variant_id")
	}
	typed, err := text.Line("q", f.Search, MaxSearch)
	if err != nil {
		return nil, err
	}
	return &matcher{sale: sale, state: f.State, variant: f.Variant, search: newSearch(typed)}, nil
}

// group is some orders that every filter but a search treats alike.
type group = store.GroupOrdersRow

func groupOf(o store.ScanOrdersRow) group {
	return group{
		VariantID: o.VariantID, State: o.State, Claimed: o.Claimed, Owed: o.Owed, ShippedAt: o.ShippedAt, Orders: 1,
		Withdrawn: o.Withdrawn,
	}
}

func (m *matcher) inState(g group, state string) bool {
	switch state {
	case Claimed:
		return drop.Unconfirmed(g.State, g.Claimed, g.Owed)
	case Owed:
		return g.Owed
	case ToShip:
		return m.sale.Shipping && g.State == drop.Paid && g.ShippedAt == 0
	case Shipped:
		return g.State == drop.Paid && g.ShippedAt != 0
	}
	return state == "" || state == g.State
}

func (m *matcher) inVariant(g group) bool { return m.variant == 0 || m.variant == g.VariantID }

func (m *matcher) matches(o store.ScanOrdersRow) bool {
	g := groupOf(o)
	return m.inState(g, m.state) && m.inVariant(g) && m.search.matches(o)
}

// find returns up to n matching orders below an id, the newest first. Unless changedFrom is 0, it takes only those that
// have changed at that step or later.
func (s *Service) find(ctx context.Context, m *matcher, before id.ID, changedFrom int64, n int) ([]id.ID, error) {
	var ids []id.ID
	err := s.scan(ctx, m.sale.ID, before, changedFrom, func(o store.ScanOrdersRow) bool {
		if m.matches(o) {
			ids = append(ids, o.ID)
		}
		return len(ids) < n
	})
	return ids, err
}

// scan visits orders until visit declines to go on. Matching in Go treats case alike on both engines, and needs no
// folded copy of an address, which would have to be erased with it.
func (s *Service) scan(
	ctx context.Context, dropID, before id.ID, changedFrom int64, visit func(store.ScanOrdersRow) (more bool),
) error {
	for {
		rows, err := store.New(s.db).ScanOrders(ctx, store.ScanOrdersParams{
			DropID: dropID, Before: before, ChangedFrom: changedFrom, N: scanBatch,
		})
		if err != nil {
			return fmt.Errorf("read the drop's orders: %w", err)
		}
		for _, row := range rows {
			if !visit(row) {
				return nil
			}
			before = row.ID
		}
		if len(rows) < scanBatch {
			return nil
		}
	}
}
