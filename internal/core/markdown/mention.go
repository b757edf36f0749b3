package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"plaza/internal/core/text"
)

// MaxMentions is how many different names of one document count as mentions.
// Further names stay text.
const MaxMentions = 50

// Mentions returns the distinct names that the document mentions, each as it
// was first typed. Code and the labels of links mention nobody.
func (d *Document) Mentions() []string {
	var names []string
	for _, m := range d.mentioned() {
		names = append(names, m.name)
	}
	return names
}

// Addressed returns those of Mentions that occur outside block quotes: the
// members to notify.
func (d *Document) Addressed() []string {
	var names []string
	for _, m := range d.mentioned() {
		if m.addressed {
			names = append(names, m.name)
		}
	}
	return names
}

// profiles returns the address of each known name by its key.
func (d *Document) profiles(profile func(name string) (string, bool)) map[string]string {
	if profile == nil {
		return nil
	}
	hrefs := map[string]string{}
	for _, m := range d.mentioned() {
		if href, ok := profile(m.name); ok {
			hrefs[m.key] = href
		}
	}
	return hrefs
}

type member struct {
	name, key string
	addressed bool
}

func (d *Document) mentioned() []member { return appendMentioned(nil, d.root, false) }

func appendMentioned(members []member, parent ast.Node, quoted bool) []member {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Link, *ast.Image:
		case *mention:
			if i := slices.IndexFunc(members, func(m member) bool { return m.key == n.key }); i >= 0 {
				members[i].addressed = members[i].addressed || !quoted
			} else if len(members) < MaxMentions {
				members = append(members, member{n.name, n.key, !quoted})
			}
		default:
			members = appendMentioned(members, n, quoted || n.Kind() == ast.KindBlockquote)
		}
	}
	return members
}

var kindMention = ast.NewNodeKind("Mention")

// mention is the node of an @name.
type mention struct {
	ast.BaseInline
	name, key string
}

func (*mention) Kind() ast.NodeKind { return kindMention }

func (m *mention) Dump(source []byte, level int) {
	ast.DumpHelper(m, source, level, map[string]string{"Name": m.name}, nil)
}

type mentionParser struct{}

func (mentionParser) Trigger() []byte { return []byte("@") }

func (mentionParser) Parse(parent ast.Node, block mdtext.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	before := block.Source()[:at.Start]
	if _, follows := parent.LastChild().(*mention); !follows && continuesWord(before) {
		return nil
	}
	const window = (text.MaxUsername + 2) * utf8.UTFMax // enough to see that a name is too long
	name := text.LeadingUsername(string(line[1:min(len(line), window)]))
	if bytes.HasSuffix(before, []byte("_")) {
		name = strings.TrimRight(name, "_") // _@amy_ is emphasis
	}
	if rest, ok := bytes.CutPrefix(line[1+len(name):], []byte("@")); ok && mailDomainLength(rest) > 0 {
		return nil // @amy@example.social belongs to another site
	}
	username, err := text.ParseUsername(name)
	if err != nil {
		return nil
	}
	block.Advance(1 + len(name))
	return &mention{name: name, key: username.Key()}
}

// continuesWord reports whether an @ after this text is inside a word or a
// path, as in li@host and example.com/@amy. CJK words need no space after them.
func continuesWord(before []byte) bool {
	if path, ok := bytes.CutSuffix(before, []byte("/")); ok {
		return bytes.Contains(path[wordStart(path, len(path), isDomainByte):], []byte("."))
	}
	r, _ := utf8.DecodeLastRune(bytes.TrimRight(before, `_+\`))
	return isWordRune(r) && !isEastAsian(r) && !text.IsBlank(string(r))
}
