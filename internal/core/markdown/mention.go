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

const (
	// MaxMentions is how many different names of one document count as mentions. Further names stay text.
	MaxMentions = 50
	// MaxLookups bounds the names that Mentions returns.
	MaxLookups = 300
)

// Mentions returns the distinct names that the document may mention, each as it was first typed. CJK text puts no
// space after a name, so @小明你好 gives 小明你好, 小明你 and 小明. Code and the labels of links mention nobody.
func (d *Document) Mentions() []string { return slices.Clone(d.mentions.names) }

// Addressed returns the members to notify: for each mention outside block quotes, the longest of its names that exists.
func (d *Document) Addressed(exists func(name string) bool) []string {
	var names []string
	known := d.mentions.resolve(func(name string) (string, bool) { return "", exists(name) })
	for _, m := range d.mentions.addressed {
		name, found := m.longest(known)
		if found && !slices.Contains(names, d.mentions.typed[name.key]) {
			names = append(names, d.mentions.typed[name.key])
		}
	}
	return names
}

// mentions are those of one document.
type mentions struct {
	names     []string
	typed     map[string]string      // the names, by their keys
	byRun     map[string][]candidate // by the folded letters after the @
	addressed []*mention
}

// candidate is a name that a mention's letters start with.
type candidate struct {
	characters int
	key        string
}

func (all *mentions) add(m *mention, quoted bool) {
	run := text.Fold(m.run)
	names, seen := all.byRun[run]
	if !seen && len(all.byRun) < MaxMentions {
		names = all.candidates(m.run)
		if len(names) > 0 {
			all.byRun[run] = names
		}
	}
	m.names = names
	if !quoted && len(names) > 0 {
		all.addressed = append(all.addressed, m)
	}
}

// candidates returns the names that a run of letters may start with, longest first. A name ends with the run, or
// beside a CJK letter. When lookups run short the longest are left out, and one is saved for each further mention.
func (all *mentions) candidates(run string) (names []candidate) {
	letters := []rune(run)
	room := MaxLookups - len(all.names) - (MaxMentions - len(all.byRun))
	first := len(all.names)
	for n := text.MinUsername; n <= min(len(letters), text.MaxUsername); n++ {
		if n < len(letters) && (room <= 0 || !endsName(letters[n-1], letters[n:])) {
			continue
		}
		username, err := text.ParseUsername(string(letters[:n]))
		if err != nil {
			continue
		}
		key := username.Key()
		names = append(names, candidate{n, key})
		if all.typed[key] == "" {
			all.typed[key] = string(letters[:n])
			all.names = append(all.names, all.typed[key])
			room--
		}
	}
	slices.Reverse(names)
	slices.Reverse(all.names[first:])
	return names
}

func endsName(last rune, rest []rune) bool {
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == '-') {
		rest = rest[1:]
	}
	return text.IsCJK(last) || text.IsCJK(rest[0])
}

// resolve returns the address of each name that exists, by its key.
func (all *mentions) resolve(lookup func(name string) (string, bool)) map[string]string {
	if lookup == nil {
		return nil
	}
	hrefs := map[string]string{}
	for key, name := range all.typed {
		if href, ok := lookup(name); ok {
			hrefs[key] = href
		}
	}
	return hrefs
}

var kindMention = ast.NewNodeKind("Mention")

// mention is the node of an at sign and the letters after it.
type mention struct {
	ast.BaseInline
	sign, run string
	names     []candidate
}

func (*mention) Kind() ast.NodeKind { return kindMention }

func (m *mention) Dump(source []byte, level int) {
	ast.DumpHelper(m, source, level, map[string]string{"Run": m.run}, nil)
}

func (m *mention) longest(known map[string]string) (candidate, bool) {
	for _, name := range m.names {
		if _, ok := known[name.key]; ok {
			return name, true
		}
	}
	return candidate{}, false
}

func (w *htmlWriter) mention(m *mention) {
	w.startText()
	name, found := m.longest(w.profiles)
	if !found || w.inLink() {
		w.text(m.sign + m.run)
		return
	}
	letters := []rune(m.run)
	length := min(name.characters, len(letters))
	link := w.open("a", "class", "mention", "href", w.profiles[name.key])
	w.text(m.sign + string(letters[:length]))
	w.closeFrom(link)
	w.text(string(letters[length:]))
}

type mentionParser struct{}

func (mentionParser) Trigger() []byte { return []byte("@") }

func (mentionParser) Parse(parent ast.Node, block mdtext.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	before := block.Source()[:at.Start]
	if _, follows := parent.LastChild().(*mention); !follows && continuesWord(before) {
		return nil
	}
	run := leadingRun(line[1:])
	if bytes.HasSuffix(before, []byte("_")) {
		run = strings.TrimRight(run, "_") // _@amy_ is emphasis
	}
	rest, more := bytes.CutPrefix(line[1+len(run):], []byte("@"))
	if domain := mailDomainLength(rest); more && domain > 0 { // @amy@example.social belongs to another site
		length := len(line) - len(rest) + domain
		block.Advance(length)
		return ast.NewTextSegment(at.WithStop(at.Start + length))
	}
	if utf8.RuneCountInString(run) < text.MinUsername {
		return nil
	}
	block.Advance(1 + len(run))
	return &mention{sign: "@", run: run}
}

// leadingRun returns the letters that s starts with and a name may have, without the "https" of an address after them.
func leadingRun(s []byte) string {
	const window = (text.MaxUsername + 2) * utf8.UTFMax // enough to see that a name is too long
	run := text.LeadingUsername(string(s[:min(len(s), window)]))
	if bytes.HasPrefix(s[len(run):], []byte("://")) {
		run = strings.TrimSuffix(strings.TrimSuffix(run, "https"), "http")
	}
	return run
}

// splitWideMention ends a text before its first mention with a full-width sign, at which goldmark calls no parser.
// The mention and the rest of the text become its next siblings.
func splitWideMention(t *ast.Text, source []byte) {
	const sign = "＠"
	if !bytes.Contains(t.Value(source), []byte(sign)) {
		return
	}
	parent := t.Parent()
	for !t.SoftLineBreak() && !t.HardLineBreak() { // an underscore in the name has split the text
		next, ok := t.NextSibling().(*ast.Text)
		if !ok || !t.Merge(next, source) {
			break
		}
		parent.RemoveChild(parent, next)
	}
	for at := t.Segment.Start; ; {
		i := bytes.Index(source[at:t.Segment.Stop], []byte(sign))
		if i < 0 {
			return
		}
		start := at + i
		at = start + len(sign)
		run := leadingRun(source[at:t.Segment.Stop])
		if utf8.RuneCountInString(run) < text.MinUsername || continuesWord(source[:start]) {
			continue
		}
		rest := ast.NewTextSegment(t.Segment.WithStart(at + len(run)))
		rest.SetSoftLineBreak(t.SoftLineBreak())
		rest.SetHardLineBreak(t.HardLineBreak())
		t.Segment.Stop = start
		t.SetSoftLineBreak(false)
		t.SetHardLineBreak(false)
		parent.InsertAfter(parent, t, rest)
		parent.InsertAfter(parent, t, &mention{sign: sign, run: run})
		return
	}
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
