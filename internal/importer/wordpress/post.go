package wordpress

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/when"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

var (
	bulkKinds = map[string]string{
		"attachment": "attachment(s)", "nav_menu_item": "menu item(s)", "wp_navigation": "menu(s)",
		"wp_block": "reusable block(s)", "wp_template": "template(s)", "wp_template_part": "template(s)",
		"revision": "revision(s)",
	}
	// Plugins store settings, orders and what visitors sent through forms as "published" posts.
	pluginKind = regexp.MustCompile(`^(?:wp_|acf-|jp_|shop_|wpcf7_|flamingo_|nf_|edd_|frm_|oembed_|custom|` +
		`elementor_|et_|fl-|wpforms|memberpress|tablepress_|mc4wp|amp_|scheduled-|user_request$|feedback$|safecss$|` +
		`product_variation$)`)
	uncategorized = []string{
		"uncategorized", "uncategorised", "未分类", "未分類", "미분류", "sin categoría", "non classé", "sem categoria",
		"senza categoria", "nicht kategorisiert", "без рубрики", "geen categorie", "bez kategorii",
	}
)

// bulkName returns what items of this one's kind are called if they are no posts, and otherwise nothing.
func bulkName(it *item) string {
	switch {
	case bulkKinds[it.kind] != "":
		return bulkKinds[it.kind]
	case pluginKind.MatchString(it.kind):
		return "item(s) of the type " + it.kind[:min(len(it.kind), 20)]
	case it.status == "auto-draft":
		return "automatic draft(s)"
	}
	return ""
}

func (s *site) entry(it *item) source.Entry {
	post := source.Post{Title: htmlpost.PlainText(it.title)}
	if it.status == "trash" {
		post.Key = it.id
		return source.Entry{Post: post, Skipped: "it is in the trash"}
	}
	content := s.withReusableBlocks(it.content.Text)
	if len(content) > source.MaxEntryBytes {
		return source.Entry{Post: post, Err: source.ErrTooLarge}
	}
	post.Key = cmp.Or(it.id, it.link)
	post.Wordings = []source.Wording{{Title: it.title, Body: it.content.Text}}
	post.Slug = unescape(it.slug)
	post.Date = s.date(it.dateGMT, it.date)
	if post.Date.IsZero() {
		post.Date = s.date(it.published, "")
	}
	post.Updated = s.date(it.modifiedGMT, it.modified)
	post.Page, post.Pinned, post.CommentsClosed = it.kind == "page", it.sticky == "1", it.commentStatus == "closed"
	post.Addresses = s.addresses(it)
	s.addTerms(&post, it)

	var paywall int
	post.Audience, paywall = s.audience(it, content)
	post.Summary = summary(it.excerpt)
	if post.Visibility == access.Paid && repeats(post.Summary, content[max(paywall, 0):]) {
		post.Summary = ""
	}
	if paywall >= 0 {
		content = content[:paywall] + "<!--" + gateComment + "-->" + content[paywall:]
	}
	return source.Entry{Post: post, Text: func() (source.Text, error) { return s.text(it, content) }}
}

func unescape(slug string) string {
	plain, err := url.PathUnescape(slug)
	if err != nil {
		return slug
	}
	return strings.ToValidUTF8(plain, "") // WordPress cuts a long slug anywhere
}

// date reads the first of two dates that is set. A draft has only the local one.
func (s *site) date(utc, local string) time.Time {
	t, err := when.Parse(utc, time.UTC, "")
	if err != nil || t.Unix() <= 0 {
		t, err = when.Parse(local, s.zone, "")
	}
	if err != nil || t.Unix() <= 0 {
		return time.Time{}
	}
	return t
}

var excerptShortcode = regexp.MustCompile(`\[/[\w-]+\]|\[[\w-]+ +[\w-]+=[^\[\]]*\]`)

func summary(excerpt string) string {
	if found := findGate(excerpt); found.at >= 0 {
		excerpt = excerpt[:found.at]
	}
	return htmlpost.PlainText(excerptShortcode.ReplaceAllString(excerpt, ""))
}

// repeats reports whether a summary has some words in a row from a text, as one that a plugin cut from it does.
func repeats(summary, markup string) bool {
	const run = 40
	letters := []rune(strings.TrimRight(summary, " .…[]"))
	if len(letters) == 0 {
		return false
	}
	letters = letters[:min(len(letters), 1000)]
	text := htmlpost.PlainText(markup)
	for start := 0; ; start += run / 2 {
		end := min(start+run, len(letters))
		if strings.Contains(text, string(letters[max(0, end-run):end])) {
			return true
		}
		if end == len(letters) {
			return false
		}
	}
}

func (s *site) addTerms(post *source.Post, it *item) {
	post.TagPages = map[string]string{}
	seen := map[string]bool{}
	for _, t := range it.terms {
		name := htmlpost.PlainText(t.name)
		switch {
		case name == "", t.slug == "uncategorized", slices.Contains(uncategorized, strings.ToLower(name)):
			continue
		case strings.Contains(t.taxonomy, "series"):
			order, _ := strconv.Atoi(it.metaValue("_series_part")) // without one it goes by date
			post.Series = append(post.Series, source.Series{Title: name, Order: max(order, 0)})
			continue
		case !strings.Contains(t.taxonomy, "tag") && !strings.Contains(t.taxonomy, "cat"):
			continue // such as a post's format or language
		}
		if !seen[strings.ToLower(name)] {
			seen[strings.ToLower(name)] = true
			post.Tags = append(post.Tags, name)
		}
		for _, page := range s.termPages(t) {
			post.TagPages[page] = name
		}
	}
}
