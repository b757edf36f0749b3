package postfile

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

var (
	// hiddenStates are the values of status, state or visibility that keep a post from some readers. Others, such as
	// "evergreen", are an author's labels.
	hiddenStates = []string{
		"draft", "autodraft", "pending", "review", "inreview", "future", "scheduled", "unpublished", "skip", "sent",
		"private", "hidden", "unlisted", "secret", "protected", "password", "members", "paid", "tiers", "followers",
		"trash", "trashed", "deleted", "archived", "expired",
	}
	// earliestZone is where a date without a zone comes first.
	earliestZone = time.FixedZone("", 14*60*60)
)

// hidden reports whether the post's old site would not show it to everyone. It must not come out by being moved.
func (f *fieldReader) hidden() bool {
	hidden := f.text("password") != ""
	for _, key := range []string{"draft", "private", "hidden", "hide", "unlisted", "headless"} {
		hidden = f.flag(key) || hidden
	}
	for _, key := range []string{"published", "publish", "public"} { // to Hugo, published is a date
		on, isSwitch := parseFlag(f.loose(key))
		hidden = hidden || isSwitch && !on
	}
	for _, key := range []string{"status", "post_status", "state", "visibility"} {
		hidden = hidden || slices.Contains(hiddenStates, plainKey(f.loose(key)))
	}
	for _, option := range []string{"render", "list"} { // Hugo's build options
		value, _ := scalar(member(f.fields["build"], option))
		hidden = hidden || slices.Contains([]string{"never", "false", "link"}, strings.ToLower(value))
	}
	now := time.Now()
	expiry := f.date("expiryDate", "unpublishDate")
	return hidden || !expiry.IsZero() && expiry.Before(now) || f.isAhead(now)
}

// isAhead reports whether the post's time has not come, whatever zone its date is in.
func (f *fieldReader) isAhead(now time.Time) bool {
	options := Options{Zone: earliestZone, DateOrder: f.options.DateOrder}
	if cmp.Or(f.options.Zone, time.UTC) != time.UTC { // the operator has named it
		options.Zone = f.options.Zone
	}
	keys := []string{"date", "publishDate", "pubDate", "published", "created_at"}
	return slices.ContainsFunc(keys, func(key string) bool {
		date, err := parseDate(f.loose(key), options)
		return err == nil && date.After(now)
	})
}

// loose is text for a key that sites also use for lists and tables, which are passed over.
func (f *fieldReader) loose(key string) string {
	value, _ := scalar(f.fields[plainKey(key)])
	return strings.TrimSpace(value)
}
