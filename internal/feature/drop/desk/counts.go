package desk

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/internal/store"
)

// MaxArrivals is the most orders that Arrivals returns.
const MaxArrivals = 1000

// Counts say how many orders a filter has, and how many it would have with another state or variant.
type Counts struct {
	// AsOf names this moment. A bulk action with it leaves alone whatever has arrived or changed since.
	AsOf     int64
	Matching int64
	States   map[string]int64 // "" has all
	Variants map[id.ID]int64  // 0 has all

	// These are of the whole drop.
	Orders    int64
	Withdrawn drop.Withdrawal
}

// Count counts a drop's orders.
func (s *Service) Count(ctx context.Context, v access.Viewer, dropID id.ID, f Filter) (*Counts, error) {
	m, err := s.newMatcher(ctx, v, dropID, f)
	if err != nil {
		return nil, err
	}
	c := &Counts{States: map[string]int64{}, Variants: map[id.ID]int64{}}
	c.AsOf, err = s.nextStep(ctx, dropID)
	if err != nil {
		return nil, err
	}
	groups, err := store.New(s.db).GroupOrders(ctx, dropID)
	if err != nil {
		return nil, fmt.Errorf("count the orders: %w", err)
	}
	for _, g := range groups {
		c.addToDrop(g)
		if m.search.folded == "" {
			c.addToFilters(m, g)
		}
	}
	if m.search.folded == "" {
		return c, nil
	}
	return c, s.scan(ctx, dropID, page.Top.ID, 0, func(o store.ScanOrdersRow) bool {
		if m.search.matches(o) {
			c.addToFilters(m, groupOf(o))
		}
		return true
	})
}

func (c *Counts) addToDrop(g group) {
	c.Orders += g.Orders
	if g.ShippedAt != 0 {
		c.Withdrawn.Shipped += g.Withdrawn
	} else {
		c.Withdrawn.NoCode += g.Withdrawn
	}
}

func (c *Counts) addToFilters(m *matcher, g group) {
	if m.inState(g, m.state) {
		c.Variants[0] += g.Orders
		c.Variants[g.VariantID] += g.Orders
	}
	if !m.inVariant(g) {
		return
	}
	c.States[""] += g.Orders
	for _, state := range StateFilters() {
		if m.inState(g, state) {
			c.States[state] += g.Orders
		}
	}
	c.Matching = c.States[m.state]
}

func (s *Service) nextStep(ctx context.Context, dropID id.ID) (int64, error) {
	step, err := store.New(s.db).NextStep(ctx, dropID)
	if err != nil {
		return 0, fmt.Errorf("read the drop's step: %w", err)
	}
	return step, nil
}

// Arrivals returns the orders that have come into a filter since a Counts.AsOf: new ones, and under a state also those
// that have changed, as one does whose buyer says that they have paid.
func (s *Service) Arrivals(ctx context.Context, v access.Viewer, dropID id.ID, f Filter, asOf int64) ([]id.ID, error) {
	m, err := s.newMatcher(ctx, v, dropID, f)
	if err != nil {
		return nil, err
	}
	ids, err := s.find(ctx, m, page.Top.ID, asOf, MaxArrivals)
	if err != nil || f.State != "" {
		return ids, err
	}
	steps, err := s.steps(ctx, ids)
	return slices.DeleteFunc(ids, func(order id.ID) bool { return steps[order].FirstStep < asOf }), err
}
