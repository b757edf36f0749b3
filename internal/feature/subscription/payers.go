package subscription

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/subscription/internal/store"
)

// Filters lists what Payers can be narrowed to: those who say that they have paid, or a state.
func Filters() []string { return []string{Claimed, Active, PastDue, Pending, Ended} }

// Payers lists the subscriptions to the viewer's tiers, the newest first. only may be empty.
func (s *Service) Payers(
	ctx context.Context, v access.Viewer, only string, req page.Request,
) (page.List[*Subscription], error) {
	if only != "" && !slices.Contains(Filters(), only) {
		return page.List[*Subscription]{}, fault.ErrChoice.On("state").With("choices", strings.Join(Filters(), ", "))
	}
	return s.list(ctx, v, req, only+" payers of ", func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db.Standby()).OfCreator(ctx, store.OfCreatorParams{
			CreatorID: v.ID, Filter: only, Now: s.db.Now().UnixMilli(), Before: after.ID, N: int64(n),
		}))
	})
}

// Summary is how a creator's tiers are doing.
type Summary struct {
	Payers   int64 // members who have a tier now, also as a gift
	Awaiting int64 // payments that wait for the creator to confirm them
	// Monthly is what the paid subscriptions that have not been stopped bring in a month, in each currency.
	Monthly []money.Money
}

// Summary returns the viewer's.
func (s *Service) Summary(ctx context.Context, v access.Viewer) (Summary, error) {
	if err := v.Require(); err != nil {
		return Summary{}, err
	}
	q, now := store.New(s.db.Standby()), s.db.Now()
	counts, err := q.CountPayers(ctx, store.CountPayersParams{CreatorID: v.ID, Now: now.UnixMilli()})
	if err != nil {
		return Summary{}, fmt.Errorf("count payers: %w", err)
	}
	yearly, err := q.YearlyIncome(ctx, store.YearlyIncomeParams{CreatorID: v.ID, Since: now.Add(-Grace).UnixMilli()})
	if err != nil {
		return Summary{}, fmt.Errorf("add up recurring income: %w", err)
	}
	summary := Summary{Payers: counts.Payers, Awaiting: counts.Awaiting}
	for _, row := range yearly {
		summary.Monthly = append(summary.Monthly, money.Money{Amount: (row.Amount + 6) / 12, Currency: row.Currency})
	}
	return summary, nil
}

// ExportPayers returns a function that writes all subscriptions to the viewer's tiers as CSV.
func (s *Service) ExportPayers(ctx context.Context, v access.Viewer) (func(io.Writer) error, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	header := []string{
		"subscription", "created_at", "state", "username", "name", "tier", "amount",
		"currency", "period", "paid_until", "free", "stopped", "claim", "note",
	}
	list := func(req page.Request) (page.List[*Subscription], error) { return s.Payers(ctx, v, "", req) }
	return func(w io.Writer) error { return sheet.WriteList(w, header, list, (*Subscription).cells) }, nil
}

// cells starts the id with a #, which keeps a spreadsheet from rounding it to 15 digits.
func (sub *Subscription) cells() []string {
	paidUntil := ""
	if !sub.PaidUntil.IsZero() {
		paidUntil = sub.PaidUntil.Format(time.RFC3339)
	}
	return []string{
		"#" + sub.ID.String(), sub.CreatedAt.Format(time.RFC3339), sub.State, sub.Member.Username,
		sub.Member.DisplayName, sub.Tier.Name, sub.Tier.Price.Decimal(), sub.Tier.Price.Currency,
		string(sub.Tier.Period), paidUntil, strconv.FormatBool(sub.Free), sub.Stopped, sub.Claim, sub.Note,
	}
}
