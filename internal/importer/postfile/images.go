package postfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
)

const (
	labelSyntax = `((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*)`
	titleSyntax = `(?:\s+("[^"\n]*"|'[^'\n]*'))?`
	// Unlike CommonMark, editors such as Typora leave spaces in an address as they are.
	addressSyntax = `(<[^<>\n]*>|(?:[^()\n]|\([^()\n]*\))+?)`
)

var (
	imageMark = regexp.MustCompile(`(?i)!\[|<img\s|asset_img|figure\s`)
	// imageSyntax matches an inline image, a reference, an HTML tag, Hexo's tag and Hugo's shortcode.
	imageSyntax = regexp.MustCompile(
		`!\[` + labelSyntax + `\](?:\(\s*` + addressSyntax + titleSyntax + `\s*\)|\[([^\[\]]*)\])?` +
			`|(?i:(<img\s(?:[^>"']|"[^"]*"|'[^']*')*>))` +
			`|\{%\s*asset_img\s+("[^"\n]+"|\S+)\s*(.*?)\s*%\}` +
			`|\{\{[<%]\s*figure\s((?:[^"}]|"[^"]*")*?)/?[>%]\}\}`)
	definition = regexp.MustCompile(`(?m)^[ \t>]*\[([^\[\]]+)\]:\s*(<[^<>\n]*>|\S.*?)` + titleSyntax + `[ \t]*$`)
	spacedFile = regexp.MustCompile(`^[^<].* .*\.\w{3,4}$`)
	// remote matches an address with a host or a scheme. One letter is a drive.
	remote = regexp.MustCompile(`(?i)^(//|[a-z][a-z0-9+.-]+:)`)
)

// image is one use of an image. Its label and title are Markdown, the title with its quotes.
type image struct{ label, address, title string }

// write returns an image with a new address. An HTML tag stays one, for the sake of its size.
func (i image) write(tag, address string) string {
	if tag == "" {
		return "![" + i.label + "](" + strings.TrimSpace(address+" "+i.title) + ")"
	}
	token := firstToken(tag)
	for n, attribute := range token.Attr {
		if attribute.Key == "src" {
			token.Attr[n].Val = address
		}
	}
	return token.String()
}

// rewriter gives the local images of one body their new addresses.
type rewriter struct {
	body    string
	code    []markdown.Span
	defined map[string]image
	move    func(address string) string
}

// MoveImages returns a body in which each local image has the address that move
// gives it, and is written as inline Markdown or HTML. One for which move returns "" keeps its address.
func MoveImages(body string, move func(address string) string) string {
	if !imageMark.MatchString(body) {
		return body
	}
	doc, err := markdown.New(markdown.Options{}).Parse("body", body)
	if err != nil {
		return body // the post service says why
	}
	r := rewriter{body: body, code: doc.Code(), defined: map[string]image{}, move: move}
	for _, at := range slices.Backward(definition.FindAllStringSubmatchIndex(body, -1)) { // the first wins
		if part := groups(body, at); !r.inCode(at[2]) {
			r.defined[labelKey(part[1])] = image{address: part[2], title: part[3]}
		}
	}
	return r.rewrite()
}

func (r rewriter) rewrite() string {
	var out strings.Builder
	done := 0
	for from := 0; ; {
		at := imageSyntax.FindStringSubmatchIndex(r.body[from:])
		if at == nil {
			return out.String() + r.body[done:]
		}
		for i := range at {
			at[i] += from
		}
		from = at[0] + 1 // a false start may hide an image
		if r.inCode(at[0]) || strings.HasSuffix(r.body[:at[0]], `\`) {
			continue
		}
		part := groups(r.body, at)
		found := r.read(part)
		address := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(found.address, "<"), ">"))
		var moved string
		if isLocal(address) {
			moved = r.move(address)
		}
		if moved == "" && (part[6]+part[8] != "" || spacedFile.MatchString(part[2])) { // these would be printed
			moved = destination(address)
		}
		if moved != "" {
			out.WriteString(r.body[done:at[0]] + found.write(part[5], moved))
			done, from = at[1], at[1]
		}
	}
}

// read makes sense of the groups of imageSyntax.
func (r rewriter) read(part []string) image {
	switch {
	case part[2] != "":
		return image{part[1], part[2], part[3]}
	case part[5] != "":
		return readTag(part[5])
	case part[6] != "":
		return image{label: escapeLabel(strings.Trim(part[7], `"'`)), address: strings.Trim(part[6], `"'`)}
	case part[8] != "":
		return readTag("<img " + part[8] + ">")
	}
	found := r.defined[labelKey(cmp.Or(part[4], part[1]))]
	found.label = part[1]
	return found
}

func firstToken(tag string) html.Token {
	tokens := html.NewTokenizer(strings.NewReader(tag))
	tokens.Next()
	return tokens.Token()
}

func readTag(tag string) image {
	values := map[string]string{}
	for _, attribute := range firstToken(tag).Attr {
		values[attribute.Key] = attribute.Val
	}
	caption := cmp.Or(values["caption"], values["title"])
	found := image{label: escapeLabel(cmp.Or(values["alt"], caption)), address: values["src"]}
	if caption != "" {
		found.title = `"` + strings.ReplaceAll(escapeLabel(caption), `"`, `\"`) + `"`
	}
	return found
}

var markInLabel = regexp.MustCompile("[\\\\\\[\\]*_`<&|]")

func escapeLabel(plain string) string {
	return markInLabel.ReplaceAllString(strings.Join(strings.Fields(plain), " "), `\$0`)
}

func labelKey(label string) string { return text.Fold(strings.Join(strings.Fields(label), " ")) }

func isLocal(address string) bool {
	return address != "" && (!remote.MatchString(address) || strings.HasPrefix(address, "file:"))
}

func (r rewriter) inCode(offset int) bool {
	return slices.ContainsFunc(r.code, func(s markdown.Span) bool { return s.Contains(offset) })
}

// groups returns the parts of a text that a match spans.
func groups(text string, at []int) (parts []string) {
	for pair := range slices.Chunk(at, 2) {
		parts = append(parts, text[max(pair[0], 0):max(pair[1], 0)])
	}
	return parts
}
