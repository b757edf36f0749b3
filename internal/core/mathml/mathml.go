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
	macros   map[string]macro
	labels   map[string]string // the number or tag that each \label stands for
	numbered int               // equations that were given a number
	steps    int
	written  int
}

// Convert returns one <math> element, with the source as its annotation. A display formula stands on a line of
// its own. The error is always a *fault.Error.
func (c *Converter) Convert(tex string, display bool) (string, error) {
	switch {
	case len(tex) > MaxSource:
		return "", ErrTooLong
	case c.steps >= MaxDocumentSteps || c.written >= MaxDocumentOutput:
		return "", ErrTooMany
	}
	tex = strings.TrimSpace(strings.Map(printable, tex))
	p := parser{document: c, display: display, scope: scope{size: 100}}
	root := p.formula(scan(tex))
	c.steps += p.steps
	if p.err != nil {
		return "", p.err
	}

	var w writer
	if display {
		w.WriteString(`<math display="block"><semantics>`)
		w.element(root, displayStyle)
	} else {
		w.WriteString(`<math><semantics>`)
		w.element(root, textStyle)
	}
	w.WriteString(`<annotation encoding="application/x-tex">`)
	w.WriteString(html.EscapeString(tex))
	w.WriteString(`</annotation></semantics></math>`)
	c.written += w.Len()
	switch {
	case w.Len() > MaxOutput:
		return "", ErrTooComplex
	case c.written > MaxDocumentOutput:
		return "", ErrTooMany
	}
	return w.String(), nil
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
