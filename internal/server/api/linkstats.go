package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link"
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
	handle(a, forMembers("get-link-stats", "GET /links/{code}/stats", "Get a link's statistics"),
		oneOn[ByCode](a.Links.Stats, statsOf))
	for _, subject := range []string{"post", "drop"} {
		handle(a, forMembers("list-"+subject+"-shares", "GET /"+subject+"s/{id}/shares",
			"List whose links brought readers to my "+subject),
			func(ctx context.Context, v access.Viewer, in *ByID) (*reply[List[Sharer]], error) {
				sharers, err := a.Links.Sharers(ctx, v, in.id())
				return listOf(func(s link.Sharer) Sharer { return Sharer{a.user(s.Person), s.Clicks} })(
					page.List[link.Sharer]{Items: sharers}, err)
			})
	}
}

func statsOf(s *link.Stats) LinkStats {
	day := func(p link.Period) ClickPeriod {
		return ClickPeriod{p.Start.Format(time.DateOnly), ClickCounts(p.Counts)}
	}
	month := func(p link.Period) ClickPeriod { return ClickPeriod{p.Start.Format("2006-01"), ClickCounts(p.Counts)} }
	share := func(s traffic.Share) ClickShare { return ClickShare{s.Name, s.Count} }
	return LinkStats{
		ClickCounts: ClickCounts(s.Counts), Imported: s.Imported, ByDay: each(s.Days, day),
		ByMonth: each(s.Months, month), Referrers: each(s.Referrers, share), Devices: each(s.Devices, share),
		Browsers: each(s.Browsers, share), Countries: each(s.Countries, share),
	}
}
