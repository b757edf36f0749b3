// Package shortcode turns the text of a static site's page into Plaza's Markdown: Hugo's shortcodes, the tags of
// Liquid and Hexo, kramdown's additions, and the HTML that Plaza would print. Code stays as it is.
//
// The tags of all generators are in one table, because themes copy them from each other, and because a folder of
// Markdown does not say where it came from.
package shortcode

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

// Dialect is the program for which a page was written.
type Dialect string

// The dialects. A plain page may have the tags of any.
const (
	Plain  Dialect = ""
	Hugo   Dialect = "Hugo"
	Jekyll Dialect = "Jekyll"
	Hexo   Dialect = "Hexo"
)

// Page is what the tags in a text can ask about. Its zero value is a Markdown text that belongs to no site.
type Page struct {
	Dialect    Dialect
	IsHTML     bool
	HardBreaks bool   // a single line break breaks the line
	Origin     string // such as "https://example.com", or empty
	Base       string // the site's path below that, such as "/blog", or empty
	Address    string // the page's own path
	IsZola     bool   // its dialect is Hugo's, with Zola's shortcodes and comments

	// LiquidInCode says that conditions and comments ran in code too, as they do in Jekyll outside a raw block.
	LiquidInCode bool

	Site, Matter frontmatter.Fields // the configuration, and the front matter with its defaults

	// Find returns the page that a reference such as "../b.md" or "2020-01-01-b" means. It may be nil.
	Find func(name string) (Target, bool)
	// Include returns the text of the file that a tag such as include or include_code names. It may be nil.
	Include func(tag, name string) (string, error)
	// FindFile returns the address of the file that ![[name]] means. It is nil, unless the page is in a plain folder.
	FindFile func(name string) (address string, found bool)
}

// Target is another page of the site.
type Target struct {
	Key   string
	Title func() string
}

// maxWritten bounds what the tags of one page may write, since variables and includes can double a text many times.
const maxWritten = 4 * source.MaxEntryBytes

var (
	errTooMuch = errors.New("its template tags would write far more text than a post may have")
	// escapedShortcode is how Hugo shows a shortcode without running it, also in code.
	escapedShortcode = regexp.MustCompile(`(?s)(\{\{[<%])/\*(.*?)\*/([>%]\}\})`)
)

// converter is the work on one page.
type converter struct {
	Page

	losses    *losses
	hiding    *hiding
	isCode    bool // all of the text is code
	written   *int
	notes     map[string]bool   // that were made of template comments, each on one line
	variables map[string]string // from assign and capture
	included  map[string]string // the arguments of the include that is being read, or nil
	inHTML    bool              // the text is not Markdown, so indentation makes no code
	parked    *[]string         // Markdown that waits while the HTML around it is converted
}

// Convert returns a body as Plaza's Markdown. The lines of its losses are those in the original.
func (p Page) Convert(body string, original source.Original) (string, []source.Loss, error) {
	c := p.converter(body, original)
	body, err := c.convert(body)
	if errors.Is(err, errTooMuch) {
		return "", nil, err
	}
	return body, c.losses.sorted(), err
}

func (p Page) converter(body string, original source.Original) *converter {
	return &converter{
		Page: p, losses: &losses{original: original}, hiding: &hiding{}, written: new(0),
		variables: map[string]string{}, notes: notesIn(body, original.Text),
	}
}

func (c *converter) convert(body string) (converted string, err error) {
	if c.IsHTML {
		body, err = c.fromHTML(body, c.losses.original)
	} else {
		body = c.fromMarkdown(body)
	}
	if *c.written > maxWritten {
		return "", errTooMuch
	}
	return TrimBlankLines(c.checkNotes(body)), err
}

func (c *converter) fromMarkdown(body string) string {
	body = liftFenceTitles(body)
	if c.IsZola {
		body = c.noteComments(body, zolaComment, "#}")
	}
	if c.Dialect == Hexo {
		body = captionFences(body)
	}
	body = c.expand(c.flattenHTML(body), 0)
	if c.FindFile != nil {
		body = c.convertObsidian(body)
	}
	body = c.mendLenient(c.dropHiddenBlocks(c.dropHiddenHTML(body)))
	body = c.cleanHTML(c.fixAddresses(c.replace(body, formulaPicture, writeFormulaPicture)))
	body = c.convertKramdown(body)
	if c.Dialect != Plain {
		body = c.unescapeFormulas(body)
	}
	if c.HardBreaks {
		body = breakLines(body)
	}
	if c.IsZola {
		body = zolaEscape.ReplaceAllString(body, "$1$2$3")
	}
	if c.Dialect == Hugo || c.Dialect == Plain {
		body = escapedShortcode.ReplaceAllString(body, "$1$2$3")
	}
	return body
}

// parkingPlace is a word that stands for the Markdown of a tag, which would be escaped within HTML.
var parkingPlace = regexp.MustCompile(`PLAZATAG\d+X`)

func (c *converter) park(markdown string) string {
	*c.parked = append(*c.parked, markdown)
	return fmt.Sprintf("PLAZATAG%dX", len(*c.parked)-1)
}

func (c *converter) fromHTML(body string, original source.Original) (string, error) {
	c.inHTML, c.parked = true, new([]string)
	post, err := htmlpost.Parse(c.fixAddresses(c.expand(body, 0)), original)
	if err != nil {
		return "", err
	}
	body, lost, err := post.Markdown()
	if err != nil {
		return "", err
	}
	c.losses.list = append(c.losses.list, lost...)

	c.inHTML = false
	waiting := map[string]string{}
	for i, markdown := range *c.parked {
		waiting[fmt.Sprintf("PLAZATAG%dX", i)] = markdown
	}
	var out output
	copied := 0
	for _, at := range parkingPlace.FindAllStringIndex(body, -1) {
		place := body[at[0]:at[1]]
		markdown, found := waiting[place]
		if found {
			delete(waiting, place)
			out.WriteString(body[copied:at[0]])
			out.place(c.cleanHTML(c.fixAddresses(markdown)), byPosition, body[at[1]:])
			copied = at[1]
		}
	}
	return out.String() + body[copied:], nil
}

// TrimBlankLines drops what editors add and remove at will, so that a file saved again is still the same post. The
// first line keeps its indentation.
func TrimBlankLines(body string) string {
	body = strings.TrimRight(body, " \t\n")
	blank := body[:len(body)-len(strings.TrimLeft(body, " \t\n"))]
	return body[strings.LastIndexByte(blank, '\n')+1:]
}
