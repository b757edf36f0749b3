package frontmatter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/importer/source"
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
	// privateMarks hide a post with any value but false, since some are dates.
	privateMarks = []string{
		"is_draft", "is_private", "is_hidden", "is_unlisted", "is_secret", "unpublished", "deleted", "is_deleted",
		"deleted_at", "trashed", "is_trashed", "trashed_at", "in_trash",
	}
	// unsetMark matches what databases have in place of no date.
	unsetMark = regexp.MustCompile(`^(|(?i:null|none)|000[01]-0[01]-0[01].*)$`)
	// publicMarks hide a post unless they are true or a date.
	publicMarks = []string{"published", "publish", "public", "is_published", "is_public", "is_visible"}
	// pageParts are what themes let a page hide of itself, as in hide: [toc].
	pageParts = []string{
		"toc", "navigation", "nav", "footer", "header", "sidebar", "comments", "tags", "path", "feedback", "title",
		"date", "author", "breadcrumbs", "share",
	}
)

const reasonAhead = "its date has not come, and a post cannot be published with a future date"

// audience says who saw a post on its old site. What was hidden there must not come out by being moved.
func (f *reader) audience(post *source.Post, origin Origin) {
	Hide(post, f.marked())
	if origin.Record {
		Hide(post, f.unpublished("state"))
	}
	for _, option := range []string{"render", "list"} { // Hugo's build options
		value := strings.ToLower(Table(f.fields["build"]).Word(option))
		if slices.Contains([]string{"never", "false", "link"}, value) {
			Hide(post, fmt.Sprintf("its build option %s is %s", option, value))
		}
	}
	now := time.Now()
	expiry := f.date(append([]string{"expiryDate", "unpublishDate"}, origin.dateKeys("expiryDate")...)...)
	if !expiry.IsZero() && expiry.Before(now) {
		Hide(post, "it has expired")
	}

	keys := append([]string{"pubDate", "published"}, origin.dateKeys("publishDate")...)
	planned := f.looseDate("publishDate", "publish_at")
	if !origin.Hugo || f.publishDate().IsZero() { // to Hugo, a publishDate alone decides
		keys = append(keys, "date", "created_at", "created")
	} else if post.Date.After(now) {
		post.Date = f.publishDate()
	}
	due := now
	if planned.After(now) {
		due, post.Date, post.Scheduled = planned, planned, !post.Draft
	}
	isLater := func(key string) bool { return f.looseDate(key).After(due) }
	if post.Date.After(due) || slices.ContainsFunc(append(keys, "publish_at"), isLater) {
		Hide(post, reasonAhead)
	}
}

// Hide makes a post a draft, if there is a reason. The first reason stays.
func Hide(post *source.Post, reason string) {
	if reason != "" {
		post.Draft, post.Scheduled, post.Reason = true, false, cmp.Or(post.Reason, reason)
	}
}

// marked returns the first switch or status that hides the post, or "".
func (f *reader) marked() (reason string) {
	if f.text("password") != "" {
		reason = "it has a password"
	}
	switches := []string{"draft", "private", "hidden", "unlisted", "headless"}
	if _, isList := sequence(f.fields["hide"]); isList || slices.Contains(pageParts, f.fields.Word("hide")) {
		reason = cmp.Or(reason, f.unknown("hide", pageParts, "a part of the page"))
	} else {
		switches = append(switches, "hide")
	}
	for _, key := range switches {
		if f.flag(key) {
			reason = cmp.Or(reason, key+" is true")
		}
	}
	for _, key := range privateMarks {
		if value := f.fields.Word(key); !unsetMark.MatchString(value) && !f.fields.IsOff(key) {
			reason = cmp.Or(reason, fmt.Sprintf("%s is %.60s", key, value))
		}
	}
	for _, key := range publicMarks { // to Hugo, published is a date
		value := f.fields.Word(key)
		on, _ := ParseFlag(value)
		_, err := when.Parse(value, time.UTC, when.DayFirst)
		if value != "" && !on && (err != nil || value == "0") {
			reason = cmp.Or(reason, fmt.Sprintf("%s is %.60s", key, value))
		}
	}
	for _, key := range []string{"status", "post_status", "visibility"} {
		reason = cmp.Or(reason, f.unpublished(key))
	}
	if slices.Contains(hiddenStates, letters(f.fields.Word("state"))) {
		reason = cmp.Or(reason, fmt.Sprintf("state is %.60q", f.fields.Word("state")))
	}
	return reason
}

// markedInParams is marked for the table in which Hugo keeps a theme's keys.
func markedInParams(matter Fields) (reason string) {
	params := reader{fields: Table(matter["params"])}
	reason = params.marked()
	if reason == "" && params.err != nil {
		reason = params.err.Error()
	}
	if reason == "" {
		return ""
	}
	return "in params, " + reason
}

func (f *reader) unpublished(key string) (reason string) {
	return f.unknown(key, publicStates, "published")
}

// unknown returns a reason if a key has any value besides the known ones.
func (f *reader) unknown(key string, known []string, meaning string) (reason string) {
	for _, item := range Items(f.fields[Key(key)]) {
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
func (f *reader) publishDate() time.Time { return f.looseDate("publishDate", "pubDate", "published") }
