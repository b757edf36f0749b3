// Package richtext turns HTML into Markdown: what a browser, Word or Google Docs puts on the clipboard, and whole
// documents.
package richtext

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/fault"
)

// The limits of one conversion.
const (
	MaxBytes = 2 << 20
	MaxTags  = 40_000
	// MaxDepth bounds the nesting of elements, and MaxIndent that of lists, quotes, tables, details and figures.
	MaxDepth  = 100
	MaxIndent = 12
	// MaxCells bounds the cells of all tables, with those that spans and short rows imply.
	MaxCells = 50_000

	maxSteps = 100_000_000
)

// ErrTooLarge refuses HTML beyond a limit.
var ErrTooLarge = fault.New(fault.Invalid, "rich_text_too_large",
	"This is too large to keep its formatting. Paste it in smaller parts.")

// Converted is rich text as Markdown.
type Converted struct {
	// Markdown is empty if the clipboard's plain text says it better: the HTML has no formatting, or is only code.
	Markdown string
	// LostPictures counts those that have no address on the web, such as the ones in a Word file.
	LostPictures int
}

// Cost estimates the most memory, in bytes, that converting some HTML can hold.
func Cost(source string) int64 {
	const perByte = 8 * MaxIndent // each level of a list copies its text
	return perByte * int64(min(len(source), MaxBytes))
}

// Convert fetches nothing, and its result still has to be rendered like any other Markdown.
func Convert(source string) (Converted, error) {
	if len(source) > MaxBytes || strings.Count(source, "<") > 2*MaxTags {
		return Converted{}, ErrTooLarge
	}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil { // from a string, only for its nesting
		return Converted{}, ErrTooLarge
	}
	size := measure{limits: limits{MaxTags, MaxDepth, MaxIndent}}
	if !size.fits(root, 0, 0) {
		return Converted{}, ErrTooLarge
	}
	var c cleaner
	c.children(root)
	if !c.formatted {
		return Converted{LostPictures: c.lostPictures}, nil
	}
	markdown, err := newConverter().ConvertNode(root)
	if err != nil {
		return Converted{}, fmt.Errorf("convert HTML to Markdown: %w", err)
	}
	return Converted{Markdown: string(markdown), LostPictures: c.lostPictures}, nil
}

func newConverter() *converter.Converter {
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithHorizontalRule("---"),
			commonmark.WithListEndComment(false),
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
		),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithHeaderPromotion(true),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	))
	c.Register.RendererFor(verbatimTag, converter.TagTypeInline, renderVerbatim, converter.PriorityEarly)
	keepTags(c)
	escapeDialect(c)
	c.Register.PreRenderer(func(_ converter.Context, root *html.Node) { takeEmphasis(root, nil) },
		converter.PriorityEarly-1)
	c.Register.RendererFor(emphasisTag, converter.TagTypeInline, renderEmphasis, converter.PriorityEarly)
	c.Register.PostRenderer(func(_ converter.Context, markdown []byte) []byte {
		return gapBeforeNestedList.ReplaceAll(markdown, []byte("\n$1"))
	}, converter.PriorityEarly)
	return c
}

// gapBeforeNestedList would make every item of the outer list a paragraph.
var gapBeforeNestedList = regexp.MustCompile(`\n +\n( +(?:-|1\.) )`)

// verbatimTag is our own element, for Markdown that must not be escaped.
const verbatimTag = "plaza-verbatim"

// ownNamespace marks our own elements. No parser gives it to one, so HTML cannot forge them.
const ownNamespace = "plaza"

// Verbatim returns a node that is written as the given Markdown.
func Verbatim(markdown string) *html.Node {
	n := dom.Element(verbatimTag)
	n.Namespace = ownNamespace
	n.Attr = []html.Attribute{{Key: "markdown", Val: markdown}}
	n.AppendChild(&html.Node{Type: html.TextNode, Data: "x"}) // or it would be dropped as empty, with a space beside it
	return n
}

func renderVerbatim(_ converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	fmt.Fprint(w, dom.Attribute(n, "markdown"))
	return converter.RenderSuccess
}
