package studio

import (
	"strings"
	"time"

	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/link"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/server/web/ui"
)

const (
	recentDays = 30 // today included
	rowsShown  = 5
)

// overview is what the studio's first page shows.
type overview struct {
	me      *social.Person
	since   time.Time
	days    []readership.Day
	read    []readership.Ranked
	list    newsletter.Summary
	payers  subscription.Summary
	incomes []billing.Income
	drops   []*drop.Drop
	links   []*link.Link
}

func (a Area) showOverview(r *ui.Request) (err error) {
	o := overview{since: r.Now().UTC().Truncate(ui.Day).AddDate(0, 0, 1-recentDays)}
	o.me, err = a.me(r)
	if err != nil {
		return err
	}
	o.days, err = a.Readership.DaysSince(r.Ctx, r.Viewer, o.since)
	if err != nil {
		return err
	}
	o.read, err = a.Readership.MostViewed(r.Ctx, r.Viewer, o.since, rowsShown)
	if err != nil {
		return err
	}
	o.list, err = a.Newsletters.Summary(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	o.payers, err = a.Subscriptions.Summary(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	o.incomes, err = a.Billing.Income(r.Ctx, r.Viewer, o.since)
	if err != nil {
		return err
	}
	drops, err := a.Drops.By(r.Ctx, r.Viewer, o.me, page.Request{Limit: rowsShown})
	if err != nil {
		return err
	}
	links, err := a.Links.List(r.Ctx, r.Viewer, link.Filter{}, page.Request{Limit: rowsShown})
	if err != nil {
		return err
	}
	o.drops, o.links = drops.Items, links.Items
	return r.Render(overviewPage(r.View(), o))
}

// bars has one for each recent day.
func (o overview) bars(v *ui.View, value func(day time.Time) int64) (bars []ui.Bar) {
	for i := range recentDays {
		day := o.since.AddDate(0, 0, i)
		bars = append(bars, ui.Bar{Label: v.Date("clicks.day_layout", day), Value: value(day)})
	}
	return bars
}

func (o overview) views() (total int64) {
	for _, day := range o.days {
		total += day.Views
	}
	return total
}

func (o overview) viewsOn(date time.Time) int64 {
	for _, day := range o.days {
		if day.Date.Equal(date) {
			return day.Views
		}
	}
	return 0
}

func (o overview) subscribersOn(date time.Time) (total int64) {
	for _, day := range o.list.Days {
		if !day.Date.After(date) {
			total = day.Total
		}
	}
	return total
}

func (o overview) net() (all []money.Money) {
	for _, income := range o.incomes {
		all = append(all, income.Net())
	}
	return all
}

// amounts writes each currency on a line of its own, since they cannot be added up.
func amounts(v *ui.View, all []money.Money) string {
	if len(all) == 0 {
		return v.Grouped(0)
	}
	lines := make([]string, len(all))
	for i, amount := range all {
		lines[i] = v.Money(amount)
	}
	return strings.Join(lines, "\n")
}
