// Package traffic is what counting clicks on links and views of posts have in common: the day of a visit, where it
// came from, and the buffer in which it waits to be saved.
package traffic

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The names of shares that have none of their own.
const (
	Direct = "direct" // no referrer
	Other  = "other"
)

const (
	secondsPerDay = 24 * 60 * 60
	maxHost       = 253
)

// Day counts days from 1970, in UTC.
func Day(t time.Time) int64 { return t.Unix() / secondsPerDay }

// Date is the start of a Day.
func Date(day int64) time.Time { return time.Unix(day*secondsPerDay, 0).UTC() }

// Month is the first Day of a day's month.
func Month(day int64) int64 { return day - int64(Date(day).Day()-1) }

// Host copies the host out of a referrer, so that the rest of it need not be kept.
func Host(referrer string) string {
	_, host, _ := strings.Cut(referrer, "://")
	if end := strings.IndexAny(host, "/?#:"); end >= 0 {
		host = host[:end]
	}
	if len(host) > maxHost {
		return ""
	}
	return strings.Clone(host)
}

// Source is the name that visits from a Host are counted under.
func Source(host string) string {
	host = strings.TrimPrefix(strings.ToLower(host), "www.")
	if host == "" || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return Direct
	}
	return host
}

// Share is the visits from one referrer, device, browser or country.
type Share struct {
	Name  string
	Count int64
}

// Rank orders counts from large to small.
func Rank(counts map[string]int64) []Share {
	shares := make([]Share, 0, len(counts))
	for name, n := range counts {
		shares = append(shares, Share{name, n})
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return shares
}

// MaxNames of one kind are kept for a period. The rest count as Other.
const MaxNames = 100

// Trim moves the smallest counts into Other, until there are about MaxNames.
func Trim(counts map[string]int64) {
	if len(counts) <= MaxNames {
		return
	}
	for _, small := range Rank(counts)[MaxNames-1:] {
		if small.Name != Other {
			counts[Other] += small.Count
			delete(counts, small.Name)
		}
	}
}
