package link

import (
	"time"

	"plaza/internal/feature/link"
	"plaza/internal/server/web/ui"
)

const (
	byMonth   = "months"
	minMonths = 12
)

// chart is a link's clicks in a row of days or months, without gaps.
type chart struct {
	span    string // a number of days, or byMonth
	periods []link.Period
	total   int64
}

// chartOf ends with the day or the month of now. A span that is not offered means 30 days.
func chartOf(stats *link.Stats, span string, now time.Time) chart {
	c, today := chart{span: span}, now.UTC().Truncate(ui.Day)
	switch span {
	case byMonth:
		first := monthOf(today).AddDate(0, 1-minMonths, 0)
		if len(stats.Months) > 0 && stats.Months[0].Start.Before(first) {
			first = monthOf(stats.Months[0].Start)
		}
		for start := first; !start.After(today); start = start.AddDate(0, 1, 0) {
			c.add(start, start.AddDate(0, 1, 0), stats.Months, stats.Days)
		}
	case "7", "30", "90":
		days := map[string]int{"7": 7, "30": 30, "90": 90}[span]
		for start := today.AddDate(0, 0, 1-days); !start.After(today); start = start.Add(ui.Day) {
			c.add(start, start.Add(ui.Day), stats.Days)
		}
	default:
		return chartOf(stats, "30", now)
	}
	return c
}

func monthOf(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC) }

func (c *chart) add(start, end time.Time, sources ...[]link.Period) {
	sum := link.Period{Start: start}
	for _, periods := range sources {
		for _, p := range periods {
			if !p.Start.Before(start) && p.Start.Before(end) {
				sum.Clicks, sum.Visitors, sum.Bots = sum.Clicks+p.Clicks, sum.Visitors+p.Visitors, sum.Bots+p.Bots
			}
		}
	}
	c.periods, c.total = append(c.periods, sum), c.total+sum.Clicks
}

func (c *chart) bars(v *ui.View) (bars []ui.Bar) {
	layout := "clicks.day_layout"
	if c.span == byMonth {
		layout = "clicks.month_layout"
	}
	for _, p := range c.periods {
		bars = append(bars, ui.Bar{Label: v.Date(layout, p.Start), Value: p.Clicks})
	}
	return bars
}

// percentOf writes n as a whole percentage of all.
func percentOf(n, all int64) string {
	if n*100 < all {
		return "<1%"
	}
	return ui.Number((n*100+all/2)/max(all, 1)) + "%"
}
