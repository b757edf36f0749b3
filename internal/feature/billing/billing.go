// Package billing owns money: checkouts at Stripe, payments, refunds and disputes, and the ledger of them all. It knows
// nothing of what is sold. A feature that sells registers a Kind, and is told when its money changes.
//
// A purchase is an order or a subscription, and its product a drop or a tier. Methods that take a transaction expect
// the purchase to be locked in it. Stripe is never called in one: they leave a check, which Reconcile takes.
package billing

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/payment"
)

// Kind is one kind of purchase.
type Kind struct {
	Name string // is stored, and shown by the API
	// Recurring says that its payments count as recurring income.
	Recurring bool
	// Path is a purchase's page.
	Path func(purchase id.ID) string
	// Lock keeps others from changing a purchase until the transaction ends.
	Lock func(ctx context.Context, tx *db.Tx, purchase id.ID) error
	// These two run in the transaction of the change, under the lock. They are not called for what the feature itself
	// asks for in a transaction of its own.
	OnCheckout func(ctx context.Context, tx *db.Tx, purchase id.ID, state string) error
	OnPayment  func(ctx context.Context, tx *db.Tx, change Change) error
}

// Sale says who pays whom for what.
type Sale struct {
	Kind              string
	Purchase, Product id.ID
	Seller, Buyer     id.ID
	Title             string
	Price             money.Money
}

// Options are what the service needs beyond other features.
type Options struct {
	Stripe  *payment.Stripe // nil if the site has no account
	BaseURL string          // where buyers return to
	Log     *slog.Logger
}

// Service is the billing feature.
type Service struct {
	opts     Options
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	accounts *account.Service
	notify   *notify.Service

	kinds       map[string]Kind
	reconciling sync.Mutex
	wake        chan struct{} // a check is due
}

// New returns a service without kinds.
func New(d feature.Deps, notifications *notify.Service, accounts *account.Service, opts Options) *Service {
	s := &Service{
		opts: opts, db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, accounts: accounts,
		notify: notifications, kinds: map[string]Kind{}, wake: make(chan struct{}, 1),
	}
	s.registerAlerts()
	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("payments.json", q.ExportPayments), "payments")
	d.Takeout.Register(takeout.Rows("ledger.json", q.ExportLedger), "ledger")
	d.Takeout.Omit("it is an admin's decision", "stripe_sellers")
	d.Takeout.Omit("they only lead to payments, or point at them", "checkouts", "billing_alerts")
	d.Erasure.Register("billing.erase", eraseMember, "stripe_sellers", "billing_alerts")
	// These are the other party's records too. Stripe may also have to be told to stop, or to send money back.
	for _, column := range []string{"seller_id", "buyer_id"} {
		d.Erasure.Retained("checkouts", column, "TRUE")
		d.Erasure.Retained("payments", column, "TRUE")
	}
	d.Erasure.Retained("ledger", "seller_id", "TRUE")
	d.Checks.Register(audit.Count("ledger balance of payment", q.WrongBalances, s.correctLedger))
	return s
}

// Register adds a kind of purchase.
func (s *Service) Register(kind Kind) { s.kinds[kind.Name] = kind }

// Path returns the page of a sale's purchase.
func (s *Service) Path(sale Sale) string { return s.kinds[sale.Kind].Path(sale.Purchase) }

// locked runs fn in a transaction that has a purchase's lock.
func (s *Service) locked(ctx context.Context, kind string, purchase id.ID, fn func(*db.Tx) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.kinds[kind].Lock(ctx, tx, purchase); err != nil {
			return fmt.Errorf("lock %s %s: %w", kind, purchase, err)
		}
		return fn(tx)
	})
}

func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	if err := store.New(tx).EraseAlerts(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's alerts: %w", err)
	}
	return 0, store.New(tx).ForbidStripe(ctx, member)
}
