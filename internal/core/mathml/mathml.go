// Package mathml turns formulas written in TeX into MathML Core, which browsers lay out without a script.
//
// It reads the part of LaTeX and amsmath that is written on the web, and is as lenient as MathJax about where
// \\ and & may stand. What MathML Core cannot say, such as a column's alignment, is a class that starts with
// "tex-". The site's style sheet for formulas gives those their meaning.
package mathml

import (
	"html"
	"strings"
	"unicode"
)

// Converter converts the formulas of one document, in order. Macros and labels carry over from each formula to
// the later ones, and all share one budget. The zero value is ready to use. It is not safe for concurrent use.
type Converter struct {
	// TextOnly saves the work of writing MathML.
	TextOnly bool

	macros  map[string]macro
	numbers numbering
	steps   int
	written int

	// Each formula uses the buffers of the one before.
	writer        writer
	tokens, input []token
}

// Formula is what some TeX becomes.
type Formula struct {
	MathML string // one <math> element, with the source as its annotation
	Text   string // on one line, as in α² + 1/2
}

// Convert converts the next formula. A display formula stands on a line of its own. The error is always a
// *fault.Error.
func (c *Converter) Convert(tex string, display bool) (Formula, error) {
	root, tex, err := c.read(tex, display)
	if err != nil {
		return Formula{}, err
	}
	w := &c.writer
	*w = writer{mathML: w.mathML[:0], text: w.text[:0], textOnly: c.TextOnly}
	if display {
		w.markup(`<math display="block"><semantics>`)
		w.element(root, displayStyle)
	} else {
		w.markup(`<math><semantics>`)
		w.element(root, textStyle)
	}
	w.markup(`<annotation encoding="application/x-tex">`, html.EscapeString(tex), `</annotation></semantics></math>`)
	size := max(len(w.mathML), len(w.text))
	c.written += size
	switch {
	case size > MaxOutput:
		return Formula{}, ErrTooComplex
	case c.written > MaxDocumentOutput:
		return Formula{}, ErrTooMany
	}
	return Formula{MathML: string(w.mathML), Text: w.text.line()}, nil
}

// read parses a formula, and also returns the source that it was parsed from.
func (c *Converter) read(tex string, display bool) (root *node, source string, err error) {
	switch {
	case len(tex) > MaxSource:
		return nil, "", ErrTooLong
	case c.steps >= MaxDocumentSteps || c.written >= MaxDocumentOutput:
		return nil, "", ErrTooMany
	}
	source = strings.TrimSpace(strings.Map(printable, tex))
	c.tokens = appendTokens(c.tokens[:0], source)
	p := parser{document: c, display: display, input: c.input[:0], scope: scope{size: 100}}
	root = p.formula(c.tokens)
	c.input = p.input
	c.steps += p.steps
	return root, source, p.err
}

// printable drops what XML cannot hold, and characters that take no room.
func printable(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case unicode.IsControl(r), r == '\u200b', r == '\ufeff', r == '\ufffe', r == '\uffff':
		return -1
	}
	return r
}
