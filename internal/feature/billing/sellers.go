package billing

import (
	"context"
	"fmt"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/payment"
)

var (
	errNoAccount = fault.New(fault.Conflict, "stripe_not_set_up",
		"This site has no Stripe account. Its operator must set PLAZA_STRIPE_KEY first.")
	errNoStripe = fault.New(fault.Invalid, "stripe_not_enabled",
		"An admin must enable Stripe for you before you can use it.").On("payment")
	errTooCheap = fault.New(fault.Invalid, "price_too_low",
		"Stripe cannot charge less than {min}. Raise the price, or be paid directly.").On("price")
)

// HasStripe reports whether the site has a Stripe account.
func (s *Service) HasStripe() bool { return s.opts.Stripe != nil }

// MayUseStripe reports whether a seller may offer something that is paid through Stripe.
func (s *Service) MayUseStripe(ctx context.Context, seller id.ID) (bool, error) {
	if !s.HasStripe() {
		return false, nil
	}
	return StripeAllowed(ctx, s.db, seller)
}

// StripeAllowed reports what the admins have decided about a seller, whether or not this process has the site's key.
func StripeAllowed(ctx context.Context, q db.Querier, seller id.ID) (bool, error) {
	allowed, err := store.New(q).MayUseStripe(ctx, seller)
	if err != nil {
		return false, fmt.Errorf("read whether a seller may use Stripe: %w", err)
	}
	return allowed, nil
}

// CheckStripe returns a fault unless a seller may ask this price through Stripe.
func (s *Service) CheckStripe(ctx context.Context, seller id.ID, price money.Money) error {
	if enabled, err := s.MayUseStripe(ctx, seller); !enabled {
		return errNoStripe.Unless(err)
	}
	return CheckMinimum(price)
}

// CheckMinimum refuses a price that is too low for Stripe.
func CheckMinimum(price money.Money) error {
	if least := payment.Minimum(price.Currency); price.Amount < least.Amount {
		return errTooCheap.With("min", least)
	}
	return nil
}

// SetStripe decides whether a seller may use Stripe. The operator's account takes the money and bears the risk, so
// it is off for everyone at first.
func (s *Service) SetStripe(ctx context.Context, tx *db.Tx, seller id.ID, on bool) error {
	if on && !s.HasStripe() {
		return errNoAccount
	}
	if on {
		return store.New(tx).AllowStripe(ctx, seller)
	}
	if err := store.New(tx).ForbidStripe(ctx, seller); err != nil {
		return fmt.Errorf("disable Stripe for the seller: %w", err)
	}
	return s.outbox.Emit(ctx, tx, event.StripeDisabled{Seller: seller})
}
