package billing

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
)

// The types of an entry in the ledger.
const (
	PaymentEntry      = "payment"
	RefundEntry       = "refund"
	RefundFailedEntry = "refund_failed" // the money of a refund has come back
	DisputeEntry      = "dispute"
	DisputeWonEntry   = "dispute_won"
	CorrectionEntry   = "correction" // by `plaza check`
)

// Entry is one movement of a seller's money.
type Entry struct {
	ID           id.ID
	Type, Method string
	Amount       money.Money // negative if it left the seller
	At           time.Time
	Payment      Payment // as it is now
	Buyer        *account.Member
}

func post(ctx context.Context, tx *db.Tx, p store.Payment, entryType, method string, amount int64) error {
	err := store.New(tx).InsertEntry(ctx, store.InsertEntryParams{
		ID: tx.NewID(), PaymentID: p.ID, SellerID: p.SellerID, Type: entryType, Method: method, Amount: amount,
		At: tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("write to the ledger: %w", err)
	}
	return nil
}

func postDifferences(ctx context.Context, tx *db.Tx, was, now store.Payment) error {
	for _, d := range []struct {
		amount          int64
		out, in, method string
	}{
		{was.Disputed - now.Disputed, DisputeEntry, DisputeWonEntry, Stripe},
		{was.Refunded - now.Refunded, RefundEntry, RefundFailedEntry, Stripe},
		{was.Settled - now.Settled, RefundEntry, RefundFailedEntry, Manual},
	} {
		if d.amount == 0 {
			continue
		}
		entryType := d.out
		if d.amount > 0 {
			entryType = d.in
		}
		if err := post(ctx, tx, now, entryType, d.method, d.amount); err != nil {
			return err
		}
	}
	return nil
}

// correctLedger adds an entry, since none is ever changed.
func (s *Service) correctLedger(ctx context.Context, paid id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		p, err := readPayment(ctx, tx, paid)
		if err != nil {
			return err
		}
		return post(ctx, tx, p, CorrectionEntry, p.Method, by)
	})
}

// Ledger lists the movements of the viewer's money as a seller, the newest first.
func (s *Service) Ledger(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Entry], error) {
	if err := v.Require(); err != nil {
		return page.List[*Entry]{}, err
	}
	return page.Fill(s.cursors, req, page.Source[Entry]{
		Scope: "ledger of " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).EntriesOf(ctx, store.EntriesOfParams{
				SellerID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			}))
		},
		Load: func(ids []id.ID) ([]*Entry, error) { return s.loadEntries(ctx, ids) },
	})
}

func (s *Service) loadEntries(ctx context.Context, ids []id.ID) ([]*Entry, error) {
	rows, err := store.New(s.db).Entries(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	payments, err := s.loadPayments(ctx, id.Map(rows, func(row store.Ledger) id.ID { return row.PaymentID }))
	if err != nil {
		return nil, err
	}
	buyers, err := s.accounts.Everyone(ctx, id.Map(payments, func(p *Payment) id.ID { return p.Buyer }))
	if err != nil {
		return nil, err
	}
	entries := make([]*Entry, len(ids))
	for i, row := range rows {
		entries[slices.Index(ids, row.ID)] = &Entry{
			ID: row.ID, Type: row.Type, Method: row.Method, At: db.Time(row.At), Payment: *payments[i],
			Buyer:  buyers[i],
			Amount: money.Money{Amount: row.Amount, Currency: payments[i].Price.Currency},
		}
	}
	return entries, nil
}

// loadPayments returns one payment per id. Ids may repeat.
func (s *Service) loadPayments(ctx context.Context, ids []id.ID) ([]*Payment, error) {
	rows, err := store.New(s.db).Payments(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read payments: %w", err)
	}
	byID := make(map[id.ID]*Payment, len(rows))
	for _, row := range rows {
		byID[row.ID] = new(paymentOf(row))
	}
	payments := make([]*Payment, len(ids))
	for i, paid := range ids {
		payments[i] = byID[paid]
	}
	return payments, nil
}

// RefundsDue lists the payments that the viewer, as their seller, has yet to get back to their buyers.
func (s *Service) RefundsDue(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Payment], error) {
	if err := v.Require(); err != nil {
		return page.List[*Payment]{}, err
	}
	return page.Fill(s.cursors, req, page.Source[Payment]{
		Scope: "refunds due of " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).RefundsDue(ctx, store.RefundsDueParams{
				SellerID: v.ID, Before: after.ID, N: int64(n),
			}))
		},
		Load: func(ids []id.ID) ([]*Payment, error) { return s.loadPayments(ctx, ids) },
	})
}

// ExportLedger returns a function that writes the viewer's whole ledger as CSV.
func (s *Service) ExportLedger(ctx context.Context, v access.Viewer) (func(io.Writer) error, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	header := []string{
		"at", "type", "received", "returned", "currency", "method", "kind", "title", "username", "purchase", "payment",
	}
	list := func(req page.Request) (page.List[*Entry], error) { return s.Ledger(ctx, v, req) }
	return func(w io.Writer) error { return sheet.WriteList(w, header, list, (*Entry).cells) }, nil
}

// cells has two columns for the amount, because a cell that starts with a minus is escaped like a formula. The # keeps
// a spreadsheet from rounding an id to 15 digits.
func (e *Entry) cells() []string {
	received, returned := e.Amount.Decimal(), ""
	if e.Amount.Amount < 0 {
		received, returned = "", money.Money{Amount: -e.Amount.Amount, Currency: e.Amount.Currency}.Decimal()
	}
	return []string{
		e.At.Format(time.RFC3339), e.Type, received, returned, e.Amount.Currency, e.Method, e.Payment.Kind,
		e.Payment.Title, e.Buyer.Username, "#" + e.Payment.Purchase.String(), "#" + e.Payment.ID.String(),
	}
}
