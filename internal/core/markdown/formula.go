package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"plaza/internal/core/fault"
	"plaza/internal/core/mathml"
)

var kindFormula = ast.NewNodeKind("Formula")

// formula is the node of some TeX.
type formula struct {
	ast.BaseInline
	span    Span
	typed   string // with its delimiters
	tex     string
	display bool
}

func (*formula) Kind() ast.NodeKind { return kindFormula }

func (f *formula) Dump(source []byte, level int) {
	ast.DumpHelper(f, source, level, map[string]string{"TeX": f.tex}, nil)
}

type formulaParser struct{}

func (formulaParser) Trigger() []byte { return []byte(`$\`) }

func (formulaParser) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	m, lines := meterOf(pc), parent.Lines()
	content, _ := block.PeekLine()
	number, at := block.Position()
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

// ErrFormulasTooLarge is the Problem of a formula that there is no room for.
var ErrFormulasTooLarge = fault.New(fault.Invalid, "markdown_formulas_too_large",
	"The formulas up to here are too large for a text of this length. Use fewer or shorter macros.")

// conversion is what a formula became: MathML or a fault.
type conversion struct {
	mathML string
	fault  *fault.Error
}

// convertFormulas converts in the order of the source, since a macro holds from its definition on.
func (t *tree) convertFormulas() map[*formula]conversion {
	var converter mathml.Converter
	converted := make(map[*formula]conversion, len(t.formulas))
	room := storedLimit(t.source)
	for _, f := range t.formulas {
		if room < 0 {
			converted[f] = conversion{fault: ErrFormulasTooLarge}
			continue
		}
		mathML, err := converter.Convert(f.tex, f.display)
		if err != nil {
			converted[f] = conversion{fault: fault.From(err)}
			continue
		}
		room -= len(mathML)
		converted[f] = conversion{mathML: mathML}
	}
	return converted
}

func (w *htmlWriter) formula(f *formula) {
	result := w.conversions()[f]
	if result.fault == nil && w.formulaBytes+len(result.mathML) > w.formulaLimit {
		result.fault = ErrFormulasTooLarge
	}
	w.startText()
	if result.fault == nil {
		w.formulaBytes += len(result.mathML)
		w.markup(result.mathML)
		return
	}
	if len(w.problems) < MaxProblems {
		w.problems = append(w.problems, Problem{Line: w.lineOf(f.span.Start), Source: f.typed, Fault: result.fault})
	}
	// The tags count as a formula's bytes, and are left out with them, so that a bad formula never refuses a text.
	const opening, closing = `<code class="formula-source">`, "</code>"
	if w.formulaBytes+len(opening+closing) > w.formulaLimit {
		w.text(f.typed)
		return
	}
	w.formulaBytes += len(opening + closing)
	w.markup(opening)
	w.text(f.typed)
	w.markup(closing)
}
