package search

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
)

var errTime = fault.New(fault.Invalid, "invalid_search_time",
	"Give a day like 2026-03-01, or a time like 2026-03-01T08:00:00Z.")

// Query asks for the posts with some text. The other fields narrow it, unless they are empty.
type Query struct {
	Text               string
	Tag, Section, Kind string
	Author             string // a username
	// After and Before are days in UTC, or times in RFC 3339. After is included, and Before is not.
	After, Before string
}

// Filtered reports whether anything narrows the query.
func (q Query) Filtered() bool { return q != Query{Text: q.Text} }

// filter is a Query's filters, checked.
type filter struct {
	post.Filter

	author        id.ID
	after, before int64 // in Unix milliseconds
}

// nobody is the author for a name that no member has.
const nobody id.ID = -1

func (s *Service) checkFilter(ctx context.Context, v access.Viewer, q Query) (f filter, err error) {
	f.Filter = post.Filter{Tag: q.Tag, Section: q.Section, Kind: q.Kind}
	err = s.posts.CheckFilter(ctx, f.Filter)
	if err != nil {
		return f, err
	}
	f.after, err = parseTime("after", q.After, 0)
	if err != nil {
		return f, err
	}
	f.before, err = parseTime("before", q.Before, endOfTime)
	if err != nil {
		return f, err
	}
	err = text.Check("author", q.Author, MaxText)
	name := strings.TrimPrefix(strings.TrimSpace(q.Author), "@")
	if name == "" || err != nil {
		return f, err
	}
	author, err := s.social.Find(ctx, v, name)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		f.author = nobody
	case err != nil:
		return f, fmt.Errorf("find the author: %w", err)
	default:
		f.author = author.ID
	}
	return f, nil
}

func parseTime(field, s string, otherwise int64) (int64, error) {
	if s == "" {
		return otherwise, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		t, err := time.Parse(layout, s)
		if err == nil {
			return min(max(t.UnixMilli(), 0), endOfTime), nil
		}
	}
	return 0, errTime.On(field)
}

// impossible reports whether no post can pass.
func (f filter) impossible() bool { return f.author == nobody || f.after >= f.before }

// matches checks what post.Filter does not.
func (f filter) matches(c *post.Card) bool {
	at := c.PublishedAt.UnixMilli()
	return (f.author == 0 || c.Author == f.author) && f.after <= at && at < f.before
}

// labels returns the filter as the index applies it.
func (f filter) labels(now time.Time) (groups [][]string) {
	if f.author != 0 {
		groups = append(groups, []string{authorLabel(f.author)})
	}
	if f.Tag != "" {
		groups = append(groups, []string{tagLabel(f.Tag)})
	}
	if f.Section != "" {
		groups = append(groups, []string{sectionLabel(f.Section)})
	}
	if f.Kind != "" {
		groups = append(groups, []string{kindLabel(f.Kind)})
	}
	if f.after > 0 || f.before < endOfTime {
		groups = append(groups, periodsBetween(f.after, f.before, now.UnixMilli()))
	}
	return groups
}

// A post is labelled with its hour, its 8 hours, its 64 hours, and so on. Any
// range of hours is then a few dozen labels at most.
const (
	hour         = int64(time.Hour / time.Millisecond)
	periodBits   = 3
	periodLevels = 7
	endOfTime    = hour << (periodBits * periodLevels) // in the year 2209
)

func periodLabel(level int, hours int64) string {
	return fmt.Sprintf("%s%d_%d", facet, level, hours>>(periodBits*level))
}

// periodsOf returns the labels of a moment.
func periodsOf(at int64) (labels []string) {
	for level := range periodLevels {
		labels = append(labels, periodLabel(level, at/hour))
	}
	return labels
}

// periodsBetween returns the fewest labels that cover a range, widened to whole hours.
// It leaves out those that begin over a day from now, which no post has.
func periodsBetween(after, before, now int64) (labels []string) {
	length := func(level int) int64 { return 1 << (periodBits * level) }
	for at, end := after/hour, (before+hour-1)/hour; at < end && (labels == nil || at < now/hour+24); {
		level := periodLevels - 1
		for at%length(level) != 0 || at+length(level) > end {
			level--
		}
		labels = append(labels, periodLabel(level, at))
		at += length(level)
	}
	return labels
}
