package admin

import (
	"plaza/internal/feature/admin"
	"plaza/internal/server/web/ui"
)

func (a Area) staffLog(r *ui.Request) error {
	list, err := a.Moderation.Log(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return err
	}
	return a.Render(r, ui.Form{}, staffLogPage(r.View(), ui.Paged(r, list)))
}

func (a Area) activity(r *ui.Request) error {
	days, err := a.Admin.Activity(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	return a.Render(r, ui.Form{}, activityPage(r.View(), days))
}

// series is one of the things that the activity page counts.
type series struct {
	name  string
	count func(admin.Day) int64
}

func activitySeries() []series {
	return []series{
		{"members", func(d admin.Day) int64 { return d.Members }},
		{"posts", func(d admin.Day) int64 { return d.Posts }},
		{"comments", func(d admin.Day) int64 { return d.Comments }},
		{"orders", func(d admin.Day) int64 { return d.Orders }},
		{"reports", func(d admin.Day) int64 { return d.Reports }},
	}
}

func (s series) bars(v *ui.View, days []admin.Day) (bars []ui.Bar, total int64) {
	for _, d := range days {
		bars = append(bars, ui.Bar{Label: v.Date("clicks.day_layout", d.Date), Value: s.count(d)})
		total += s.count(d)
	}
	return bars, total
}
