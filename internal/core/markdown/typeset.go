package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"plaza/internal/core/fault"
	"plaza/internal/core/mathml"
)

// ErrFormulasTooLarge is the Problem of a formula that there is no room for.
var ErrFormulasTooLarge = fault.New(fault.Invalid, "markdown_formulas_too_large",
	"The formulas up to here are too large for a text of this length. Use fewer or shorter macros.")

// conversion is what a formula became, or why it failed. A reference in prose has only text.
type conversion struct {
	mathml.Formula
	fault *fault.Error
}

// convertFormulas converts in the order of the source, since a macro holds from its definition on.
func (t *tree) convertFormulas() map[*formula]conversion {
	converter := mathml.Converter{TextOnly: t.textOnly}
	converter.ReadLabels(func(yield func(string, bool) bool) {
		for _, f := range t.formulas {
			if f.label == "" && !yield(f.tex, f.display) {
				return
			}
		}
	})
	converted := make(map[*formula]conversion, len(t.formulas))
	room := storedLimit(t.source)
	for _, f := range t.formulas {
		var result conversion
		switch {
		case f.label != "":
			result.Text = referenceText(&converter, f)
		case room < 0:
			result.fault = ErrFormulasTooLarge
		default:
			var err error
			result.Formula, err = converter.Convert(f.tex, f.display)
			if err != nil {
				result.fault = fault.From(err)
			}
		}
		room -= max(len(result.MathML), len(result.Text))
		converted[f] = result
	}
	return converted
}

// referenceText leaves a reference as it was typed if no equation has its label, since the text may be about LaTeX.
func referenceText(converter *mathml.Converter, f *formula) string {
	number, ok := converter.Number(f.label)
	switch {
	case !ok:
		return f.typed
	case strings.HasPrefix(f.typed, `\eqref`):
		return "(" + number + ")"
	}
	return number
}

// A browser may break a line on either side of a formula, even where it would never break text. So these marks go
// into one span with the formula that they touch.
const (
	openingMarks = "([“‘（「『《〈【"
	closingMarks = `.,;:!?)]%'"…”’。，、；：！？）」』》〉】`
	mostMarks    = 3

	nowrapStart, nowrapEnd = `<span class="nowrap">`, "</span>"
)

func isInlineFormula(n ast.Node) bool {
	f, ok := n.(*formula)
	return ok && f != nil && !f.display && f.label == ""
}

// splitMarks cuts from a text the marks that belong to the formulas before and after it.
func splitMarks(t *ast.Text, source []byte) (closing, rest, opening []byte) {
	beforeFormula := isInlineFormula(t.NextSibling()) && !t.SoftLineBreak() && !t.HardLineBreak()
	return cutMarks(t.Value(source), isInlineFormula(t.PreviousSibling()), beforeFormula)
}

func cutMarks(raw []byte, afterFormula, beforeFormula bool) (closing, rest, opening []byte) {
	start, stop := 0, len(raw)
	for i := 0; i < mostMarks && afterFormula; i++ {
		r, size := utf8.DecodeRune(raw[start:])
		if !strings.ContainsRune(closingMarks, r) {
			break
		}
		start += size
	}
	for i := 0; i < mostMarks && beforeFormula; i++ {
		r, size := utf8.DecodeLastRune(raw[:stop])
		if !strings.ContainsRune(openingMarks, r) || bytes.HasSuffix(raw[:stop-size], []byte(`\`)) {
			break
		}
		stop -= size
	}
	return raw[:start], raw[start:stop], raw[stop:]
}

// formula writes a formula, and the marks that words has left to it.
func (w *htmlWriter) formula(f *formula) {
	var opening, closing []byte
	if t, ok := f.PreviousSibling().(*ast.Text); ok {
		_, _, opening = splitMarks(t, w.source)
	}
	if t, ok := f.NextSibling().(*ast.Text); ok {
		closing, _, _ = splitMarks(t, w.source)
	}
	w.markedFormula(string(opening), f, string(closing))
}

func (w *htmlWriter) markedFormula(opening string, f *formula, closing string) {
	w.startText()
	result := w.conversions()[f]
	if f.label != "" {
		w.text(result.Text)
		return
	}
	var start, end string
	if opening != "" || closing != "" {
		start, end = nowrapStart, nowrapEnd
	}
	if result.fault == nil && !w.takeSpare(len(start)+len(result.MathML)+len(end)) {
		result.fault = ErrFormulasTooLarge
	}
	if result.fault != nil {
		w.text(opening)
		w.formulaSource(f, result.fault)
		w.text(closing)
		return
	}
	w.markup(start)
	w.text(opening)
	w.markup(result.MathML)
	w.text(closing)
	w.markup(end)
}

func (w *htmlWriter) formulaSource(f *formula, cause *fault.Error) {
	if len(w.problems) < MaxProblems {
		w.problems = append(w.problems, Problem{Line: w.lineOf(f.span.Start), Source: f.typed, Fault: cause})
	}
	const start, end = `<code class="formula-source">`, "</code>"
	if !w.takeSpare(len(start + end)) {
		w.text(f.typed)
		return
	}
	w.markup(start)
	w.text(f.typed)
	w.markup(end)
}

// takeSpare reports whether there is room for markup that can be left out, and counts it with the formulas. Such
// markup never makes a text too large.
func (w *htmlWriter) takeSpare(size int) bool {
	if w.formulaBytes+size > w.formulaLimit {
		return false
	}
	w.formulaBytes += size
	return true
}

func (w *htmlWriter) figureCaption(image *ast.Image) {
	w.open("figcaption")
	parts := w.caption(image)
	_, rest, opening := cutMarks([]byte(parts[0].text), false, isInlineFormula(parts[0].formula))
	for i, next := range parts[1:] {
		w.text(string(rest))
		closing, nextRest, nextOpening := cutMarks(
			[]byte(next.text), isInlineFormula(parts[i].formula), isInlineFormula(next.formula))
		w.markedFormula(string(opening), parts[i].formula, string(closing))
		rest, opening = nextRest, nextOpening
	}
	w.text(string(rest))
}

// mathMLBytes is the size of all the formulas that converted.
func (t *tree) mathMLBytes() (size int) {
	if len(t.formulas) == 0 {
		return 0
	}
	for _, result := range t.conversions() {
		size += len(result.MathML) + len(nowrapStart+nowrapEnd)
	}
	return size
}
