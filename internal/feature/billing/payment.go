package billing

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/payment"
)

// The ways in which money moves.
const (
	Manual = "manual" // between the two, outside the site
	Stripe = "stripe"
)

// The states of a refund that is due.
const (
	RefundOwed      = "owed"      // the seller must act, since Stripe cannot send it or has failed to
	RefundRequested = "requested" // Stripe is being asked
	RefundPending   = "pending"   // Stripe has accepted it, and the bank has not answered
)

// The states of a dispute.
const (
	DisputeOpen = payment.DisputeOpen
	DisputeWon  = payment.DisputeWon
	DisputeLost = payment.DisputeLost
)

// Payment is money that a seller has received. Its Price is what was paid.
type Payment struct {
	Sale

	ID     id.ID
	Number int64 // counts its purchase's payments from 1
	Method string
	PaidAt time.Time
	// These are in minor units. Refunded has gone back through Stripe, and Settled outside it.
	Refunded, Settled, Disputed int64
	Dispute                     string // empty if there has been none
	Refund                      string // empty unless one is due
	RefundFailure               string // why Stripe has not sent it
}

// Kept is what the seller has of it now.
func (p Payment) Kept() money.Money {
	return money.Money{Amount: p.Price.Amount - p.Refunded - p.Settled - p.Disputed, Currency: p.Price.Currency}
}

// back is how much the buyer has got back for good.
func (p Payment) back() int64 {
	if p.Dispute == DisputeLost {
		return p.Refunded + p.Settled + p.Disputed
	}
	return p.Refunded + p.Settled
}

// Returned reports whether the buyer has all of it back for good.
func (p Payment) Returned() bool { return p.back() > 0 && p.back() >= p.Price.Amount }

// Sending reports whether Stripe is returning it, so that its seller has nothing to do.
func (p Payment) Sending() bool {
	return p.Refund == RefundPending || p.Refund == RefundRequested && p.RefundFailure == ""
}

// Contested reports whether a dispute is open or lost.
func (p Payment) Contested() bool { return p.Dispute == DisputeOpen || p.Dispute == DisputeLost }

// Reversed reports whether all of it has gone back, or is due to.
func (p Payment) Reversed() bool { return p.Refund != "" || p.Returned() }

// Change is what has happened to a payment.
type Change struct {
	Payment

	Before Payment // zero for a new one
	// From and Until are the period that a new payment has bought, if Stripe renewed by itself.
	From, Until time.Time
	// AfterStop says that Stripe charged it after Stop was called.
	AfterStop bool
}

// IsNew reports whether the payment has just been received.
func (c Change) IsNew() bool { return c.Before.ID == 0 }

// RefundFailed reports whether a refund has just failed, perhaps after it seemed to have worked.
func (c Change) RefundFailed() bool { return c.RefundFailure != "" && c.Before.RefundFailure == "" }

// Receive records a payment that was made outside the site.
func (s *Service) Receive(ctx context.Context, tx *db.Tx, sale Sale) (Payment, error) {
	return s.receive(ctx, tx, sale, Manual, "", "")
}

func (s *Service) receive(ctx context.Context, tx *db.Tx, sale Sale, method, intent, invoice string) (Payment, error) {
	row, err := store.New(tx).InsertPayment(ctx, store.InsertPaymentParams{
		ID: tx.NewID(), Kind: sale.Kind, PurchaseID: sale.Purchase, ProductID: sale.Product, SellerID: sale.Seller,
		BuyerID: sale.Buyer, Title: sale.Title, Amount: sale.Price.Amount, Currency: sale.Price.Currency,
		Method: method, PaidAt: tx.Now(), Intent: intent, Invoice: invoice,
	})
	if err != nil {
		return Payment{}, fmt.Errorf("insert a payment: %w", err)
	}
	if intent != "" { // the webhook of its refund or dispute may have come while it was unknown
		if err := s.schedule(ctx, tx, paymentTarget, row.ID, tx.Now()); err != nil {
			return Payment{}, err
		}
	}
	return paymentOf(row), post(ctx, tx, row, PaymentEntry, method, row.Amount)
}

// update stores a payment's new figures, and posts the differences to the ledger.
func update(ctx context.Context, tx *db.Tx, was, now store.Payment) (Change, error) {
	change := Change{Payment: paymentOf(now), Before: paymentOf(was)}
	if now == was {
		return change, nil
	}
	err := store.New(tx).UpdatePayment(ctx, store.UpdatePaymentParams{
		ID: now.ID, Refunded: now.Refunded, Settled: now.Settled, Disputed: now.Disputed, Dispute: now.Dispute,
		Refund: now.Refund, RefundFailure: now.RefundFailure, RefundTries: now.RefundTries,
		FailedRefunds: now.FailedRefunds,
	})
	if err != nil {
		return Change{}, fmt.Errorf("update a payment: %w", err)
	}
	return change, postDifferences(ctx, tx, was, now)
}

// PaymentsFor returns the payments of each purchase, the oldest first.
func PaymentsFor(ctx context.Context, q db.Querier, purchases ...id.ID) (map[id.ID][]Payment, error) {
	rows, err := store.New(q).PaymentsFor(ctx, purchases)
	if err != nil {
		return nil, fmt.Errorf("read payments: %w", err)
	}
	all := map[id.ID][]Payment{}
	for _, row := range rows {
		all[row.PurchaseID] = append(all[row.PurchaseID], paymentOf(row))
	}
	return all, nil
}

func readPayment(ctx context.Context, q db.Querier, paid id.ID) (store.Payment, error) {
	row, err := store.New(q).Payment(ctx, paid)
	if err != nil {
		return row, fmt.Errorf("read a payment: %w", err)
	}
	return row, nil
}

func paymentOf(p store.Payment) Payment {
	return Payment{
		Sale: Sale{
			Kind: p.Kind, Purchase: p.PurchaseID, Product: p.ProductID, Seller: p.SellerID, Buyer: p.BuyerID,
			Title: p.Title, Price: money.Money{Amount: p.Amount, Currency: p.Currency},
		},
		ID: p.ID, Number: p.Number, Method: p.Method, PaidAt: db.Time(p.PaidAt), Refunded: p.Refunded,
		Settled: p.Settled, Disputed: p.Disputed, Dispute: p.Dispute, Refund: p.Refund, RefundFailure: p.RefundFailure,
	}
}
