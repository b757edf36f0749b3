package markdown

import (
	"html"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"

	"plaza/internal/core/fault"
)

// The limits of one document.
const (
	// MaxDepth bounds how deeply quotes and lists nest, and, within one
	// paragraph, emphasis and links.
	MaxDepth = 100
	// MaxTableCells bounds the cells of all tables, with those that short rows imply.
	MaxTableCells = 50_000
	// MaxElements bounds paragraphs, list items, cells, links and the like.
	MaxElements = 120_000
	// MaxLinkBytes bounds the addresses and titles of all links, counting a
	// reference each time it is used.
	MaxLinkBytes = 2_000_000
	// MaxSteps bounds the parser's searching and backtracking. A step is about
	// one byte or node visited.
	MaxSteps = 20_000_000
)

// Faults about a source that exceeds a limit.
var (
	ErrTooDeep = fault.New(fault.Invalid, "markdown_too_deep",
		"The {field} nests quotes, lists or emphasis more than {max} levels deep. Use fewer levels.").
		With("max", MaxDepth)
	ErrTooManyCells = fault.New(fault.Invalid, "markdown_too_many_cells",
		"The tables in the {field} have more than {max} cells. Use fewer rows or columns.").With("max", MaxTableCells)
	ErrTooManyElements = fault.New(fault.Invalid, "markdown_too_many_elements",
		"The {field} has more than {max} paragraphs, list items and other elements. Split it up.").
		With("max", MaxElements)
	ErrLinksTooLong = fault.New(fault.Invalid, "markdown_links_too_long",
		"The links in the {field} add up to more than {max} bytes. Use fewer or shorter ones.").
		With("max", MaxLinkBytes)
	ErrTooComplex = fault.New(fault.Invalid, "markdown_too_complex",
		"The {field} has so many nested or unmatched marks, such as [ ] * _ `, that reading it takes over "+
			"{max} steps. Put such text in a code block.").With("max", MaxSteps)
)

// meter is the context of one parse, and counts what the parse has cost.
// goldmark cannot be stopped from within, so a meter that passes a limit panics
// with the fault, and parse recovers it.
type meter struct {
	parser.Context
	steps, cells, containers, elements, linkBytes int

	pipes, ticks int   // escaped pipes in tables, and the backticks on their lines
	brackets     []int // where the paragraph's open brackets are

	source          []byte
	masked          []byte // the source as the table parser sees it, if that differs
	heldUntil       int    // the end of the formula or comment that the open paragraph is in
	usesParentheses bool   // a formula in \( \) has been seen
	footnotes       map[string]*footnote
	block           ast.Node // whose links are being read
	references      []reference
}

func meterOf(pc parser.Context) *meter {
	m, ok := pc.(*meter)
	if !ok {
		panic("markdown: parsing without a meter")
	}
	return m
}

func require(withinLimit bool, refusal *fault.Error) {
	if !withinLimit {
		panic(refusal)
	}
}

func (m *meter) spend(steps int) {
	m.steps += steps
	require(m.steps <= MaxSteps, ErrTooComplex)
}

// measure bounds the output of a finished tree.
func (m *meter) measure(parent ast.Node, inlineDepth int) {
	require(inlineDepth <= MaxDepth, ErrTooDeep)
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			continue
		case *ast.Link:
			m.linkBytes += len(n.Destination) + len(n.Title)
		case *ast.Image:
			m.linkBytes += len(n.Destination) + len(n.Title)
		}
		m.elements++
		require(m.elements <= MaxElements, ErrTooManyElements)
		require(m.linkBytes <= MaxLinkBytes, ErrLinksTooLong)
		if n.Type() == ast.TypeInline {
			m.measure(n, inlineDepth+1)
		} else {
			m.measure(n, 0)
		}
	}
}

// HTML may have BaseHTMLBytes, and HTMLBytesPerCharacter for each character of its source. Prose needs one to three
// a character, and a dense table about six. MathML needs ten to twenty, so with it the whole may have
// StoredBytesPerCharacter. A formula beyond that shows its source.
const (
	BaseHTMLBytes           = 16 << 10
	HTMLBytesPerCharacter   = 10
	StoredBytesPerCharacter = 32
)

// MaxProblems bounds the problems that are reported of one document.
const MaxProblems = 100

// ErrOutputTooLarge refuses a source whose HTML is out of proportion to it.
var ErrOutputTooLarge = fault.New(fault.Invalid, "markdown_output_too_large",
	"The {field} would become more than {max} bytes of HTML, far more than its length needs. "+
		"Repeat long links less often, or use fewer empty table cells.")

func htmlLimit(source []byte) int {
	return BaseHTMLBytes + HTMLBytesPerCharacter*utf8.RuneCount(source)
}

func storedLimit(source []byte) int {
	return BaseHTMLBytes + StoredBytesPerCharacter*utf8.RuneCount(source)
}

// Cost estimates the most memory, in bytes, that parsing and rendering a source can hold.
func Cost(source string) int64 {
	// A character can be a node of the tree, and a short table row implies all the cells that it leaves out.
	const perCell = 400
	perCharacter := int64(400)
	if strings.ContainsAny(source, `$\`) || strings.Contains(source, "math") {
		perCharacter += 5 * StoredBytesPerCharacter // MathML is held as converted, as written and as sanitised
	}
	cells := min(strings.Count(source, "|")*strings.Count(source, "\n"), MaxTableCells)
	return 4*BaseHTMLBytes + perCharacter*int64(utf8.RuneCountInString(source)) + perCell*int64(cells)
}

// OrSource returns stored HTML or, if there is none, the source as plain text. Queries leave out HTML that is over
// BaseHTMLBytes and StoredBytesPerCharacter, which Render never returns. The source must have no notes.
func OrSource(stored, source string) string {
	if stored != "" || strings.TrimSpace(source) == "" {
		return stored
	}
	return "<p>" + html.EscapeString(source) + "</p>\n"
}
