package postfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"plaza/internal/core/text"
	"plaza/internal/core/when"
)

var (
	// publicStates are the values of status or visibility that are known to mean published.
	publicStates = []string{"publish", "published", "public", "live", "visible", "已发布", "公开"}
	// hiddenStates are the values of state that hide a page. In front matter, that key may also name a place.
	hiddenStates = []string{
		"draft", "autodraft", "pending", "review", "inreview", "future", "scheduled", "unpublished", "skip", "sent",
		"private", "hidden", "unlisted", "secret", "protected", "password", "members", "paid", "tiers", "followers",
		"trash", "trashed", "deleted", "archived", "expired", "wip", "草稿", "私密",
	}
	// pageParts are what themes let a page hide of itself, as in hide: [toc].
	pageParts = []string{
		"toc", "navigation", "nav", "footer", "header", "sidebar", "comments", "tags", "path", "feedback", "title",
		"date", "author", "breadcrumbs", "share",
	}
	// earliestZone is where a date without a zone comes first.
	earliestZone = time.FixedZone("", 14*60*60)
)

const reasonAhead = "its date has not come, and a post cannot be published with a future date"

// hidden returns why the post's old site would not show it to everyone, or "". It must not come out by being moved.
func (f *fieldReader) hidden(site inherited) (reason string) {
	reason = f.marked()
	for _, option := range []string{"render", "list"} { // Hugo's build options
		value := strings.ToLower(word(member(f.fields["build"], option)))
		if slices.Contains([]string{"never", "false", "link"}, value) {
			reason = cmp.Or(reason, fmt.Sprintf("its build option %s is %s", option, value))
		}
	}
	now := time.Now()
	expiry := f.date(append([]string{"expiryDate", "unpublishDate"}, words(site.dateKeys["expirydate"])...)...)
	if !expiry.IsZero() && expiry.Before(now) {
		reason = cmp.Or(reason, "it has expired")
	}
	keys := append([]string{"publishDate", "pubDate", "published"}, words(site.dateKeys["publishdate"])...)
	if site.generator != hugo || f.publishDate().IsZero() { // to Hugo, a publishDate alone decides
		keys = append(keys, "date", "created_at", "created")
	}
	if f.isAhead(now, keys) {
		reason = cmp.Or(reason, reasonAhead)
	}
	return reason
}

// marked returns the first switch or status that hides the post, or "".
func (f *fieldReader) marked() (reason string) {
	if f.text("password") != "" {
		reason = "it has a password"
	}
	switches := []string{"draft", "private", "hidden", "unlisted", "headless"}
	if _, isList := sequence(f.fields["hide"]); isList || slices.Contains(pageParts, f.loose("hide")) {
		reason = cmp.Or(reason, f.unknown("hide", pageParts, "a part of the page"))
	} else {
		switches = append(switches, "hide")
	}
	for _, key := range switches {
		if f.flag(key) {
			reason = cmp.Or(reason, key+" is true")
		}
	}
	for _, key := range []string{"published", "publish", "public"} { // to Hugo, published is a date
		value := f.loose(key)
		on, _ := parseFlag(value)
		_, err := when.Parse(value, time.UTC, when.DayFirst)
		if value != "" && !on && (err != nil || value == "0") {
			reason = cmp.Or(reason, fmt.Sprintf("%s is %.60s", key, value))
		}
	}
	for _, key := range []string{"status", "post_status", "visibility"} {
		reason = cmp.Or(reason, f.unpublished(key))
	}
	if slices.Contains(hiddenStates, letters(f.loose("state"))) {
		reason = cmp.Or(reason, fmt.Sprintf("state is %.60q", f.loose("state")))
	}
	return reason
}

// markedInParams is marked for the table in which Hugo keeps a theme's keys.
func markedInParams(matter fields) (reason string) {
	params := fieldReader{fields: table(matter["params"])}
	reason = params.marked()
	if reason == "" && params.err != nil {
		reason = params.err.Error()
	}
	if reason == "" {
		return ""
	}
	return "in params, " + reason
}

func (f *fieldReader) unpublished(key string) (reason string) {
	return f.unknown(key, publicStates, "published")
}

// unknown returns a reason if a key has any value besides the known ones.
func (f *fieldReader) unknown(key string, known []string, meaning string) (reason string) {
	for _, item := range items(f.fields[plainKey(key)]) {
		value, isScalar := scalar(item)
		if !isScalar || value != "" && !slices.Contains(known, text.Fold(strings.TrimSpace(value))) {
			return fmt.Sprintf("%s %.60q is not known to mean %s", key, value, meaning)
		}
	}
	return ""
}

// letters folds a word, and drops the punctuation in and around it.
func letters(s string) string {
	return strings.Join(strings.FieldsFunc(text.Fold(s), func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

// publishDate returns the date from which Hugo shows the post, if it has one besides its date.
func (f *fieldReader) publishDate() time.Time {
	for _, key := range []string{"publishDate", "pubDate", "published"} {
		date, err := parseDate(f.loose(key), f.options)
		if err == nil {
			return date
		}
	}
	return time.Time{}
}

// isAhead reports whether the post's time has not come, whatever zone its date is in.
func (f *fieldReader) isAhead(now time.Time, keys []string) bool {
	options := Options{Zone: earliestZone, DateOrder: f.options.DateOrder}
	if cmp.Or(f.options.Zone, time.UTC) != time.UTC { // the operator has named it
		options.Zone = f.options.Zone
	}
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
