package ui

import (
	"slices"
	"time"

	"github.com/a-h/templ"
)

const (
	byMonth   = "months"
	minMonths = 12
)

// Period is a day or a month of a Timeline, with a figure for each of its columns.
type Period struct {
	Start   time.Time
	Figures []int64
}

// Timeline is the visits to a link or a post. Its chart shows the first column, and its table all of them.
type Timeline struct {
	Address      string // of the page, which takes ?span=
	Span         string // a number of days, or "months"; any other means 30 days
	Columns      []string
	Months, Days []Period // the oldest first; a visit is in one or the other
	// The strings that count the first column: "3 clicks", and "3 clicks in this span".
	Unit, UnitInSpan string
}

// chart is a Timeline's span as a row of days or months without gaps.
type chart struct {
	span    string
	periods []Period
	bars    []Bar
	total   int64
}

// chart ends with today, or with this month.
func (t Timeline) chart(v *View) chart {
	c, today := chart{span: t.Span}, v.Now.UTC().Truncate(Day)
	add := func(start, end time.Time, layout string, sources ...[]Period) {
		sum := Period{Start: start, Figures: make([]int64, len(t.Columns))}
		for _, p := range slices.Concat(sources...) {
			if p.Start.Before(start) || !p.Start.Before(end) {
				continue
			}
			for i, n := range p.Figures {
				sum.Figures[i] += n
			}
		}
		c.periods, c.total = append(c.periods, sum), c.total+sum.Figures[0]
		c.bars = append(c.bars, Bar{Label: v.Date(layout, start), Value: sum.Figures[0]})
	}
	switch t.Span {
	case byMonth:
		first := monthOf(today).AddDate(0, 1-minMonths, 0)
		if all := slices.Concat(t.Months, t.Days); len(all) > 0 && all[0].Start.Before(first) {
			first = monthOf(all[0].Start)
		}
		for start := first; !start.After(today); start = start.AddDate(0, 1, 0) {
			add(start, start.AddDate(0, 1, 0), "clicks.month_layout", t.Months, t.Days)
		}
	case "7", "30", "90":
		days := map[string]int{"7": 7, "30": 30, "90": 90}[t.Span]
		for start := today.AddDate(0, 0, 1-days); !start.After(today); start = start.Add(Day) {
			add(start, start.Add(Day), "clicks.day_layout", t.Days)
		}
	default:
		t.Span = "30"
		return t.chart(v)
	}
	return c
}

func monthOf(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC) }

// percentOf writes n as a whole percentage of all.
func percentOf(n, all int64) string {
	if n*100 < all {
		return "<1%"
	}
	return Number((n*100+all/2)/max(all, 1)) + "%"
}

// ShareName translates the names that the statistics give themselves.
func ShareName(v *View, name string) templ.Component {
	if key := "click_source.named_" + name; v.Has(key) {
		name = v.T(key)
	}
	return templ.Raw(templ.EscapeString(name))
}
