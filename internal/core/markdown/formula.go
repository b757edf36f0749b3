package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

var kindFormula = ast.NewNodeKind("Formula")

// formula is the node of some TeX.
type formula struct {
	ast.BaseInline
	span    Span
	typed   string // with its delimiters
	tex     string
	display bool
	label   string // set if this is a \ref or an \eqref in prose
}

func (*formula) Kind() ast.NodeKind { return kindFormula }

func (f *formula) Dump(source []byte, level int) {
	ast.DumpHelper(f, source, level, map[string]string{"TeX": f.tex}, nil)
}

var proseReference = regexp.MustCompile(`^\\(?:eq)?ref\{( ?[^\s{}\\$<>][^\n{}\\$<>]{0,99})\}`)

// referenceAt returns the \ref or \eqref that some prose starts with, or nil.
func referenceAt(prose []byte) *formula {
	if prose[0] != '\\' {
		return nil
	}
	match := proseReference.FindSubmatch(prose[:min(len(prose), 512)])
	if match == nil {
		return nil
	}
	return &formula{typed: string(match[0]), tex: string(match[0]), label: string(bytes.TrimSpace(match[1]))}
}

type formulaParser struct{}

func (formulaParser) Trigger() []byte { return []byte(`$\`) }

func (formulaParser) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	m, lines := meterOf(pc), parent.Lines()
	content, _ := block.PeekLine()
	number, at := block.Position()
	if f := referenceAt(content); f != nil {
		f.span = Span{at.Start, at.Start + len(f.typed)}
		block.Advance(len(f.typed))
		return f
	}
	line := Span{lines.At(number).Start, at.Stop}
	found, ok := m.findFormula(at.Start, lines.At(lines.Len()-1).Stop, line)
	if !ok {
		dollars := len(content) - len(bytes.TrimLeft(content, "$"))
		if dollars < 2 {
			return nil
		}
		block.Advance(dollars)
		return ast.NewTextSegment(at.WithStop(at.Start + dollars))
	}
	typed := readUntil(block, found.Stop)
	opener, closer := found.tex.Start-found.Start, found.Stop-found.tex.Stop
	if len(typed) < opener+closer {
		return nil
	}
	tex := typed[opener : len(typed)-closer]
	alone := m.startsLine(found.Start, line) && m.endsLine(found.Stop) && parent.Kind() != gfm.KindTableCell
	display := found.display ||
		found.mayDisplay && (alone || strings.HasPrefix(tex, "\n") || blockSyntax.MatchString(tex))
	return &formula{span: found.Span, typed: typed, tex: strings.TrimSpace(tex), display: display}
}

// readUntil returns a block's text up to an offset, without the indentation and quote marks between its lines.
func readUntil(block mdtext.Reader, stop int) string {
	var read strings.Builder
	for {
		line, at := block.PeekLine()
		if line == nil || at.Start >= stop {
			return read.String()
		}
		if stop <= at.Stop {
			line = line[:len(line)-(at.Stop-stop)]
			read.Write(line)
			block.Advance(len(line))
			return read.String()
		}
		read.Write(line)
		block.AdvanceLine()
	}
}

// fencedFormula returns a paragraph to stand in place of a ```math block.
func fencedFormula(fence *ast.FencedCodeBlock, source []byte) ast.Node {
	tex := strings.TrimSpace(string(fence.Lines().Value(source)))
	paragraph := ast.NewParagraph()
	paragraph.SetPos(fence.Pos())
	paragraph.AppendChild(paragraph, &formula{span: spanOf(fence.Lines()), typed: tex, tex: tex, display: true})
	return paragraph
}

// captionPart is a piece of a picture's title: text, and then perhaps a formula.
type captionPart struct {
	text    string
	formula *formula
}

// addCaption finds the formulas in a picture's title. Pictures that share a link definition share them too.
func (s *surveyor) addCaption(image *ast.Image) {
	title := image.Title
	if !bytes.ContainsAny(title, `$\`) || s.captions[string(title)] != nil {
		return
	}
	m := &meter{source: title, steps: s.steps}
	var parts []captionPart
	copied := 0
	for i := 0; i < len(title); i++ {
		if title[i] != '$' && title[i] != '\\' {
			continue
		}
		f := referenceAt(title[i:])
		if found, ok := m.findFormula(i, len(title), Span{0, len(title)}); ok {
			f = &formula{typed: string(m.at(found.Span)), tex: string(bytes.TrimSpace(m.at(found.tex)))}
		}
		if f == nil {
			if title[i] == '\\' {
				i++
			}
			continue
		}
		f.span = Span{image.Pos(), image.Pos()}
		s.formulas = append(s.formulas, f)
		parts = append(parts, captionPart{decode(title[copied:i]), f})
		copied = i + len(f.typed)
		i = copied - 1
	}
	s.steps = m.steps
	s.captions[string(title)] = append(parts, captionPart{text: decode(title[copied:])})
}

func (t *tree) caption(image *ast.Image) []captionPart {
	if parts := t.captions[string(image.Title)]; parts != nil {
		return parts
	}
	return []captionPart{{text: decode(image.Title)}}
}
