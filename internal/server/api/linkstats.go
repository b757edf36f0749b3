package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/feature/link"
	"plaza/internal/server"
)

// ClickCounts are the clicks of some span of time.
type ClickCounts struct {
	Clicks   int64 `json:"clicks" doc:"By people only"`
	Bots     int64 `json:"bots"`
	Visitors int64 `json:"visitors" doc:"Distinct people on each day, summed over the days"`
}

// ClickPeriod is a day or a month that had clicks.
type ClickPeriod struct {
	Date string `json:"date" doc:"In UTC, such as 2025-01-31 or 2025-01"`
	ClickCounts
}

// ClickShare is people's clicks from one referrer, device, browser or country.
type ClickShare struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}

// LinkStats are all that is known of a link's clicks.
type LinkStats struct {
	ClickCounts

	Imported  int64         `json:"imported_clicks" doc:"In no other figure here"`
	ByDay     []ClickPeriod `json:"by_day" doc:"The last 92 days, the oldest first"`
	ByMonth   []ClickPeriod `json:"by_month" doc:"What is older"`
	Referrers []ClickShare  `json:"referrers"`
	Devices   []ClickShare  `json:"devices"`
	Browsers  []ClickShare  `json:"browsers"`
	Countries []ClickShare  `json:"countries"`
}

// Sharer is a member whose short links have brought readers.
type Sharer struct {
	User   User  `json:"user"`
	Clicks int64 `json:"clicks"`
}

func (a *API) linkStatsRoutes() {
	handle(a, operation{
		id: "get-link-stats", route: "GET /links/{code}/stats", who: server.Members, summary: "Get a link's statistics",
	}, func(ctx context.Context, v access.Viewer, in *ByCode) (*reply[LinkStats], error) {
		return oneOf(statsOf)(a.Links.Stats(ctx, v, in.Code))
	})
	for _, subject := range []string{"post", "drop"} {
		handle(a, operation{
			id: "list-" + subject + "-shares", route: "GET /" + subject + "s/{id}/shares", who: server.Members,
			summary: "List whose links brought readers to my " + subject,
		}, func(ctx context.Context, v access.Viewer, in *ByID) (*reply[List[Sharer]], error) {
			sharers, err := a.Links.Sharers(ctx, v, in.id())
			return listOf(func(s link.Sharer) Sharer { return Sharer{a.user(s.Person), s.Clicks} })(
				page.List[link.Sharer]{Items: sharers}, err)
		})
	}
}

func statsOf(s *link.Stats) LinkStats {
	return LinkStats{
		ClickCounts: ClickCounts(s.Counts), Imported: s.Imported, ByDay: periodsOf(s.Days, time.DateOnly),
		ByMonth: periodsOf(s.Months, "2006-01"), Referrers: sharesOf(s.Referrers), Devices: sharesOf(s.Devices),
		Browsers: sharesOf(s.Browsers), Countries: sharesOf(s.Countries),
	}
}

func periodsOf(periods []link.Period, layout string) []ClickPeriod {
	out := make([]ClickPeriod, len(periods))
	for i, p := range periods {
		out[i] = ClickPeriod{Date: p.Start.Format(layout), ClickCounts: ClickCounts(p.Counts)}
	}
	return out
}

func sharesOf(shares []link.Share) []ClickShare {
	out := make([]ClickShare, len(shares))
	for i, share := range shares {
		out[i] = ClickShare(share)
	}
	return out
}
