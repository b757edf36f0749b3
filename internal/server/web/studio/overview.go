package studio

import (
	"time"

	"plaza/internal/core/page"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/link"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/ui"
)

const (
	recentDays = 30 // today included
	rowsShown  = 5
)

// overview is what the studio's first page shows.
type overview struct {
	me    *social.Person
	since time.Time
	days  []readership.Day
	read  []readership.Ranked
	drops []*drop.Drop
	links []*link.Link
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

// viewBars has a bar for each recent day, and their sum.
func (o overview) viewBars(v *ui.View) (bars []ui.Bar, total int64) {
	for i := range recentDays {
		bars = append(bars, ui.Bar{Label: v.Date("clicks.day_layout", o.since.AddDate(0, 0, i))})
	}
	for _, day := range o.days {
		if i := int(day.Date.Sub(o.since) / ui.Day); i < recentDays {
			bars[i].Value = day.Views
			total += day.Views
		}
	}
	return bars, total
}
