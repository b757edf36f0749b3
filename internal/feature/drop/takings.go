package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/social"
)

// Takings are one line of a seller's statement, before any fees.
type Takings struct {
	Sale   *Sale
	Sold   int64       // units that are paid
	Orders int64       // that they are in
	Kept   money.Money // for those
	Owed   money.Money // received, and still to be sent back
	// Refunded was received and has been sent back.
	Refunded money.Money
	Disputed money.Money // withheld by banks, in disputes that are open or lost
}

// Seller finds a member for their statement. Those who manage their drops find them also while they are banned.
func (s *Service) Seller(ctx context.Context, v access.Viewer, username string) (*social.Person, error) {
	seller, err := s.social.FindAnyone(ctx, v, username)
	if err != nil {
		return nil, err
	}
	if seller.Sight(v) == access.Hidden && !(access.Drop{Seller: seller.ID}).ManagedBy(v) {
		return nil, fault.ErrNotFound
	}
	return seller, nil
}

// Statement lists what each of a seller's drops has taken, for them and for admins.
func (s *Service) Statement(
	ctx context.Context, v access.Viewer, seller *social.Person, req page.Request,
) (page.List[*Takings], error) {
	if !(access.Drop{Seller: seller.ID}).ManagedBy(v) {
		return page.List[*Takings]{}, fault.ErrForbidden
	}
	return page.Fill(s.cursors, req, page.Source[Takings]{
		Scope: "takings " + seller.ID.String(), Start: page.Top, Keys: s.keysBySeller(ctx, seller.ID),
		Load: func(ids []id.ID) ([]*Takings, error) { return s.loadTakings(ctx, ids) },
	})
}

func (s *Service) loadTakings(ctx context.Context, ids []id.ID) ([]*Takings, error) {
	sales, err := s.sales.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	stocks, err := s.stocks.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	totals, err := s.billing.Totals(ctx, ids)
	if err != nil {
		return nil, err
	}
	counts, err := store.New(s.db.Standby()).CountPaid(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("count the paid orders: %w", err)
	}
	paid := make(map[id.ID]int64, len(counts))
	for _, row := range counts {
		paid[row.DropID] = row.Orders
	}
	lines := make([]*Takings, len(ids))
	for i, sale := range sales {
		if sale == nil || stocks[i] == nil {
			continue
		}
		amount := func(n int64) money.Money { return money.Money{Amount: n, Currency: sale.Price.Currency} }
		t := totals[sale.ID]
		lines[i] = &Takings{
			Sale: sale, Sold: stocks[i].Sold, Orders: paid[sale.ID], Kept: amount(t.Kept), Owed: amount(t.Owed),
			Refunded: amount(t.Refunded),
			Disputed: amount(t.Disputed),
		}
	}
	return lines, nil
}
