package view

import (
	"strconv"
	"time"

	"plaza/internal/feature/link"
)

const (
	byMonth     = "months"
	leastMonths = 12
)

// chart is a link's clicks in a row of days or months, without gaps.
type chart struct {
	span    string // a number of days, or byMonth
	periods []link.Period
	top     int64 // of the scale
	total   int64
}

// chartOf ends with the day or the month of now. A span that is not offered means 30 days.
func chartOf(stats *link.Stats, span string, now time.Time) chart {
	c, today := chart{span: span}, now.UTC().Truncate(day)
	switch span {
	case byMonth:
		first := monthOf(today).AddDate(0, 1-leastMonths, 0)
		if len(stats.Months) > 0 && stats.Months[0].Start.Before(first) {
			first = monthOf(stats.Months[0].Start)
		}
		for start := first; !start.After(today); start = start.AddDate(0, 1, 0) {
			c.add(start, start.AddDate(0, 1, 0), stats.Months, stats.Days)
		}
	case "7", "30", "90":
		days := map[string]int{"7": 7, "30": 30, "90": 90}[span]
		for start := today.AddDate(0, 0, 1-days); !start.After(today); start = start.Add(day) {
			c.add(start, start.Add(day), stats.Days)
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
	c.periods, c.total, c.top = append(c.periods, sum), c.total+sum.Clicks, max(c.top, roundUp(sum.Clicks))
}

// roundUp returns a round number, no less than n, whose half is round too.
func roundUp(n int64) int64 {
	for unit := int64(1); ; unit *= 10 {
		for _, times := range []int64{2, 4, 6, 8, 10} {
			if times*unit >= n {
				return times * unit
			}
		}
	}
}

// across is how far along the chart a number of periods reach.
func (c *chart) across(periods float64) string { return percent(periods / float64(len(c.periods))) }

// height keeps a single click in sight beside thousands.
func (c *chart) height(clicks int64) float64 { return max(float64(clicks)/float64(c.top), 0.01) }

func (c *chart) label(f *Frame, period int) string {
	if c.span == byMonth {
		return c.periods[period].Start.Format(f.T("clicks.month_layout"))
	}
	return c.periods[period].Start.Format(f.T("clicks.day_layout"))
}

func percent(part float64) string { return strconv.FormatFloat(100*part, 'f', 2, 64) + "%" }

// portion writes n as a whole percentage of all.
func portion(n, all int64) string {
	if n*100 < all {
		return "<1%"
	}
	return number((n*100+all/2)/max(all, 1)) + "%"
}
