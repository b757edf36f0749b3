package frontmatter

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
	"plaza/internal/importer/source"
)

// Origin is what a post's file and the site around it say of it.
type Origin struct {
	Dates Dates
	Title string    // for a post with neither a title nor a heading
	Date  time.Time // from the file's name

	Record     bool // it is a JSON record, which has fewer keys
	Hugo       bool
	SpacedTags bool // a string of tags is split at spaces

	Defaults   Fields   // for the keys that its front matter lacks
	Excluded   string   // why its site does not build it at all
	LockedTags []string // folded; a post with one of them asks for a password
	DateKeys   Fields   // Hugo's frontmatter table, which names more keys for dates
}

// dateKeys returns the keys that a site names for a kind of date, without sources such as ":git".
func (o Origin) dateKeys(kind string) []string {
	return slices.DeleteFunc(Words(o.DateKeys.Get(kind)), func(key string) bool { return key[0] == ':' })
}

// With returns the fields, with defaults for the keys that they lack.
func (f Fields) With(defaults Fields) Fields {
	all := make(Fields, len(f)+len(defaults))
	maps.Copy(all, defaults)
	maps.Copy(all, f)
	return all
}

// Post returns the post that has these fields and a body. Its one wording has the body without a heading that became
// the title. Posts are recognised by that wording, so it must stay the same from one release to the next.
func (f Fields) Post(body string, origin Origin) (source.Post, error) {
	r := reader{fields: f, dates: origin.Dates}
	title := r.text("title")
	post := source.Post{Audience: source.Audience{Visibility: access.Public}}
	if origin.Record {
		post.Summary, post.Tags, post.Date = r.text("summary"), distinct(r.list("tags", false)), r.date("created_at")
	} else {
		r.readPage(&post, origin)
	}
	post.Summary = plainSummary(post.Summary)
	post.Updated = r.looseDate(append(origin.dateKeys("lastmod"), updatedKeys...)...)
	f.readExtras(&post)

	r.fields = f.With(origin.Defaults)
	Hide(&post, origin.Excluded)
	r.audience(&post, origin)
	Hide(&post, markedInParams(f))
	for _, tag := range post.Tags {
		if slices.Contains(origin.LockedTags, text.Fold(tag)) {
			Hide(&post, fmt.Sprintf("its tag %q has a password", tag))
		}
	}
	if r.err != nil {
		return source.Post{}, r.err
	}

	post.Title = decodeEntities(title)
	if title == "" {
		title, body = findTitle(body, origin.Title)
		post.Title = title
	}
	post.Wordings = []source.Wording{{Title: title, Body: body}}
	return post, checkCharacters(post, body)
}

func (f *reader) readPage(post *source.Post, origin Origin) {
	post.Summary = cmp.Or(f.text("summary", "description", "excerpt"), f.fields.Word("subtitle"))
	post.Tags = distinct(
		f.list("tags", origin.SpacedTags), f.list("tag", false),
		f.list("categories", origin.SpacedTags), f.list("category", false),
		f.list("taxonomies.tags", false), f.list("taxonomies.categories", false)) // Zola's

	post.Date = f.looseDate(origin.dateKeys("date")...)
	if post.Date.IsZero() {
		post.Date = f.date(createdKeys...)
	}
	// To Jekyll and Hexo, published is a switch. To Hugo it is a date.
	_, isSwitch := ParseFlag(f.text("published"))
	if !isSwitch && post.Date.IsZero() {
		post.Date = f.date("published")
	}
	if post.Date.IsZero() {
		post.Date = origin.Date
	}
}

// readExtras reads the fields that a post can do without. Themes use these keys for other things too, so a value of
// another shape is passed over.
func (f Fields) readExtras(post *source.Post) {
	post.Slug = f.Word("slug")
	post.Language = f.Word("language", "lang")
	order, _ := strconv.Atoi(f.Word("series_order", "series_weight")) // 0 for what is no number
	for _, title := range distinct(Words(f["series"]), Words(f.Get("taxonomies.series")), Words(f["collections"])) {
		post.Series = append(post.Series, source.Series{Title: decodeEntities(title), Order: max(order, 0)})
	}
	rank, _ := strconv.Atoi(f.Word("sticky", "top"))
	post.Pinned = rank > 0 || slices.ContainsFunc([]string{"pin", "pinned", "sticky", "top"}, f.Is)
	post.CommentsClosed = slices.ContainsFunc([]string{"comments", "comment", "comment.enable"}, f.IsOff)
}

// findTitle takes a body's first heading, or else a last resort, or else the body's first words.
func findTitle(body, lastResort string) (title, rest string) {
	const length = 40
	heading, rest := markdown.FirstHeading(body)
	if text.IsBlank(rest) {
		rest = body
	}
	title = cmp.Or(heading, lastResort)
	if title == "" {
		title = text.Excerpt(prose(rest), length)
	}
	return title, rest
}

var markup = regexp.MustCompile("\\]\\(|</\\w+>|<br\\b|\\*\\*|`")

// plainSummary takes out the Markdown and HTML that generators allow in a summary.
func plainSummary(summary string) string {
	if markup.MatchString(summary) {
		return strings.Join(strings.Fields(prose(summary)), " ")
	}
	return decodeEntities(summary)
}

func prose(body string) string {
	doc, err := markdown.New(markdown.Options{}).Parse("body", body)
	if err != nil {
		return body // the post service says why
	}
	return doc.Text()
}

// checkCharacters refuses those that came in through an escape sequence or a file name.
func checkCharacters(post source.Post, body string) error {
	for _, field := range [][2]string{
		{"title", post.Title}, {"summary", post.Summary}, {"body", body},
		{"list of tags", strings.Join(post.Tags, " ")},
	} {
		err := text.Check(field[0], field[1], len(field[1]))
		if err != nil {
			return err
		}
	}
	return nil
}
