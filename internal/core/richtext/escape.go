package richtext

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

var (
	entity = regexp.MustCompile(`&(#?[0-9A-Za-z]+;)`)
	// Two backslashes before a bracket start a formula too, so doubling one does not escape it.
	formulaBackslash = regexp.MustCompile(`\\([()\[\]])`)
	// A label has both its brackets escaped, and around something like a+b they make a formula.
	formulaBrackets = regexp.MustCompile(`(\[(?: |[^\[\]]*[=+<>_^\\(])[^\[\]]*)\]`)

	// These see the converter's marker, \a, before each character that may need escaping.
	emojiCode     = regexp.MustCompile(`^:[a-z0-9_+\a-]+:`)
	attributeList = regexp.MustCompile(`^\{\a?[:.#]`)
)

// escapeDialect keeps text from being read as one of the things that Plaza adds to CommonMark, or as an entity.
func escapeDialect(c *converter.Converter) {
	c.Register.TextTransformer(func(ctx converter.Context, text string) string {
		text = escapeEntities(text)
		if inLink, _ := ctx.Value("is_inside_link").(bool); inLink {
			text = formulaBrackets.ReplaceAllString(text, "$1&#93;")
		}
		return formulaBackslash.ReplaceAllString(text, "&#92;$1")
	}, converter.PriorityEarly)
	c.Register.EscapedChar('$', ':', '{')
	c.Register.UnEscaper(func(text []byte, at int) int {
		if startsSyntax(text, at) {
			return 1
		}
		return -1
	}, converter.PriorityEarly)
	c.Register.Renderer(renderTickedCode, converter.PriorityEarly)
	c.Register.Renderer(renderCell, converter.PriorityEarly)
	c.Register.Renderer(renderQuote, converter.PriorityEarly)
}

func escapeEntities(text string) string { return entity.ReplaceAllString(text, "&amp;$1") }

// startsSyntax reports whether a marked character could start or end code, emphasis, a formula, an emoji's code or an
// attribute list.
func startsSyntax(text []byte, at int) bool {
	const longest = 100
	ahead := text[at:min(at+longest, len(text))]
	switch text[at] {
	case '$', '`':
		return true
	case '*', '_', '~': // the converter escapes only what could open an emphasis, but one may be open already
		return at >= 2 && text[at-2] != ' ' || len(ahead) > 1 && ahead[1] != ' '
	case '-': // with a list's own dash, two more make a rule
		return at < 2 && bytes.HasPrefix(ahead, []byte("-\a-"))
	case ':':
		return (at < 2 || !util.IsAlphaNumeric(text[at-2])) && emojiCode.Match(ahead)
	case '{':
		return attributeList.Match(ahead)
	}
	return false
}

// escapePictureText prepares a picture's description and caption, which the converter writes almost as they are.
func escapePictureText(img *html.Node) {
	for i, a := range img.Attr {
		switch a.Key {
		case "alt":
			img.Attr[i].Val = escapeInline.Replace(formulaBrackets.ReplaceAllString(escapeTitle(a.Val), "$1&#93;"))
		case "title":
			img.Attr[i].Val = escapeTitle(a.Val)
		}
	}
}

// escapeTitle also escapes what could start a formula, since a title may become a caption.
func escapeTitle(text string) string {
	return strings.NewReplacer(`\`, "&#92;", "$", "&#36;").Replace(escapeEntities(text))
}

var escapeInline = strings.NewReplacer("*", `\*`, "`", "\\`", "<", "&lt;")

// renderTickedCode writes code that starts or ends with a backtick. It needs a space at both ends, since Markdown
// takes off only a pair, and the converter adds one.
func renderTickedCode(_ converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if !dom.Is(n, "code") {
		return converter.RenderTryNext
	}
	code := dom.LineOf(n)
	if strings.Trim(code, "`") == code {
		return converter.RenderTryNext
	}
	longest := 0
	for run := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	write(w, fence, " ", code, " ", fence)
	return converter.RenderSuccess
}

// renderCell marks every pipe in a cell for escaping. The converter marks only those of plain text, and one in code or
// in an address would end the cell.
func renderCell(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if !dom.Is(n, "td", "th") {
		return converter.RenderTryNext
	}
	var cell bytes.Buffer
	ctx.RenderChildNodes(ctx, &cell, n)
	marked := string(marker.MarkerEscaping) + "|"
	// The converter trims the blank lines. They part the cells of a table that Markdown cannot express.
	write(w, "\n\n", strings.NewReplacer(marked, marked, "|", marked).Replace(cell.String()), "\n\n")
	return converter.RenderSuccess
}

func renderQuote(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if !dom.Is(n, "blockquote") {
		return converter.RenderTryNext
	}
	if content := indented(ctx, n, "> "); content != "" {
		write(w, "\n\n> ", content, "\n\n")
	}
	return converter.RenderSuccess
}

// indented returns an element's content with a prefix on every line but the first. It is escaped before that: behind
// a prefix the converter no longer sees that "# a" or "1. a" starts a line.
func indented(ctx converter.Context, n *html.Node, prefix string) string {
	var children bytes.Buffer
	ctx.RenderChildNodes(ctx, &children, n)
	content := gapBeforeNestedList.ReplaceAll(bytes.TrimSpace(children.Bytes()), []byte("\n$1"))
	content = ctx.UnEscapeContent(paragraphBreak.ReplaceAll(content, []byte("\n\n")))
	codeBreak := string(marker.BytesMarkerCodeBlockNewline)
	return strings.NewReplacer("\n\n", "\n"+strings.TrimSpace(prefix)+"\n"+prefix, "\n", "\n"+prefix,
		codeBreak, codeBreak+prefix).Replace(string(content))
}

var paragraphBreak = regexp.MustCompile(` *\n(?: *\n)+`)
