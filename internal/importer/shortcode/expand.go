package shortcode

import (
	"cmp"
	"slices"
	"strings"
)

// maxNesting bounds the work on blocks within blocks. Deeper ones are left out, and keep their text.
const maxNesting = 8

// call is a tag that is being converted.
type call struct {
	*converter
	tag
	arguments

	typed    string // the opening tag
	inner    string
	paired   bool
	inCode   bool
	ownLines bool // nothing else is on its first and last line
	depth    int
}

func (c call) lose(format string, args ...any) {
	if !c.isCode { // there, each tag is reported once as it is run
		c.losses.add(c.typed, format, args...)
	}
}

// commaParts returns the arguments of a tag that has commas between them, as those of Hexo's themes do.
func (c call) commaParts() []string {
	parts := strings.Split(c.text+",,", ",")
	for i, part := range parts {
		parts[i] = strings.Trim(part, " \t\n\"'")
	}
	return parts
}

// expand converts the tags in a text.
func (c *converter) expand(text string, depth int) string {
	tags := scan(text)
	if len(tags) == 0 {
		return text
	}
	code := c.findCode(text)
	if c.IsZola {
		readZolaTags(tags, code)
	}
	tags, closers := c.pair(tags, code)

	var out output
	copied := 0
	for i := 0; i < len(tags) && *c.written <= maxWritten; i++ {
		t := tags[i]
		out.WriteString(text[copied:t.start])
		copied = t.end
		if t.closes {
			continue
		}
		current := call{converter: c, tag: t, typed: text[t.start:t.end], inCode: code.has(t.start), depth: depth}
		if last := closers[i]; last > 0 && depth < maxNesting {
			current.paired, current.inner = true, text[t.end:tags[last].start]
			copied, i = tags[last].end, last
		}
		current.ownLines = depth == 0 && hasOwnLines(text, t.start, copied)
		before := out.Len()
		if t.syntax == variable {
			current.writeVariable(&out, text[copied:])
		} else {
			current.writeTag(&out, text[copied:])
		}
		*c.written += out.Len() - before
	}
	return out.String() + text[copied:]
}

// runs reports whether a tag is to be converted, and is not text.
func (c *converter) runs(t tag, in enclosure) bool {
	switch {
	case t.name == "raw" && t.syntax == liquidTag && (in == inFormula || in == inCode && c.Dialect == Jekyll):
		return true // it was never shown
	case in != inProse:
		return c.LiquidInCode && in != inComment && (isControl(t) || t.syntax == liquidTag && t.name == "comment")
	case t.syntax == variable:
		return c.Dialect == Jekyll || c.Dialect == Hexo || siteAddress.MatchString(t.text) ||
			c.Dialect == Plain && siteVariable.MatchString(t.text)
	case c.Dialect == Plain, (c.Dialect == Hugo) == (t.syntax == hugoTag):
		return true
	}
	// Another generator's tag is left over from an earlier move, or else an example of how to program it.
	r := ruleFor(t.name)
	return r.write != nil && (!r.isTemplate || t.name == "raw" || t.name == "comment")
}

// pair returns the tags that run, and for each the index of the one that closes it, or 0.
func (c *converter) pair(all []tag, code code) (tags []tag, closers []int) {
	ends := map[string][]int{}
	for i, t := range all {
		if t.closes {
			ends[t.name] = append(ends[t.name], i)
		}
	}
	open := map[string][]int{}
	for i := 0; i < len(all); i++ {
		t := all[i]
		if !c.runs(t, code.at(t.start)) {
			continue
		}
		next, _ := slices.BinarySearch(ends[t.name], i)
		opens := !t.closes && !t.isEmpty && next < len(ends[t.name])
		closes := t.closes && len(open[t.name]) > 0
		if code.has(t.start) && !opens && !closes || t.name == "comment" && !opens {
			continue
		}
		tags, closers = append(tags, t), append(closers, 0)
		switch stack := open[t.name]; {
		case opens && ruleFor(t.name).inner == verbatim:
			if t.name == "comment" {
				i = commentCloser(all, i, ends[t.name])
			} else {
				i = ends[t.name][next]
			}
			closers[len(tags)-1] = len(tags)
			tags, closers = append(tags, all[i]), append(closers, 0)
		case opens:
			open[t.name] = append(stack, len(tags)-1)
		case closes:
			closers[stack[len(stack)-1]] = len(tags) - 1
			open[t.name] = stack[:len(stack)-1]
		}
	}
	return tags, closers
}

// commentCloser returns the index of the tag that closes a comment, within which others may nest, or else the last end.
func commentCloser(all []tag, opener int, ends []int) int {
	depth, last := 0, ends[len(ends)-1]
	for i := opener; i < last; i++ {
		switch {
		case all[i].name != "comment":
		case !all[i].closes:
			depth++
		case depth == 1:
			return i
		default:
			depth--
		}
	}
	return last
}

func (c call) writeTag(out *output, after string) {
	if why := c.whyPrivate(); why != "" {
		out.WriteString(c.hide(why, cmp.Or(c.inner, c.text)))
		return
	}
	if c.inCode && c.name != "raw" {
		c.converter = c.withinCode()
		c.losses.addInCode(c.typed, "Jekyll ran the tag %s in code too; what it did not show is left out", c.name)
	}
	r := ruleFor(c.name)
	if r.write == nil {
		r = rule{write: writeUnknown, layout: byPosition}
	}
	if c.syntax == liquidTag && strings.Contains(c.text, "{{") {
		c.text = c.fillIn(c.text)
	}
	c.arguments = readArguments(c.text)
	if r.inner == verbatim && len(c.notes) > 0 {
		c.inner = c.withoutNotes(c.inner)
	}
	if r.layout != inline {
		c.inner = dedent(strings.ReplaceAll(c.inner, "\n"+out.indent(), "\n"))
	}
	outer := c.converter
	isParked := c.parked != nil && !r.isTemplate
	if isParked {
		nested := *outer
		nested.parked = nil
		c.converter = &nested
	}
	if r.inner == converted {
		c.inner = c.expand(c.inner, c.depth+1)
		if r.layout != inline {
			c.inner = TrimBlankLines(c.inner)
		}
	}
	written := r.write(c)
	if isParked && written != "" && !isReference(written) {
		written = outer.park(written)
	}
	out.place(written, r.layout, after)
}

// dedent takes off the indentation that all lines of a block's text have.
func dedent(inner string) string {
	lines := strings.Split(inner, "\n")
	least := len(inner)
	for _, line := range lines[1:] {
		if !isBlank(line) {
			least = min(least, len(line)-len(strings.TrimLeft(line, " \t")))
		}
	}
	lines[0] = strings.TrimLeft(lines[0], " \t")
	if lines[0] != "" { // the text starts beside its tag, so the indentation below is its own
		least = 0
	}
	for i, line := range lines[1:] {
		lines[i+1] = line[min(least, len(line)):]
	}
	return TrimBlankLines(strings.Join(lines, "\n"))
}
