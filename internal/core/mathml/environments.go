package mathml

import (
	"slices"
	"strings"
)

// layout says how an environment sets its table.
type layout struct {
	class       string
	style       style
	left, right string
	columns     [][]string // the classes of each column's cells
	equations   bool       // each line may have a tag
}

var environments = map[string]layout{
	"matrix":      {},
	"pmatrix":     {left: "(", right: ")"},
	"bmatrix":     {left: "[", right: "]"},
	"Bmatrix":     {left: "{", right: "}"},
	"vmatrix":     {left: "|", right: "|"},
	"Vmatrix":     {left: "‖", right: "‖"},
	"smallmatrix": {class: "small", style: scriptStyle},
	"subarray":    {class: "small", style: scriptStyle},
	"array":       {class: "array"},
	"darray":      {class: "array", style: displayStyle},
	"cases":       {class: "cases", left: "{"},
	"dcases":      {class: "cases", left: "{", style: displayStyle},
	"rcases":      {class: "cases", right: "}"},
	"drcases":     {class: "cases", right: "}", style: displayStyle},
	"aligned":     {class: "aligned", style: displayStyle},
	"alignedat":   {class: "aligned", style: displayStyle},
	"split":       {class: "aligned", style: displayStyle},
	"gathered":    {class: "gathered", style: displayStyle},
	"align":       {class: "aligned", style: displayStyle, equations: true},
	"alignat":     {class: "aligned", style: displayStyle, equations: true},
	"flalign":     {class: "aligned", style: displayStyle, equations: true},
	"gather":      {class: "gathered", style: displayStyle, equations: true},
	"multline":    {class: "multline", style: displayStyle},
	"eqnarray":    {class: "eqnarray", style: displayStyle, equations: true, columns: [][]string{{"r"}, nil, {"l"}}},
}

func (p *parser) environment(command token) *node {
	if command != `\begin` {
		return nil
	}
	name := p.word(command)
	opener := token(`\begin{` + shorten(name) + `}`)
	var n *node
	switch strings.TrimSuffix(name, "*") {
	case "equation", "displaymath", "math":
		n = p.body(endOfInput)
	default:
		n = p.tabular(opener, name)
	}
	if p.next() != `\end` || p.word(`\end`) != name {
		p.unbalanced(opener)
	}
	return n
}

func (p *parser) tabular(opener token, name string) *node {
	name, starred := strings.CutSuffix(name, "*")
	l, ok := environments[name]
	if !ok {
		p.fail(ErrUnknownCommand.With("command", string(opener)))
	}
	switch {
	case strings.HasSuffix(name, "array") && name != "eqnarray":
		p.rawOption()
		l.columns = columns(p.rawArgument(opener))
	case strings.HasSuffix(name, "at"):
		p.rawArgument(opener)
	case strings.HasSuffix(name, "matrix") && starred:
		alignment, _ := p.rawOption()
		if len(alignment) == 1 {
			l.columns = columns(slices.Repeat(alignment, MaxColumns))
			p.spend(MaxColumns)
		}
	}
	outer := p.enter()
	defer p.leave(outer)
	p.scope.closer = endOfInput
	// In LaTeX, aligned has no tags of its own. On the web they are written there all the same.
	lines := p.lines(l.equations || l.class == "aligned" && p.tagsAhead())
	return fenced(l.left, p.table(lines, l), l.right)
}

// tagsAhead reports whether several \tag commands come before the next \end.
func (p *parser) tagsAhead() bool {
	tags := 0
	for i, t := range slices.Backward(p.input) {
		// A macro can hide the \end, so the search is paid for.
		if t == `\end` || t == `\begin` || i%8 == 0 && !p.spend(1) {
			break
		}
		if t == `\tag` {
			tags++
		}
	}
	return tags > 1
}

// columns reads a description such as {r|cl}. What is in braces, as in p{2cm} or @{}, is skipped.
func columns(description []token) [][]string {
	var out [][]string
	var pending []string
	depth := 0
	for _, t := range description {
		switch {
		case t == "{":
			depth++
		case t == "}":
			depth--
		case depth > 0:
		case t == "l", t == "r":
			out, pending = append(out, append(pending, string(t))), nil
		case t == "p":
			out, pending = append(out, append(pending, "l")), nil
		case t == "c":
			out, pending = append(out, pending), nil
		case t != "|" && t != ":":
		case len(out) == 0:
			pending = []string{"before"}
		case !slices.Contains(out[len(out)-1], "after"):
			out[len(out)-1] = append(out[len(out)-1], "after")
		}
	}
	return out
}
