package subscription

import (
	"slices"
	"time"

	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription"
	"plaza/internal/server/web/ui"
)

// span is a stretch of time that the page adds up, in days or months of UTC.
type span struct {
	Name         string
	days, months int
}

var spans = []span{{Name: "30", days: 30}, {Name: "90", days: 90}, {Name: "year", months: 12}}

// starts returns the start of each of the span's days or months, the oldest first.
func (s span) starts(now time.Time) (all []time.Time) {
	year, month, day := now.UTC().Date()
	for back := range s.days {
		all = append(all, time.Date(year, month, day-back, 0, 0, 0, 0, time.UTC))
	}
	for back := range s.months {
		all = append(all, time.Date(year, month-time.Month(back), 1, 0, 0, 0, 0, time.UTC))
	}
	slices.Reverse(all)
	return all
}

// split adds an income's days up into the span's days or months.
func (s span) split(income billing.Income, now time.Time) []billing.DayIncome {
	var parts []billing.DayIncome
	days := income.Days
	for _, start := range s.starts(now) {
		part, end := billing.DayIncome{Date: start}, start.AddDate(0, min(s.months, 1), min(s.days, 1))
		for len(days) > 0 && days[0].Date.Before(end) {
			part.Subscriptions += days[0].Subscriptions
			part.Orders += days[0].Orders
			days = days[1:]
		}
		parts = append(parts, part)
	}
	return parts
}

func (s span) label(v *ui.View, start time.Time) string {
	if s.months > 0 {
		return v.Date("clicks.month_layout", start)
	}
	return v.Date("clicks.day_layout", start)
}

// bars are in whole units of the currency. The table below the chart has the exact figures.
func (s span) bars(v *ui.View, parts []billing.DayIncome, currency string) (bars []ui.Bar) {
	unit := minorUnits(currency)
	for _, part := range parts {
		net := part.Subscriptions + part.Orders
		bars = append(bars, ui.Bar{Label: s.label(v, part.Date), Value: (net + unit/2) / unit})
	}
	return bars
}

// minorUnits is how many make one whole unit of a currency.
func minorUnits(currency string) int64 {
	if money.Decimals(currency) == 0 {
		return 1
	}
	return 100
}

// incomeReport is all that the page shows.
type incomeReport struct {
	Span    span
	Summary subscription.Summary
	Incomes []billing.Income
	Due     page.List[*billing.Payment]
	Ledger  ui.List[*billing.Entry]
	PathOf  func(billing.Sale) string
}

func (a Area) income(r *ui.Request) (err error) {
	chosen := slices.IndexFunc(spans, func(s span) bool { return s.Name == r.Query("span") })
	v, report := r.View(), incomeReport{Span: spans[max(chosen, 0)], PathOf: a.Billing.Path}
	report.Summary, err = a.Subscriptions.Summary(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	report.Incomes, err = a.Billing.Income(r.Ctx, r.Viewer, report.Span.starts(v.Now)[0])
	if err != nil {
		return err
	}
	report.Due, err = a.Billing.RefundsDue(r.Ctx, r.Viewer, page.Request{Limit: page.MaxLimit})
	if err != nil {
		return err
	}
	ledger, err := a.Billing.Ledger(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return err
	}
	report.Ledger = ui.Paged(r, ledger)
	return r.Render(incomePage(v, report))
}
