package richtext

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

// documentLimits are wider than a paste's, since an author cannot bring an old post in smaller parts.
var documentLimits = limits{maxTags: 150_000, maxDepth: 400, maxIndent: 20}

// ErrTooComplex refuses a document beyond a limit.
var ErrTooComplex = errors.New("its HTML has too many elements, table cells or unclosed brackets, or nests too deeply")

// ParseDocument returns the body of a whole text. The caller bounds the text's length, and may change the tree before
// ConvertDocument.
func ParseDocument(source string) (*html.Node, error) {
	if strings.Count(source, "<") > 2*documentLimits.maxTags {
		return nil, ErrTooComplex
	}
	source = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' {
			return -1
		}
		return r
	}, source)
	// With a body open, leading comments and scripts stay in it.
	root, err := html.Parse(strings.NewReader("<!doctype html><body>" + source))
	if err != nil { // from a string, only for its nesting
		return nil, ErrTooComplex
	}
	size := measure{limits: documentLimits}
	if !size.fits(root, 0, 0) {
		return nil, ErrTooComplex
	}
	return dom.Find(root, "body"), nil
}

// ConvertDocument writes a tree as Markdown, and uses the tree up. Unlike Convert it keeps every address as it is,
// mentions nobody, and also returns text that has no formatting.
func ConvertDocument(body *html.Node) (string, error) {
	cleaning := cleaner{document: true}
	cleaning.children(body)
	c := newConverter()
	c.Register.RendererFor(footnoteTag, converter.TagTypeBlock, renderFootnote, converter.PriorityEarly)
	c.Register.TextTransformer(hideUnderscores, converter.PriorityEarly+1)
	escapeMentions(c)
	markdown, err := c.ConvertNode(body)
	if err != nil {
		return "", fmt.Errorf("convert HTML to Markdown: %w", err)
	}
	return strings.NewReplacer("]("+keptPrefix, "](", plainUnderscore, "_").Replace(string(markdown)), nil
}

// plainUnderscore hides one inside a word from the converter, which would escape it. It means nothing there, and a
// backslash would hide a bare address from a program that rewrites those.
const plainUnderscore = "\x01"

func hideUnderscores(_ converter.Context, text string) string {
	hidden := []byte(text)
	for i := 1; i < len(hidden)-1; i++ {
		if hidden[i] == '_' && util.IsAlphaNumeric(hidden[i-1]) && util.IsAlphaNumeric(hidden[i+1]) {
			hidden[i] = plainUnderscore[0]
		}
	}
	return string(hidden)
}

// keptPrefix makes the converter leave an address alone. It would encode the query anew, which breaks signatures.
const keptPrefix = "data:plaza-kept,"

var escapeAddress = strings.NewReplacer(`\`, "%5C", "|", "%7C", "`", "%60", `"`, "%22", "\n", "", "\r", "", "\t", "")

func keepAddress(address string) string {
	address = strings.TrimSpace(address)
	if address == "" {
		return ""
	}
	return keptPrefix + escapeEntities(escapeAddress.Replace(address))
}

const footnoteTag = "plaza-footnote"

// Footnote returns the definition of the footnote that Verbatim("[^label]") refers to.
func Footnote(label string, content ...*html.Node) *html.Node {
	n := dom.Element(footnoteTag, content...)
	n.Namespace = ownNamespace
	dom.SetAttribute(n, "label", label)
	return n
}

func renderFootnote(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	write(w, "\n\n[^", dom.Attribute(n, "label"), "]: ", indented(ctx, n, "    "), "\n\n")
	return converter.RenderSuccess
}

// addressBefore matches the start of a bare address, in which an at sign mentions nobody.
var addressBefore = regexp.MustCompile(`\w\a?\.[a-z]+/$`)

// escapeMentions keeps a name from another site from being taken for a member's.
func escapeMentions(c *converter.Converter) {
	c.Register.TextTransformer(func(_ converter.Context, text string) string {
		return strings.ReplaceAll(text, "＠", "&#65312;")
	}, converter.PriorityEarly+1)
	c.Register.EscapedChar('@')
	c.Register.UnEscaper(func(text []byte, at int) int {
		if text[at] != '@' || at+1 == len(text) || util.IsSpace(text[at+1]) {
			return -1
		}
		before := text[max(0, at-30):max(0, at-1)] // without the converter's marker
		if len(before) > 0 && util.IsAlphaNumeric(before[len(before)-1]) || addressBefore.Match(before) {
			return -1
		}
		return 1
	}, converter.PriorityEarly)
}
