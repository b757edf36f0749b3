package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/audit"
	"plaza/internal/feature/drop/internal/store"
)

// checkCounts recounts every drop's stock from its orders, and looks for buyers with two.
func (s *Service) checkCounts(ctx context.Context) (found []audit.Mismatch, err error) {
	q := store.New(s.db)
	drops, err := q.Recount(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount the stock: %w", err)
	}
	for _, d := range drops {
		taken := d.ActualHeld + d.ActualSold
		for _, c := range []struct {
			name           string
			stored, actual int64
			count          func(*Stock) *int64
		}{
			{"held units of drop", d.Held, d.ActualHeld, func(s *Stock) *int64 { return &s.Held }},
			{"sold units of drop", d.Sold, d.ActualSold, func(s *Stock) *int64 { return &s.Sold }},
			{"free units of drop", d.Free, max(d.Total-taken, 0), func(s *Stock) *int64 { return &s.Free }},
			{"total units of oversold drop", d.Total, max(d.Total, taken), func(s *Stock) *int64 { return &s.Total }},
			{"waiting list of drop", d.Waiting, d.ActualWaiting, func(s *Stock) *int64 { return &s.Waiting }},
		} {
			if c.stored != c.actual {
				found = append(found, audit.Mismatch{Count: c.name, ID: d.ID, Stored: c.stored, Actual: c.actual,
					Repair: func(ctx context.Context) error {
						return s.transact(ctx, d.ID, func(l *locked) error {
							*c.count(&l.stock) += c.actual - c.stored
							return nil
						})
					}})
			}
		}
	}
	doubles, err := q.DoubleOrders(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for buyers with two orders: %w", err)
	}
	for _, d := range doubles {
		found = append(found, audit.Mismatch{
			Count: "live orders in drop " + d.DropID.String() + " of member", ID: d.BuyerID, Stored: 1,
			Actual: d.Orders,
			Repair: func(context.Context) error {
				return fmt.Errorf("the seller of drop %s must choose which order of member %s to cancel or refund",
					d.DropID, d.BuyerID)
			},
		})
	}
	return found, nil
}
