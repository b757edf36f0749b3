package drop

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

var errNoAccount = fault.New(fault.Conflict, "stripe_not_set_up",
	"This site has no Stripe account. Its operator must set PLAZA_STRIPE_KEY first.")

// Takings are one line of a seller's statement, before any fees.
type Takings struct {
	Sale   *Sale
	Orders int64       // that are paid
	Kept   money.Money // for those
	Owed   money.Money // received, and still to be sent back
	// Refunded was received and has been sent back.
	Refunded money.Money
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
		Load: func(ids []id.ID) ([]*Takings, error) {
			sales, err := s.sales.GetMany(ctx, ids)
			if err != nil {
				return nil, err
			}
			rows, err := store.New(s.db).Takings(ctx, ids)
			if err != nil {
				return nil, fmt.Errorf("read takings: %w", err)
			}
			lines := make([]*Takings, len(ids))
			for _, row := range rows {
				if i := slices.Index(ids, row.ID); sales[i] != nil {
					times := func(n int64) money.Money {
						return money.Money{Amount: n * sales[i].Price.Amount, Currency: sales[i].Price.Currency}
					}
					lines[i] = &Takings{
						Sale: sales[i], Orders: row.Sold, Kept: times(row.Sold), Owed: times(row.Owed),
						Refunded: times(row.Refunded),
					}
				}
			}
			return lines, nil
		},
	})
}

// HasStripe reports whether the site has a Stripe account.
func (s *Service) HasStripe() bool { return s.opts.Stripe != nil }

// MayUseStripe reports whether a seller's new drops can be paid through Stripe.
func (s *Service) MayUseStripe(ctx context.Context, seller id.ID) (bool, error) {
	if !s.HasStripe() {
		return false, nil
	}
	return store.New(s.db).MayUseStripe(ctx, seller)
}

// SetStripe decides that. The operator's account takes the money and bears the risk, so
// it is off for everyone at first.
func (s *Service) SetStripe(ctx context.Context, tx *db.Tx, seller id.ID, on bool) error {
	switch {
	case !on:
		return store.New(tx).ForbidStripe(ctx, seller)
	case !s.HasStripe():
		return errNoAccount
	}
	if err := store.New(tx).AllowStripe(ctx, seller); err != nil {
		return fmt.Errorf("allow Stripe for the seller: %w", err)
	}
	return nil
}
