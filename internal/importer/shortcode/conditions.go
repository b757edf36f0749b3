package shortcode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// isControl reports whether a tag decides if its text is shown.
func isControl(t tag) bool {
	return t.syntax == liquidTag && slices.Contains([]string{"if", "unless", "case", "for", "tablerow"}, t.name)
}

// writeLoop leaves out a loop that is only the frame for its variables. Any other may have run no time at all.
func writeLoop(c call) string {
	switch {
	case !c.paired:
		return writeUnclosed(c)
	case strings.Contains(c.inner, "{{"):
		c.hiding.found = true
		c.lose("the loop %.60q is not run, and is left out", oneLine(c.text))
		return ""
	}
	return c.hide(fmt.Sprintf("the loop %.60q is not run", oneLine(c.text)), c.inner)
}

// writeUnclosed is for a condition or a loop without an end. Outside a site that runs them, it is only an example.
func writeUnclosed(c call) string {
	if c.Dialect != Plain || c.depth >= maxNesting {
		c.hiding.fail("the end of a condition or a loop in it cannot be found")
	}
	return writeUnknown(c)
}

// writeBranch writes the branch of an if or a case that the old site showed.
func writeBranch(c call) string {
	if !c.paired {
		return writeUnclosed(c)
	}
	c.hiding.found = true
	for i, b := range c.branches() {
		holds, known := c.holds(b.condition)
		if !known {
			why := fmt.Sprintf("the condition %.60q cannot be worked out", oneLine(b.condition))
			return c.hide(why, c.inner[b.start:])
		}
		if holds != (i == 0 && c.name == "unless") {
			return c.expand(c.inner[b.start:b.end], c.depth+1)
		}
	}
	return ""
}

// branch is a part of a tag's text.
type branch struct {
	condition  string
	start, end int
}

func (c call) branches() []branch {
	all := []branch{{condition: c.text, end: len(c.inner)}}
	if c.name == "case" {
		all[0].condition = "false"
	}
	code, depth, isRaw := c.findCode(c.inner), 0, false
	for _, t := range scan(c.inner) {
		switch {
		case t.name == "raw":
			isRaw = !t.closes
		case isRaw, t.syntax != liquidTag, code.has(t.start) && !c.LiquidInCode:
		case isControl(t) && t.closes:
			depth--
		case isControl(t):
			depth++
		case depth == 0 && slices.Contains([]string{"else", "elsif", "elif", "elseif", "when"}, t.name):
			c.losses.pass(c.inner[t.start:t.end])
			all[len(all)-1].end = t.start
			all = append(all, branch{c.conditionOf(t), t.end, len(c.inner)})
		}
	}
	return all
}

func (c call) conditionOf(t tag) string {
	if t.name != "when" {
		return cmp.Or(t.text, "true")
	}
	var tests []string
	for _, value := range operand.FindAllString(t.text, 100) {
		if value != "or" {
			tests = append(tests, c.text[:min(len(c.text), 200)]+" == "+value)
		}
	}
	return strings.Join(tests, " or ")
}
