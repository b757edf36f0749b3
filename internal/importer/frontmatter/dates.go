package frontmatter

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"plaza/internal/core/when"
)

var (
	createdKeys = []string{"date", "publishDate", "pubDate", "created_at", "created", "publish_at"}
	updatedKeys = []string{
		"lastmod", "updated", "last_modified_at", "modified", "updated_at", "last_updated", "updatedDate",
		"date_modified", "modified_date",
	}
)

// Dates reads the dates of one import.
type Dates struct {
	Zone  *time.Location    // of dates that name none; nil means UTC
	Order func() when.Order // is asked about a date such as 03.02.2024; it may be nil
}

// Parse reads one date.
func (d Dates) Parse(s string) (time.Time, error) {
	zone := cmp.Or(d.Zone, time.UTC)
	date, err := when.Parse(s, zone, "")
	if errors.Is(err, when.ErrAmbiguous) && d.Order != nil {
		date, err = when.Parse(s, zone, d.Order())
	}
	if errors.Is(err, when.ErrAmbiguous) {
		err = fmt.Errorf("%w; pass --date-order %s or --date-order %s", err, when.DayFirst, when.MonthFirst)
	}
	return date, err
}

// OrderOf returns a Dates.Order: the one that was named, or else the one that a date such as 25.01.2024 shows, if no
// other contradicts it. The posts are read once, and only if a date needs it.
func OrderOf(named when.Order, posts iter.Seq[Fields]) func() when.Order {
	return sync.OnceValue(func() when.Order {
		if named != "" {
			return named
		}
		var found when.Order
		for post := range posts {
			for _, keys := range [][]string{createdKeys, updatedKeys} {
				for _, key := range keys {
					shown := orderShownBy(post.Word(key))
					if shown != "" && found != "" && shown != found {
						return ""
					}
					found = cmp.Or(found, shown)
				}
			}
		}
		return found
	})
}

func orderShownBy(date string) when.Order {
	if date == "" {
		return ""
	}
	_, notDayFirst := when.Parse(date, time.UTC, when.DayFirst)
	_, notMonthFirst := when.Parse(date, time.UTC, when.MonthFirst)
	switch {
	case notDayFirst == nil && notMonthFirst != nil:
		return when.DayFirst
	case notDayFirst != nil && notMonthFirst == nil:
		return when.MonthFirst
	}
	return ""
}
