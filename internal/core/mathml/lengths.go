package mathml

import (
	"math"
	"strconv"
	"strings"
)

// units gives each unit in em, for text of 10 pt.
var units = map[string]float64{
	"em": 1, "ex": 0.431, "mu": 1.0 / 18, "pt": 0.1, "bp": 0.1, "px": 0.075, "pc": 1.2, "dd": 0.107, "cc": 1.284,
	"mm": 0.2845, "cm": 2.845, "in": 7.227,
}

// spaces gives the fixed spaces in em.
var spaces = map[token]float64{
	`\,`: 3.0 / 18, `\thinspace`: 3.0 / 18, `\:`: 4.0 / 18, `\>`: 4.0 / 18, `\medspace`: 4.0 / 18, `\;`: 5.0 / 18,
	`\thickspace`: 5.0 / 18, controlSpace: 1.0 / 3, `\space`: 1.0 / 3, `\nobreakspace`: 1.0 / 3, `\enspace`: 0.5,
	`\enskip`: 0.5, `\quad`: 1, `\qquad`: 2, `\!`: -3.0 / 18, `\negthinspace`: -3.0 / 18,
	`\negmedspace`: -4.0 / 18, `\negthickspace`: -5.0 / 18,
}

func (p *parser) space(name token) *node {
	width, ok := spaces[name]
	switch name {
	case `\hspace`, `\mspace`, `\kern`, `\mkern`, `\hskip`, `\mskip`:
		p.accept("*")
		return gapOf(p.length(name))
	}
	if !ok {
		return nil
	}
	return gapOf(width)
}

// gapOf returns a space. MathML Core has no negative ones, so those are margins in three sizes.
func gapOf(width float64) *node {
	n := element("mspace").as(blank)
	switch {
	case width >= 0:
		return n.with("width", em(width, maxWidth))
	case width > -0.25:
		return n.withClass("back1")
	case width > -0.5:
		return n.withClass("back2")
	}
	return n.withClass("back3")
}

// em writes a length, clamped to a limit on either side of zero.
func em(length, limit float64) string {
	length = math.Round(max(-limit, min(length, limit))*100) / 100
	if length == 0 {
		return "0"
	}
	return strconv.FormatFloat(length, 'f', -1, 64) + "em"
}

// length reads a length in em, with or without braces.
func (p *parser) length(command token) float64 {
	var text string
	if p.peek() == "{" {
		text = p.word(command)
	} else {
		for letters := 0; letters < 2 && len(text) < 20 && p.peek() != endOfInput; {
			t := p.nextRaw()
			text += string(t)
			if isLetter(t[0]) {
				letters++
			}
		}
	}
	length, ok := parseLength(text)
	if !ok {
		p.badArgument(command)
	}
	return length
}

func parseLength(text string) (float64, bool) {
	text = strings.ReplaceAll(text, " ", "")
	number := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	unit, ok := units[text[len(number):]]
	if !ok || strings.Trim(number, "+-.0123456789") != "" || len(number) > 20 {
		return 0, false
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, false
	}
	return value * unit, true
}
