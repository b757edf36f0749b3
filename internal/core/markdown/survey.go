package markdown

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

// surveyor finishes a tree once it is parsed, in the order in which it is read. After that nothing changes it.
type surveyor struct {
	*tree
	openTags map[string][]*tag // start tags without an end tag so far, by name
	quotes   int
	links    int
	steps    int // of the parse so far
}

func (t *tree) survey(steps int) {
	s := surveyor{tree: t, openTags: map[string][]*tag{}, steps: steps}
	s.children(t.root)
	done := 0
	for done < len(t.footnotes) { // the list grows if a footnote refers to further ones
		clear(s.openTags)
		s.children(t.footnotes[done])
		done++
	}
	slices.SortStableFunc(t.formulas, func(a, b *formula) int { return a.span.Start - b.span.Start })
}

func (s *surveyor) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		n = s.visit(n)
	}
}

// visit returns the node, or the one that has taken its place.
func (s *surveyor) visit(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *footnote, *ast.CodeSpan:
	case *ast.Image:
		walk(n, func(described ast.Node) {
			if f, ok := described.(*formula); ok {
				s.formulas = append(s.formulas, f)
			}
		})
		s.addCaption(n)
	case *ast.Text:
		splitWideMention(n, s.source)
		joinCJKLines(n, s.source)
	case *mention:
		if s.links == 0 && !s.within("a") && !s.within("code") {
			s.mentions.add(n, s.quotes > 0 || s.within("blockquote"))
		}
	case *formula:
		s.formulas = append(s.formulas, n)
	case *footnoteMark:
		s.number(n)
	case *tag:
		s.tag(n)
	case *ast.FencedCodeBlock:
		if languageOf(n, s.source) == "math" && n.Lines().Len() > 0 {
			paragraph := fencedFormula(n, s.source)
			n.Parent().ReplaceChild(n.Parent(), n, paragraph)
			return s.visit(paragraph)
		}
	case *ast.Heading:
		id := cutCustomID(n, s.source)
		s.children(n)
		s.addSection(section{node: n, level: n.Level, first: n.FirstChild()}, id)
	case *ast.Link:
		s.links++
		s.children(n)
		s.links--
	case *ast.Blockquote:
		outer := s.quotes
		if _, callout := n.FirstChild().(*calloutTitle); !callout {
			s.quotes++
		}
		s.children(n)
		s.quotes = outer
	default:
		s.children(n)
	}
	if n.Type() == ast.TypeBlock { // an inline element ends with its paragraph
		delete(s.openTags, "a")
		delete(s.openTags, "code")
	}
	return n
}

func (s *surveyor) within(element string) bool { return len(s.openTags[element]) > 0 }

func (s *surveyor) number(mark *footnoteMark) {
	if mark.note.number == 0 {
		s.footnotes = append(s.footnotes, mark.note)
		mark.note.number = len(s.footnotes)
	}
	mark.note.marks++
	mark.ordinal = mark.note.marks
}

// tag pairs an end tag with the latest start tag of its name, and hands out the id that a start tag asks for.
func (s *surveyor) tag(t *tag) {
	if elements[t.name] == unknown && t.name != "iframe" || voidElements[t.name] {
		return
	}
	open := s.openTags[t.name]
	if !t.end {
		s.openTags[t.name] = append(open, t)
		id := t.attribute("id")
		if t.name == "a" {
			id = cmp.Or(id, t.attribute("name"))
		}
		if len(id) <= maxID && validID.MatchString(id) && elements[t.name] > transparent {
			s.anchors.add(t, id)
		}
		return
	}
	if len(open) == 0 {
		return
	}
	start := open[len(open)-1]
	s.openTags[t.name] = open[:len(open)-1]
	start.partner, t.partner = t, start
	isHeading := len(t.name) == 2 && t.name[0] == 'h'
	// Only the innermost of nested headings counts, so that no text is read more than once.
	if isHeading && start.Parent() == t.Parent() && t.Parent().Kind() == ast.KindParagraph && s.isAfterSections(start) {
		s.addSection(section{node: start, level: int(t.name[1] - '0'), first: start.NextSibling(), end: t}, "")
	}
}

func (s *surveyor) isAfterSections(t *tag) bool {
	return len(s.sections) == 0 || s.sections[len(s.sections)-1].node.Pos() < t.Pos()
}

func (s *surveyor) addSection(heading section, id string) {
	s.sections = append(s.sections, heading)
	if s.anchors.of[heading.node] != "" {
		return
	}
	if id == "" {
		id = slug(textWriter{tree: s.tree, tex: true}.line(heading.first, heading.end))
	}
	s.anchors.add(heading.node, cmp.Or(id, "section"))
}

// joinCJKLines removes a line break where a space would be wrong: between Chinese or Japanese characters, and beside
// their punctuation.
func joinCJKLines(t *ast.Text, source []byte) {
	if !t.SoftLineBreak() || t.HardLineBreak() {
		return
	}
	before, _ := utf8.DecodeLastRune(edgeText(t, source, ast.Node.PreviousSibling, ast.Node.LastChild))
	after, _ := utf8.DecodeRune(edgeText(t.NextSibling(), source, ast.Node.NextSibling, ast.Node.FirstChild))
	joins := func(a, b rune) bool {
		unspaced := func(r rune) bool { return isEastAsian(r) && !unicode.Is(unicode.Hangul, r) }
		return unspaced(a) && (unspaced(b) || unicode.IsPunct(a) || strings.ContainsRune("“”‘’…—", b))
	}
	if joins(before, after) || joins(after, before) {
		t.SetSoftLineBreak(false)
	}
}

// edgeText returns the nearest text in one direction, starting with n, unless something else is nearer.
func edgeText(n ast.Node, source []byte, sibling, child func(ast.Node) ast.Node) []byte {
	const farthest = 8
	for range farthest {
		t, isText := n.(*ast.Text)
		switch {
		case n == nil:
			return nil
		case !isText:
			n = child(n)
		case t.Segment.IsEmpty():
			n = sibling(n)
		default:
			return t.Value(source)
		}
	}
	return nil
}
