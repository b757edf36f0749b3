package markdown

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
)

// The reasons for differing from an example on purpose.
const (
	scheme   = "only http, https, mailto and relative addresses become links"
	bare     = "bare addresses become links, as in GFM"
	language = "a language's name is made of ASCII letters, digits and + # . _ -"
	invalid  = "an address that is no valid URL shows only its label"
	lowered  = "a scheme is written in lower case"
	empty    = "a link without an address shows only its label"
)

// Examples with HTML or images are compared without what is dropped or added on purpose. Most of the others use
// elements that are not on the allow-list, or images that may not be loaded.
var (
	incidental = regexp.MustCompile(`(?s)<!--.*?-->|</?tbody>| (?:class|style|loading)="[^"]*"|\s`)
	withHTML   = map[string]int{"commonmark-0.31.2.json": 16}
)

func TestSpecificationExamplesKeepTheirStructure(t *testing.T) {
	root := os.Getenv("PLAZA_TEST_DATA")
	if root == "" {
		t.Skip("set PLAZA_TEST_DATA to a folder that holds markdown/ with the CommonMark and GFM examples")
	}
	for file, differences := range map[string]map[int]string{
		"commonmark-0.31.2.json": {
			34: language, 144: language, 200: empty, 485: empty, 486: empty, 487: empty, 567: empty, 346: invalid,
			500: invalid, 596: scheme, 598: scheme, 599: scheme, 601: scheme, 597: lowered, 602: bare, 608: bare,
			611: bare, 612: bare,
		},
		"gfm-0.29-extensions.json": {628: scheme},
	} {
		t.Run(file, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join(root, "markdown", file))
			if err != nil {
				t.Fatal(err)
			}
			var examples []struct {
				Example        int
				Markdown, HTML string
			}
			if err := json.Unmarshal(data, &examples); err != nil {
				t.Fatal(err)
			}
			same, sameHTML := 0, 0
			for _, e := range examples {
				out := render(t, Options{}, e.Markdown)
				inspect(t, out)
				got, want := structure(out), structure(e.HTML)
				if hasRawHTMLOrImage(e.Markdown) {
					if incidental.ReplaceAllString(got, "") == incidental.ReplaceAllString(want, "") {
						sameHTML++
					}
					continue
				}
				switch reason, differs := differences[e.Example]; {
				case differs && got == want:
					t.Errorf("example %d no longer differs, though %s", e.Example, reason)
				case !differs && got != want:
					t.Errorf("example %d: %q\n got %s\nwant %s", e.Example, e.Markdown, got, want)
				case !differs:
					same++
				}
			}
			t.Logf("of %d examples, %d match and %d differ on purpose", len(examples), same, len(differences))
			if sameHTML < withHTML[file] {
				t.Errorf("%d examples with HTML or images match, want %d", sameHTML, withHTML[file])
			}
			if same < len(examples)/2 {
				t.Errorf("only %d of %d examples were compared", same, len(examples))
			}
		})
	}
}

// hasRawHTMLOrImage asks a parser of plain CommonMark, not the one under test.
func hasRawHTMLOrImage(source string) bool {
	plain := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
	var has func(ast.Node) bool
	has = func(n ast.Node) bool {
		return n != nil && (slices.Contains([]ast.NodeKind{ast.KindRawHTML, ast.KindHTMLBlock, ast.KindImage},
			n.Kind()) ||
			has(n.FirstChild()) || has(n.NextSibling()))
	}
	return has(plain.Parse(mdtext.NewReader([]byte(source))))
}

// structure rewrites HTML without what may differ: colours, rel, ids, the escaping
// of addresses, and newlines between blocks.
func structure(source string) string {
	var out strings.Builder
	inCode := false
	tokens := html.NewTokenizer(strings.NewReader(source))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		switch {
		case token.Type == html.TextToken:
			if !inCode {
				token.Data = strings.Trim(token.Data, "\n")
			}
		case token.Data == "span":
			continue
		case token.Data == "pre":
			inCode, token.Attr = token.Type == html.StartTagToken, nil
		case token.Type == html.SelfClosingTagToken:
			token.Type = html.StartTagToken
		}
		token.Attr = slices.DeleteFunc(token.Attr, func(a html.Attribute) bool {
			return a.Key == "rel" || a.Key == "id" || a.Key == "class" && a.Val == "task"
		})
		for i, a := range token.Attr {
			if plain, err := url.PathUnescape(a.Val); err == nil && a.Key == "href" {
				token.Attr[i].Val = plain
			}
		}
		out.WriteString(token.String())
	}
	return out.String()
}
