package folder

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

var errEmpty = errors.New("it is empty")

// page is a file that has been read.
type page struct {
	*reader

	name     string
	site     *site              // or nil
	matter   frontmatter.Fields // its own
	defaults frontmatter.Fields
	post     source.Post
	original source.Original
	body     string // with its notes, and with a heading that became its title
}

func (r *reader) entry(f file) source.Entry {
	if f.skipped != "" || f.err != nil {
		return source.Entry{Skipped: f.skipped, Err: f.err}
	}
	p, err := r.readPage(f)
	if s := r.siteOf(f.name); errors.Is(err, errEmpty) && s != nil && s.isConfigured &&
		s.generator.Place(generator.Page{File: r.fileOf(s, f.name)}).IsPage {
		return source.Entry{Skipped: "it is an empty page"}
	}
	if err != nil {
		return source.Entry{Err: err}
	}
	if p.isPlaceholder() {
		return source.Entry{
			Skipped: "it is a page that the site's theme filled, and has no text of its own",
			Post:    source.Post{Title: p.post.Title},
		}
	}
	frontmatter.Hide(&p.post, p.whyTextIsUnsafe())
	return source.Entry{Post: p.post, Text: p.text, Open: p.open}
}

func (r *reader) readPage(f file) (*page, error) {
	in, err := r.inherit(f.name)
	if err != nil {
		return nil, err
	}
	content, err := r.read(f)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(content) == "" {
		return nil, errEmpty
	}
	p := &page{reader: r, name: f.name, site: r.siteOf(f.name), defaults: in.Defaults}
	in.Dates = frontmatter.Dates{Zone: r.options.Zone, Order: r.order}
	if p.site != nil {
		in.Dates.Zone = cmp.Or(r.options.Zone, p.site.Zone)
	}
	whole := filepath.ToSlash(filepath.Join(r.root, f.name))
	readPath(whole, &in.Origin)
	isHexo := strings.Contains(whole, "/source/_posts/") || strings.Contains(whole, "/source/_drafts/") ||
		p.site != nil && p.site.isConfigured && p.site.Dialect == shortcode.Hexo
	err = p.parse(content, in.Origin, isHexo)
	if err != nil {
		return nil, err
	}
	frontmatter.Hide(&p.post, p.whyPlaceIsUnclear(p.original.Text != content))
	p.post.Key = r.keyOf(f.name)
	p.place(in)
	return p, nil
}

// parse reads a page, and keeps from readers the text that was not meant for them. Its wordings are those by which
// earlier releases knew it: as it is shown, and with its comments and misplaced front matter read as text.
func (p *page) parse(content string, origin frontmatter.Origin, isHexo bool) error {
	matter, body, err := frontmatter.Split(content)
	if err != nil {
		return err
	}
	p.original = source.Original{Text: body, Line: 1 + strings.Count(content[:len(content)-len(body)], "\n")}
	verbatim, err := matter.Post(shortcode.TrimBlankLines(body), origin)
	if err != nil {
		return err
	}
	p.matter, p.post = matter, verbatim

	misplaced := false
	if body == content {
		var lifted string
		lifted, misplaced = liftFrontMatter(content)
		p.matter, body, err = frontmatter.Split(lifted)
		if err != nil {
			return err
		}
	}
	noted, draftReason := shortcode.CommentsToNotes(body, isHexo)
	p.body = noted
	if misplaced || noted != body {
		p.post, err = p.matter.Post(shortcode.TrimBlankLines(noted), origin)
		if err != nil {
			return err
		}
		p.post.Wordings = slices.Compact(append(p.post.Wordings, verbatim.Wordings...))
	}
	if misplaced {
		frontmatter.Hide(&p.post, "there is text above its front matter")
	}
	frontmatter.Hide(&p.post, draftReason)
	if shortcode.LocksText(noted) {
		frontmatter.Hide(&p.post, "a part of it has a password")
	}
	return nil
}

var (
	leadingComments = regexp.MustCompile(`^(?s:\s*<!--.*?-->)+\s*`)
	// lateFence matches the start of front matter further down, by a key that prose would not have there.
	lateFence = regexp.MustCompile(`(?m)^(?:-{3,}|\+\+\+)[ \t]*\n(?:.+\n){0,50}?` +
		`(?:title|date|draft|published|private|hidden|password|status)[ \t]*[:=]`)
)

// liftFrontMatter moves front matter that stands below a comment or other text to the top of its page.
func liftFrontMatter(page string) (lifted string, misplaced bool) {
	starts := []int{len(leadingComments.FindString(page))}
	if fences := lateFence.FindAllStringIndex(page, 100); fences != nil {
		inCode := shortcode.InCode(page)
		for _, at := range fences {
			if !inCode(at[0]) {
				starts = append(starts, at[0])
			}
		}
	}
	for _, start := range starts {
		above, rest := page[:start], page[start:]
		matter, body, err := frontmatter.Split(rest)
		if err != nil {
			return page, true
		}
		if len(matter) > 0 {
			return strings.TrimRight(strings.TrimSuffix(rest, body), "\n") + "\n" + above + "\n" + body, true
		}
	}
	return page, false
}

