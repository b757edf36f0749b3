package hugo

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
)

// page is a page with what Hugo works out from its path.
type page struct {
	generator.Page

	site    *Site
	config  generator.Config
	name    string // such as "/posts/trip"
	section string // such as "posts", or empty
	slug    string
	isOld   bool // its address is spelled as by earlier versions of Hugo, which differ over punctuation
}

var datedName = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:[-_ T]\d\d-\d\d-\d\d)?[-_ ]*(.*)$`)

// Place says where Hugo showed a page.
func (s *Site) Place(file generator.Page) generator.Place {
	if m, _ := s.mountOf(file.File); m.source == "" {
		return generator.Place{}
	}
	name, language := s.logical(file.File)
	p := page{Page: file, site: s, config: s.configFor(language), name: name}
	p.section, _, _ = strings.Cut(strings.TrimPrefix(path.Dir(name), "/"), "/")
	p.slug = cmp.Or(p.Matter.Word("slug"), p.slugInName())

	prefix := s.prefix(language)
	place := generator.Place{TagPages: map[string]string{}, IsPage: p.isPage()}
	if p.Matter.Word("date", "publishDate", "pubDate", "published") == "" && p.config.Get("frontmatter.date") == nil {
		p.Date = time.Time{} // Hugo does not look at the file's name unasked
	}
	for _, p.isOld = range []bool{false, true} {
		place.Addresses = append(place.Addresses, p.address(prefix))
		p.addTagPages(place.TagPages, prefix)
	}
	for _, alias := range frontmatter.Words(p.Matter["aliases"]) {
		switch {
		case strings.Contains(alias, "://"):
		case path.IsAbs(alias): // newer versions put it below the language's folder
			place.Addresses = append(place.Addresses, alias, generator.Address(prefix, alias))
		default:
			folder := path.Dir(strings.TrimSuffix(place.Addresses[0], "/"))
			place.Addresses = append(place.Addresses, generator.Address(folder, alias))
		}
	}
	if len(s.languages) > 1 {
		place.Language = s.languages[language].name
	}
	return place
}

// slugInName returns what follows the date in a file's name, if the site takes the page's date from there.
func (p page) slugInName() string {
	named := datedName.FindStringSubmatch(path.Base(p.name))
	for _, key := range frontmatter.Words(p.config.Get("frontmatter.date")) {
		if key == ":filename" && named != nil {
			return named[1]
		}
		if p.Matter.Word(strings.Replace(key, ":default", "date", 1)) != "" {
			break
		}
	}
	return ""
}

func (p page) isPage() bool {
	kind := cmp.Or(p.Matter.Word("type"), p.section)
	switch {
	case generator.CallsItselfPage(p.Matter), kind == "page", kind == "pages":
		return true
	case p.site.holdsPosts(kind):
		return false
	case p.section == "" && (slices.ContainsFunc(p.site.sections, p.site.holdsPosts) || p.name == "/about"):
		return true
	}
	return p.Date.IsZero() && len(p.site.config) > 0 && len(p.site.sections) > 0
}

func (s *Site) holdsPosts(section string) bool {
	usual := []string{"post", "posts", "blog", "blogs", "article", "articles", "news", "notes", "writing"}
	main := slices.Concat(
		frontmatter.Words(s.config.Get("mainSections")), frontmatter.Words(s.config.Get("params.mainSections")))
	return slices.Contains(usual, strings.ToLower(section)) || slices.Contains(main, section)
}

// address also takes path, which is Zola's word for url.
func (p page) address(prefix string) string {
	if own := p.Matter.Word("url", "path"); own != "" && !strings.Contains(own, "://") {
		own = p.expand(own)
		if path.Ext(own) == "" {
			own += "/"
		}
		if path.IsAbs(own) {
			return generator.Address(own)
		}
		return generator.Address(prefix, own)
	}
	address := path.Join(path.Dir(p.name), cmp.Or(p.slug, path.Base(p.name)))
	if pattern := p.pattern("page", p.section); pattern != "" {
		address = p.expand(pattern)
	}
	address = strings.TrimSuffix(generator.Address(prefix, p.spell(address)), "/")
	switch {
	case strings.HasSuffix(address, ".html"):
		return address
	case p.config.Is("uglyURLs") || p.config.Is("uglyURLs."+p.section):
		return address + ".html"
	}
	return address + "/"
}

// pattern returns the permalink for a kind of page in a section, or "".
func (p page) pattern(kind, section string) string {
	for _, file := range slices.Backward(p.config) {
		permalinks := file["permalinks"]
		if !frontmatter.IsList(permalinks) {
			all := frontmatter.Table(permalinks)
			key := frontmatter.Key(cmp.Or(section, "/"))
			pattern := cmp.Or(frontmatter.Word(frontmatter.Table(all[kind])[key]), frontmatter.Word(all[key]))
			if pattern != "" {
				return pattern
			}
			continue
		}
		for _, item := range frontmatter.Items(permalinks) {
			entry := frontmatter.Table(item)
			if generator.Matches(cmp.Or(entry.Word("target.kind"), kind), kind) &&
				generator.Matches(cmp.Or(entry.Word("target.path"), "**"), strings.ToLower(p.name)) {
				return entry.Word("pattern")
			}
		}
	}
	return ""
}

var (
	token       = regexp.MustCompile(`\\:|:(\w+)(?:\[([^\[\]]*)\])?`)
	dateLayouts = map[string]string{
		"month": "01", "monthname": "January", "day": "02", "weekdayname": "Monday",
	}
)

// expand fills in a permalink's tokens.
func (p page) expand(pattern string) string {
	return token.ReplaceAllStringFunc(pattern, func(typed string) string {
		part := token.FindStringSubmatch(typed)
		title := p.Title
		if p.isOld {
			title = strings.ReplaceAll(title, "/", "-")
		}
		switch name := part[1]; name {
		case "":
			return ":"
		case "year":
			return strconv.Itoa(p.Date.Year())
		case "weekday":
			return strconv.Itoa(int(p.Date.Weekday()))
		case "yearday":
			return strconv.Itoa(p.Date.YearDay())
		case "section":
			return p.section
		case "sections", "sectionslugs":
			return path.Join(cut(p.sections(name == "sectionslugs"), part[2])...)
		case "sectionslug":
			return path.Join(cut(p.sections(true), "0")...)
		case "title":
			return p.urlize(title)
		case "slug":
			return p.urlize(cmp.Or(p.slug, title))
		case "filename", "contentbasename":
			return p.spell(path.Base(p.name))
		case "slugorfilename", "slugorcontentbasename":
			return cmp.Or(p.urlize(p.slug), p.spell(path.Base(p.name)))
		default: // any layout of Go's works too, as in :06
			return p.Date.Format(cmp.Or(dateLayouts[name], name))
		}
	})
}

// sections returns the folders down to the last that is a section: the first, or one with an _index.md.
func (p page) sections(asSlugs bool) (names []string) {
	if p.section == "" {
		return nil
	}
	folders := strings.Split(strings.TrimPrefix(path.Dir(p.name), "/"), "/")
	folder := path.Dir(p.File)
	if stem, _ := p.site.cutLanguage(generator.Stem(path.Base(p.File))); stem == "index" {
		folder = path.Dir(folder)
	}
	for i, name := range slices.Backward(folders) {
		index, isSection := p.Sections[folder]
		if asSlugs {
			name = cmp.Or(index.Word("slug", "title"), name)
		}
		if isSection || i == 0 || len(names) > 0 {
			names = slices.Insert(names, 0, name)
		}
		folder = path.Dir(folder)
	}
	return names
}

// cut takes a part of a list, such as "1:", ":last" or "0".
func cut(all []string, part string) []string {
	position := func(typed string, otherwise int) int {
		n, err := strconv.Atoi(typed)
		if typed == "last" {
			n = len(all) - 1
		} else if err != nil {
			n = otherwise
		}
		return min(max(n, 0), len(all))
	}
	first, last, isRange := strings.Cut(part, ":")
	from := position(first, 0)
	if part != "" && !isRange {
		return all[from:min(from+1, len(all))]
	}
	return all[from:max(from, position(last, len(all)))]
}

func (p page) addTagPages(pages map[string]string, prefix string) {
	for _, taxonomy := range []string{"tags", "categories"} {
		for _, tag := range p.Matter.Names(taxonomy, false) {
			term := page{site: p.site, config: p.config, name: path.Join("/", taxonomy, tag), section: taxonomy}
			term.Title, term.isOld = tag, p.isOld
			address := term.name
			if pattern := term.pattern("term", taxonomy); pattern != "" {
				address = term.expand(pattern)
			}
			pages[generator.Address(prefix, p.spell(address), "/")] = tag
		}
	}
}

// spell writes a path as an address has it.
func (p page) spell(name string) string {
	if !p.isOld {
		name = strings.ReplaceAll(name, " ", "-")
	}
	return p.site.sanitize(name)
}

// urlize writes a title or a slug as a permalink has it.
func (p page) urlize(name string) string {
	if !p.isOld {
		name = strings.ReplaceAll(name, "+", " ")
	}
	return p.site.sanitize(name)
}

// sanitize leaves what Hugo allows in a path, with a hyphen for each run of spaces.
func (s *Site) sanitize(name string) string {
	if s.config.Is("removePathAccents") {
		name = generator.WithoutAccents(name)
	}
	if !s.config.Is("disablePathToLower") {
		name = strings.ToLower(name)
	}
	var out []rune
	afterSpace := false
	for _, r := range name {
		switch {
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune(`./\_#+~-@`, r):
			if afterSpace && r != '-' {
				out = append(out, '-')
			}
			out, afterSpace = append(out, r), false
		case unicode.IsSpace(r) && len(out) > 0 && out[len(out)-1] != '-':
			afterSpace = true
		}
	}
	return string(out)
}
