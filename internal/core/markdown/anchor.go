package markdown

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

// Heading is an entry of a document's contents.
type Heading struct {
	Level    int
	ID, Text string
}

var (
	pageIDs = strings.Fields(`main content toasts comments composer list reply reply-form pending-comment gone-comment
		body body-note captcha captcha-note processing sheet clips price buy buyer-status`)
	pagePrefixes = []string{"post-", "comment-", "replies-", "icon-", "editor-"}
	rowID        = regexp.MustCompile(`^[a-z][0-9]{6,}$`) // such as c and a comment's id

	// A counted repeat of a Unicode class takes megabytes to compile, so maxID is checked apart.
	customID = regexp.MustCompile(`[ \t]*\{:? *#([\pL\pN\pM_.-]+) *\}$`)
	validID  = regexp.MustCompile(`^[\pL\pN\pM_.-]+$`)
)

// maxID is the length of an id that an author gives, in bytes.
const maxID = 600

// reservedSuffix ends no id of a page.
const reservedSuffix = "_"

// Reserved reports whether the page around a document may use an id itself. An anchor that would have it gets an
// underscore at its end.
func Reserved(id string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(id, prefix) }
	return !strings.HasSuffix(id, reservedSuffix) &&
		(slices.Contains(pageIDs, id) || slices.ContainsFunc(pagePrefixes, hasPrefix) || rowID.MatchString(id))
}

// slug returns the id that GitHub gives a heading.
func slug(heading string) string {
	const longest = 150
	var id []rune
	for _, r := range strings.ToLower(heading) {
		switch {
		case len(id) == longest, unicode.Is(unicode.Variation_Selector, r):
		case r == ' ':
			id = append(id, '-')
		case r == '-', r == '_', unicode.In(r, unicode.L, unicode.N, unicode.M):
			id = append(id, r)
		}
	}
	return string(id)
}

// anchors hands out a document's ids.
type anchors struct {
	of      map[ast.Node]string
	taken   map[string]bool
	repeats map[string]int
	given   map[string]string // by the id that the author expects
}

func newAnchors() anchors {
	return anchors{map[ast.Node]string{}, map[string]bool{}, map[string]int{}, map[string]string{}}
}

// add gives a node the id that it wants, or the nearest that is free.
func (a anchors) add(n ast.Node, wanted string) {
	expected := wanted
	for {
		id := expected
		if Reserved(id) {
			id += reservedSuffix
		}
		if !a.taken[id] {
			a.of[n], a.taken[id], a.given[expected] = id, true, id
			return
		}
		a.repeats[wanted]++
		expected = wanted + "-" + strconv.Itoa(a.repeats[wanted])
	}
}

// retarget makes a link within the document lead to the id that its anchor was given.
func (a anchors) retarget(address string) string {
	fragment, local := strings.CutPrefix(address, "#")
	if !local {
		return address
	}
	plain, err := url.PathUnescape(fragment)
	if err != nil {
		return address
	}
	for _, expected := range []string{plain, slug(plain)} {
		if id, ok := a.given[expected]; ok {
			return "#" + id
		}
	}
	return address
}

// cutCustomID removes the {#id} that a heading ends with, and returns the id.
func cutCustomID(heading ast.Node, source []byte) string {
	lines := heading.Lines()
	if lines.Len() == 0 {
		return ""
	}
	line := lines.At(lines.Len() - 1)
	line = line.TrimRightSpace(source)
	match := customID.FindSubmatchIndex(source[line.Start:line.Stop])
	if match == nil || match[3]-match[2] > maxID || match[0] > 0 && source[line.Start+match[0]-1] == '\\' {
		return ""
	}
	cut := line.Start + match[0]
	for n := heading.LastChild(); n != nil; n = heading.LastChild() {
		t, isText := n.(*ast.Text)
		if isText && t.Segment.Start < cut {
			t.Segment.Stop = min(t.Segment.Stop, cut)
			break
		}
		if !isText && n.Pos() < cut {
			break
		}
		heading.RemoveChild(heading, n)
	}
	return string(source[line.Start+match[2] : line.Start+match[3]])
}

// section is a heading, in Markdown or in HTML. Its text is the siblings from first up to end.
type section struct {
	node       ast.Node
	level      int
	first, end ast.Node
}

func (t *tree) headings() []Heading {
	var headings []Heading
	for _, s := range t.sections {
		words := textWriter{tree: t}.line(s.first, s.end)
		if words != "" {
			headings = append(headings, Heading{Level: s.level, ID: t.anchors.of[s.node], Text: words})
		}
	}
	return headings
}

// idOf returns the id to write on a node, if it has one.
func (w *htmlWriter) idOf(n ast.Node) string {
	if w.scope != "" {
		return ""
	}
	return w.anchors.of[n]
}

var contentsMarker = regexp.MustCompile(`^(?i:\[toc\]|\[\[_?toc_?\]\])$`)

func isContentsMarker(n ast.Node, source []byte) bool {
	lines := n.Lines()
	return lines.Len() == 1 && n.FirstChild() != nil && n.FirstChild().Kind() == ast.KindText &&
		contentsMarker.Match(lineAt(lines, 0, source))
}

// contents writes the headings as nested lists, at the first [TOC] only.
func (w *htmlWriter) contents() {
	if w.wroteContents || len(w.outline) == 0 {
		return
	}
	w.wroteContents = true
	outer := w.open("ul", "class", "prose-contents")
	levels := []int{w.outline[0].Level} // of the open lists
	for i, heading := range w.outline {
		for len(levels) > 1 && heading.Level <= levels[len(levels)-2] {
			levels = levels[:len(levels)-1]
		}
		if i > 0 && heading.Level > levels[len(levels)-1] {
			levels = append(levels, heading.Level)
			w.open("ul")
		}
		levels[len(levels)-1] = heading.Level
		w.closeFrom(outer + 2*len(levels) - 1)
		w.open("li")
		link := w.open("a", "href", "#"+url.PathEscape(heading.ID))
		w.text(heading.Text)
		w.closeFrom(link)
	}
	w.closeFrom(outer)
}