var (
	datedName   = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:[-_ ]+(.+))?$`)
	bundleIndex = regexp.MustCompile(`(?i)^index(\.[a-z]{2}(-[a-z]+)?)?$`) // perhaps with a language
)

// shortName returns a file's name without its extension. A Hugo bundle is named by its folder.
func shortName(file string) string {
	name := generator.Stem(path.Base(file))
	if bundleIndex.MatchString(name) {
		return path.Base(path.Dir(file))
	}
	return name
}

// readPath adds what a file's whole path says about its post.
func readPath(whole string, origin *frontmatter.Origin) {
	origin.Title = shortName(whole)
	if m := datedName.FindStringSubmatch(origin.Title); m != nil {
		date, err := time.ParseInLocation("2006-1-2", m[1], cmp.Or(origin.Dates.Zone, time.UTC))
		if err == nil {
			origin.Date, origin.Title = date, cmp.Or(strings.ReplaceAll(m[2], "-", " "), origin.Title)
		}
	}
	isDraft := strings.Contains(whole, "/_drafts/")
	if isDraft {
		origin.Excluded = "it is in _drafts"
	}
	if isDraft || strings.Contains(whole, "/_posts/") {
		origin.SpacedTags = !strings.Contains(whole, "/source/_") // Hexo has the same folders, under source
	} else {
		origin.SpacedTags = !origin.Date.IsZero() && !strings.Contains(whole, "/content/") // Hugo allows such names
	}
}

// place gives the post its old addresses. Outside a site, it has only those that it names.
func (p *page) place(in inherited) {
	s := p.site
	if s == nil {
		named := generator.OwnPaths(p.matter, "url", "permalink", "aliases", "alias", "redirect_from")
		hasToken := func(address string) bool { return strings.Contains(address, "/:") }
		p.post.Addresses = slices.DeleteFunc(named, hasToken)
		return
	}
	built := generator.Page{
		File: p.fileOf(s, p.name), Matter: p.matter.With(p.defaults), Title: p.post.Title,
		Zone: cmp.Or(s.Zone, p.options.Zone), Sections: map[string]frontmatter.Fields{},
	}
	built.Date = p.dateIn(built.Zone, in.Dates.Zone)
	for dir, index := range in.sections {
		built.Sections[p.fileOf(s, dir)] = index
	}
	place := s.generator.Place(built)
	p.post.Page, p.post.Language = place.IsPage, cmp.Or(p.post.Language, place.Language)
	for _, address := range place.Addresses {
		if len(p.post.Addresses) < maxAddresses && !slices.Contains(p.post.Addresses, asURL(s.Base+address)) {
			p.post.Addresses = append(p.post.Addresses, asURL(s.Base+address))
		}
	}
	for address, tag := range place.TagPages {
		if p.post.TagPages == nil {
			p.post.TagPages = map[string]string{}
		}
		p.post.TagPages[asURL(s.Base+address)] = tag
	}
}

// maxAddresses bounds the aliases of one post.
const maxAddresses = 1000

// asURL escapes what would end a path.
var asURL = strings.NewReplacer("#", "%23", "?", "%3F").Replace

// dateIn returns the date that the generator saw. The operator's zone does not change an old address, and neither
// does the day for which a post is scheduled.
func (p *page) dateIn(built, imported *time.Location) time.Time {
	date, err := frontmatter.Dates{Zone: built, Order: p.order}.Parse(p.matter.Word("date"))
	switch {
	case err == nil && p.site.Values.Get("frontmatter.date") == nil:
		return date
	case p.post.Date.IsZero() || built == nil || p.post.Date.Location() != imported:
		return p.post.Date
	}
	date = p.post.Date
	return time.Date(date.Year(), date.Month(), date.Day(), date.Hour(), date.Minute(), date.Second(), 0, built)
}

var (
	// listLayout matches the layouts with which themes show lists, a search box or an error.
	listLayout = regexp.MustCompile(`(?i)^(home|404|search|archives?|posts|tags?|categor(y|ies))([_-]?(page|index))?$`)
	listLoop   = regexp.MustCompile(`\{%[^%]*\b(site\.(posts|tags|categories)|paginator|in site)\b`)
	markup     = regexp.MustCompile(`(?s)<!--.*?-->|<script.*?</script>|<style.*?</style>|<[^<>]*>|\{[{%][^{}]*[%}]\}`)
)

// isPlaceholder reports whether a page is only there for its theme to fill.
func (p *page) isPlaceholder() bool {
	const fewBytes = 200
	body := p.post.Wordings[0].Body
	if !p.post.Page || len(p.matter.Pictures().Media) > 0 {
		return false
	}
	isList := listLayout.MatchString(p.matter.Word("layout")) || listLayout.MatchString(p.matter.Word("type")) ||
		listLoop.MatchString(body)
	isErrorPage := shortName(p.name) == "404"
	return body == "" || isErrorPage ||
		isList && len(strings.Join(strings.Fields(markup.ReplaceAllString(body, "")), "")) < fewBytes
}
