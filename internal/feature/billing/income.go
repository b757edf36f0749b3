package billing

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/billing/internal/store"
)

// Income is what a seller has received in one currency, less refunds and disputes, before any fees. It can be negative.
type Income struct {
	Subscriptions, Orders money.Money
	Days                  []DayIncome // those on which money moved, the oldest first
}

// DayIncome is the part of an Income that fell on one day, in minor units.
type DayIncome struct {
	Date                  time.Time // its start, in UTC
	Subscriptions, Orders int64
}

// Net adds the two parts.
func (i Income) Net() money.Money {
	return money.Money{Amount: i.Subscriptions.Amount + i.Orders.Amount, Currency: i.Orders.Currency}
}

// Income returns the viewer's income since some time, for each currency in which money has moved.
func (s *Service) Income(ctx context.Context, v access.Viewer, since time.Time) ([]Income, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	q := store.New(s.db.Standby())
	rows, err := q.IncomeByDay(ctx, store.IncomeByDayParams{SellerID: v.ID, Since: since.UnixMilli()})
	if err != nil {
		return nil, fmt.Errorf("add up the ledger: %w", err)
	}
	var all []Income
	for _, row := range rows { // by currency, then by day
		if len(all) == 0 || all[len(all)-1].Orders.Currency != row.Currency {
			zero := money.Money{Currency: row.Currency}
			all = append(all, Income{Subscriptions: zero, Orders: zero})
		}
		all[len(all)-1].add(traffic.Date(row.Day), s.kinds[row.Kind].Recurring, row.Net)
	}
	return all, nil
}

func (i *Income) add(date time.Time, recurring bool, amount int64) {
	if len(i.Days) == 0 || !i.Days[len(i.Days)-1].Date.Equal(date) {
		i.Days = append(i.Days, DayIncome{Date: date})
	}
	day := &i.Days[len(i.Days)-1]
	if recurring {
		i.Subscriptions.Amount += amount
		day.Subscriptions += amount
	} else {
		i.Orders.Amount += amount
		day.Orders += amount
	}
}

// Totals say where all that was paid for one product is now, in minor units.
type Totals struct {
	Kept     int64
	Owed     int64 // still to be sent back
	Refunded int64
	Disputed int64 // withheld by open and lost disputes
}

// Totals returns those of each product that has been paid for. The caller decides who may see them.
func (s *Service) Totals(ctx context.Context, products []id.ID) (map[id.ID]Totals, error) {
	rows, err := store.New(s.db.Standby()).Totals(ctx, products)
	if err != nil {
		return nil, fmt.Errorf("add up payments: %w", err)
	}
	all := make(map[id.ID]Totals, len(rows))
	for _, row := range rows {
		all[row.ProductID] = Totals{Kept: row.Kept, Owed: row.Owed, Refunded: row.Refunded, Disputed: row.Disputed}
	}
	return all, nil
}
