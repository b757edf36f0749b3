package hexo

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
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
	token       = regexp.MustCompile(`:(\w*[^\W_])`)
	dateLayouts = map[string]string{
		"year": "2006", "month": "01", "i_month": "1", "day": "02", "i_day": "2", "hour": "15", "minute": "04",
		"second": "05",
	}
	tokenPatterns = map[string]string{
		"year": `\d{4}`, "month": `\d\d`, "day": `\d\d`, "i_month": `\d\d?`, "i_day": `\d\d?`, "hash": `[0-9a-f]{12}`,
	}
	notInSlug = regexp.MustCompile("[\\s\\p{Zs}~`!@#$%^&*()\\-_+=[\\]{}|\\\\;:\"'<>,.?/]+")
)

func slugize(name string) string {
	return strings.Trim(notInSlug.ReplaceAllString(generator.WithoutAccents(name), "-"), "-")
}

// namePattern turns a setting such as ":year-:title.md" into a pattern. It returns nil for one that is no text.
func namePattern(setting string) *regexp.Regexp {
	groups := token.ReplaceAllStringFunc(regexp.QuoteMeta(generator.Stem(setting)), func(typed string) string {
		return "(?P<" + typed[1:] + ">" + cmp.Or(tokenPatterns[typed[1:]], ".+?") + ")"
	})
	pattern, _ := regexp.Compile("^" + groups + "$")
	return pattern
}

// readName returns what a post's file name says. Its title is the post's slug.
func (s *Site) readName(file string) (values map[string]string, isPost bool) {
	name, isPost := generator.CutFolder(generator.Stem(file), path.Join(s.source, "_posts"))
	if !isPost {
		name, isPost = generator.CutFolder(generator.Stem(file), path.Join(s.source, "_drafts"))
	}
	values = map[string]string{"title": slugize(name)}
	if s.postName != nil {
		for i, value := range s.postName.FindStringSubmatch(name) {
			values[s.postName.SubexpNames()[i]] = value
		}
	}
	return values, isPost
}

// Place says where Hexo showed a page.
func (s *Site) Place(page generator.Page) generator.Place {
	inSource, found := generator.CutFolder(page.File, s.source)
	if !found {
		return generator.Place{}
	}
	values, isPost := s.readName(page.File)
	place := generator.Place{IsPage: !isPost || page.Matter.Word("layout") == "page", TagPages: map[string]string{}}
	category := cmp.Or(s.config.Word("default_category"), "uncategorized")
	for _, branch := range categoriesOf(page.Matter) {
		category = ""
		for _, name := range branch {
			category = path.Join(category, s.slugOf("category_map", name))
			address := generator.Address(cmp.Or(s.config.Word("category_dir"), "categories"), category, "/")
			place.TagPages[address] = name
		}
	}
	for _, name := range slices.Concat(page.Matter.Names("tags", false), page.Matter.Names("tag", false)) {
		address := generator.Address(cmp.Or(s.config.Word("tag_dir"), "tags"), s.slugOf("tag_map", name), "/")
		place.TagPages[address] = name
	}

	own := generator.OwnPaths(page.Matter, "permalink")
	switch {
	case own != nil && isPost: // before version 5, it stood in place of the slug
		values["title"], values["category"] = strings.Trim(own[0], "/"), category
		place.Addresses = slices.Concat(own, s.expand(page, values))
	case own != nil:
		place.Addresses = own
	case !isPost:
		address := generator.Address(generator.Stem(inSource) + ".html")
		place.Addresses = []string{strings.Replace(address, "/index.html", "/", 1)}
	case !strings.HasPrefix(inSource, "_drafts/"):
		values["category"] = category
		place.Addresses = s.expand(page, values)
		if page.Zone == nil { // the machine that built the site was in the author's zone, or in UTC
			page.Zone = time.UTC
			place.Addresses = append(place.Addresses, s.expand(page, values)...)
		}
	}
	place.Addresses = append(place.Addresses, generator.OwnPaths(page.Matter, "alias", "aliases")...)
	return place
}

// expand fills in the site's permalink. It returns nothing if that needs what only the old site's database knew.
func (s *Site) expand(page generator.Page, values map[string]string) []string {
	slug := values["title"]
	values["name"], values["post_title"] = path.Base(slug), strings.ToLower(slugize(page.Title))
	if date := page.Date; !date.IsZero() {
		if page.Zone != nil {
			date = date.In(page.Zone)
		}
		for key, layout := range dateLayouts {
			values[key] = date.Format(layout)
		}
		values["timestamp"] = strconv.FormatInt(date.Unix(), 10)
		sum := sha1.Sum([]byte(slug + values["timestamp"]))
		values["hash"] = hex.EncodeToString(sum[:6])
	}
	isWhole := true
	permalink := cmp.Or(s.config.Word("permalink"), ":year/:month/:day/:title/")
	address := token.ReplaceAllStringFunc(permalink, func(typed string) string {
		key := typed[1:]
		value := cmp.Or(values[key], page.Matter.Word(key), s.config.Word("permalink_defaults."+key))
		isWhole = isWhole && value != ""
		return value
	})
	if !isWhole {
		return nil
	}
	return []string{generator.Address(address)}
}

// categoriesOf returns each line of categories from the top down. A plain list is one line; one that holds lists has
// a line for each item.
func categoriesOf(matter frontmatter.Fields) (branches [][]string) {
	value := matter["categories"]
	if value == nil {
		value = matter["category"]
	}
	items := frontmatter.Items(value)
	if !slices.ContainsFunc(items, frontmatter.IsList) {
		items = []any{value}
	}
	const deepest = 20
	for _, item := range items {
		if names := frontmatter.Words(item); names != nil {
			branches = append(branches, names[:min(len(names), deepest)])
		}
	}
	return branches
}

func (s *Site) slugOf(setting, name string) string {
	slug := slugize(cmp.Or(frontmatter.Word(frontmatter.Pairs(s.config.Get(setting))[name]), name))
	switch s.config.Word("filename_case") {
	case "1":
		return strings.ToLower(slug)
	case "2":
		return strings.ToUpper(slug)
	}
	return slug
}
