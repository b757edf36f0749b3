package jekyll

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
)

var (
	styles = map[string]string{
		"date":     "/:categories/:year/:month/:day/:title:output_ext",
		"pretty":   "/:categories/:year/:month/:day/:title/",
		"ordinal":  "/:categories/:year/:y_day/:title:output_ext",
		"weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
		"none":     "/:categories/:title:output_ext",
	}
	dateLayouts = map[string]string{
		"year": "2006", "short_year": "06", "month": "01", "i_month": "1", "short_month": "Jan",
		"long_month": "January", "day": "02", "i_day": "2", "y_day": "002", "short_day": "Mon", "long_day": "Monday",
		"hour": "15", "minute": "04", "second": "05",
	}
	placeholder = regexp.MustCompile(`:([a-z_]+)`)
	// notInSlug and notInTitle match what Jekyll's two ways to make a slug turn into a hyphen.
	notInSlug  = regexp.MustCompile(`[^\pM\pL\p{Nd}]+`)
	notInTitle = regexp.MustCompile(`[^\pM\pL\p{Nd}._~!$&'()+,;=@]+`)
	// zoneless matches a time that YAML reads as UTC, unless it has quotes.
	zoneless = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[T ]+\d\d?:\d\d:\d\d$`)
)

func slugify(name string) string {
	return strings.ToLower(strings.Trim(notInSlug.ReplaceAllString(name, "-"), "-"))
}

// document is a file, and where it lies in its collection.
type document struct {
	generator.Page

	collection string // such as "posts", or empty for a page
	above      string // the folders above the collection's
	below      string // its path within that, without the extension
}

func (s *Site) documentOf(page generator.Page, inSource string) document {
	if within, found := generator.CutFolder(inSource, s.config.Word("collections_dir")); found {
		inSource = within
	}
	name := "/" + generator.Stem(inSource)
	for _, collection := range []string{"posts", "drafts"} {
		if above, below, found := strings.Cut(name, "/_"+collection+"/"); found {
			return document{page, collection, above, below}
		}
	}
	first, below, _ := strings.Cut(name[1:], "/")
	if collection, found := strings.CutPrefix(first, "_"); found && s.config.Is("collections."+collection+".output") {
		return document{page, collection, "", below}
	}
	return document{Page: page, below: name[1:]}
}

// Place says where Jekyll showed a page.
func (s *Site) Place(page generator.Page) generator.Place {
	inSource, found := generator.CutFolder(page.File, s.source)
	if !found {
		return generator.Place{}
	}
	d := s.documentOf(page, inSource)
	isPost := d.collection == "posts" || d.collection == "drafts"
	place := generator.Place{TagPages: map[string]string{}}
	place.IsPage = generator.CallsItselfPage(page.Matter) && !isPost || page.Matter.Word("layout") == "page" ||
		!isPost && (page.Date.IsZero() || d.collection == "" && page.Matter.Word("layout") != "post")
	if d.collection != "drafts" {
		for _, date := range d.dates() {
			place.Addresses = append(place.Addresses, d.expand(s.permalink(d), date))
		}
	}
	place.Addresses = append(place.Addresses, generator.OwnPaths(page.Matter, "redirect_from", "alias")...)

	tags := slices.Concat(page.Matter.Names("tags", true), page.Matter.Names("tag", false))
	for kind, names := range map[string][]string{"tag": tags, "category": d.ownCategories()} {
		for _, name := range names {
			if permalink := s.archives[kind]; permalink != "" {
				place.TagPages[generator.Address(strings.ReplaceAll(permalink, ":name", slugify(name)))] = name
			}
		}
	}
	return place
}

func (s *Site) permalink(d document) string {
	style := cmp.Or(s.config.Word("permalink"), "date")
	style = cmp.Or(styles[style], style)
	own := cmp.Or(d.Matter.Word("permalink"), s.config.Word("collections."+d.collection+".permalink"))
	suffix := ".html"
	if strings.HasSuffix(style, "/") {
		suffix = "/"
	}
	switch {
	case own != "":
		return cmp.Or(styles[own], own)
	case d.collection == "posts":
		return style
	case d.collection == "" && path.Base(d.below) == "index":
		return "/:path/"
	case d.collection == "":
		return "/:path/:basename" + suffix
	}
	return "/:collection/:path" + suffix
}

// dates returns the times that a post may have had in its address. Jekyll moves each to the site's zone, or else to
// that of the machine that built the site, which is the author's or UTC.
func (d document) dates() []time.Time {
	if d.Zone == nil {
		return []time.Time{d.Date, d.Date.UTC()}
	}
	dates := []time.Time{d.Date.In(d.Zone)}
	if typed := d.Matter.Word("date"); zoneless.MatchString(typed) {
		inUTC, err := frontmatter.Dates{}.Parse(typed)
		if err == nil {
			dates = slices.Insert(dates, 0, inUTC.In(d.Zone))
		}
	}
	return dates
}

func (d document) ownCategories() []string {
	return slices.Concat(d.Matter.Names("categories", true), d.Matter.Names("category", false))
}

func (d document) categories(spell func(string) string) string {
	var names []string
	for _, name := range slices.Concat(strings.Split(d.above, "/"), d.ownCategories()) {
		if !slices.Contains(names, spell(name)) {
			names = append(names, spell(name))
		}
	}
	return path.Join(names...)
}

// expand fills in a permalink's placeholders.
func (d document) expand(permalink string, date time.Time) string {
	name := path.Base(d.below)
	slug := name
	if dated := postName.FindStringSubmatch(name); dated != nil {
		slug = dated[1]
	}
	slug = cmp.Or(d.Matter.Word("slug"), slug)
	year, week := date.ISOWeek()
	values := map[string]string{
		"title": strings.Trim(notInTitle.ReplaceAllString(slug, "-"), "-"), "slug": slugify(slug),
		"name": slugify(name), "basename": name, "path": d.below, "collection": d.collection, "output_ext": ".html",
		"categories": d.categories(strings.ToLower), "slugified_categories": d.categories(slugify),
		"w_year": strconv.Itoa(year), "week": fmt.Sprintf("%02d", week),
		"w_day": strconv.Itoa(cmp.Or(int(date.Weekday()), 7)),
	}
	if d.collection == "" {
		values["path"] = path.Dir(d.below)
	}
	for key, layout := range dateLayouts {
		values[key] = date.Format(layout)
	}
	return generator.Address(placeholder.ReplaceAllStringFunc(permalink, func(typed string) string {
		key := strings.TrimSuffix(typed[1:], "_") // as in :year_:month
		if value, known := values[key]; known {
			return value + typed[1+len(key):]
		}
		return typed
	}))
}
