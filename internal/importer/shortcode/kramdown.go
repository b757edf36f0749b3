package shortcode

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const attributeListSyntax = `\{:(?:[\w-]+:)?[ \t]*(?:(?:[.#][\pL\d_:-]+` +
	`|[\w-]+ ?= ?(?:"[^"{}\n]*"|'[^'{}\n]*'|[\w%-]+)|toc|no_toc|footnotes)[ \t,;]*)*\}`

var (
	attributeList = regexp.MustCompile(attributeListSyntax + `|\{::(?:nomarkdown|options)[^{}\n]*\}|\{:/\w*\}`)
	// blockAttributes captures the indentation and the lists of a line that has nothing else.
	blockAttributes = regexp.MustCompile(`^([ \t>]*)((?:` + attributeListSyntax + `[ \t]*)+)$`)
	calloutClass    = regexp.MustCompile(`\.(?:prompt-|notice--|alert-|box-|block-)([a-z]+)|\.notice\b`)
	anchor          = regexp.MustCompile(`[:\s]#([\w-]+)`)
	contentsMark    = regexp.MustCompile(`[:\s]toc\b`)
	listItem        = regexp.MustCompile(`^[ \t>]*([-*+]|\d+\.)\s`)

	definitions = regexp.MustCompile(
		`(?m)^([^\s:#>|<].*)\n\n?((?::[ \t]+\S.*(?:\n[ \t]+\S.*)*(?:\n|\z))+)`)
	abbreviationLine = regexp.MustCompile(`(?m)^\*\[([^\[\]\n]{1,50})\]:[ \t]*(.*)\n?`)
	tableRule        = regexp.MustCompile(`^[ |:+]*-[ |:+-]*$`)
)

// convertKramdown converts what the Markdown of Jekyll has beyond Plaza's. Hugo and Hexo have some of it too.
func (c *converter) convertKramdown(body string) string {
	if strings.Contains(body, "{:") {
		body = c.replace(applyBlockAttributes(body), attributeList, func([]string) string { return "" })
	}
	if c.Dialect == Jekyll {
		body = mendTables(body)
	}
	if strings.Contains(body, "\n:") {
		body = strings.ReplaceAll(c.replace(body, definitions, writeDefinitions), "</dd>\n</dl>\n\n<dl>\n", "</dd>\n")
	}
	if strings.Contains(body, "*[") {
		body = c.markAbbreviations(body)
	}
	return body
}

// applyBlockAttributes gives a block what the line below it asks for: to be the contents or a callout, or an anchor.
func applyBlockAttributes(body string) string {
	var out []string
	start := 0 // of the block above
	lines := linesOf(body)
	for i, l := range lines {
		part := blockAttributes.FindStringSubmatch(l.text)
		if part == nil || l.isCode {
			out = append(out, l.text)
			if isBlank(l.text) && !l.isOpen {
				start = len(out)
			}
			continue
		}
		above, last := out[start:], len(out)-1
		class, id := calloutClass.FindStringSubmatch(part[2]), anchor.FindStringSubmatch(part[2])
		switch {
		case contentsMark.MatchString(part[2]):
			if len(above) > 0 && listItem.MatchString(out[last]) {
				out = out[:last]
			}
			if len(out) > start {
				out = append(out, "")
			}
			out = append(out, "[TOC]")
		case len(above) == 0:
			continue
		case class != nil && part[1] == "":
			text := strings.Join(above, "\n")
			if strings.HasPrefix(text, ">") {
				text = strings.NewReplacer("\n> ", "\n", "\n>", "\n").Replace("\n" + text)[1:]
			}
			out = append(out[:start], callout(calloutKinds[class[1]], "", text))
		case id != nil && strings.HasPrefix(out[last], "#"):
			out[last] += " {#" + id[1] + "}"
		}
		if i+1 < len(lines) && !isBlank(lines[i+1].text) { // the line also ended the block
			out = append(out, strings.TrimRight(part[1], " \t"))
		}
		start = len(out)
	}
	return strings.Join(out, "\n")
}

// mendTables writes as Plaza needs them the tables that only kramdown allows: those without a head, and those whose
// rule has plus signs or another number of cells than the head.
func mendTables(body string) string {
	if !strings.Contains(body, "|") {
		return body
	}
	var out []string
	lines := linesOf(body)
	isRule := func(i int) bool {
		return i < len(lines) && tableRule.MatchString(lines[i].text) && strings.Contains(lines[i].text, "|")
	}
	for i, l := range lines {
		isFirst := i == 0 || isBlank(lines[i-1].text)
		switch {
		case l.isCode || !strings.Contains(l.text, "|"):
		case isRule(i) && isFirst:
			lines[i].text = ""
			continue
		case isRule(i) && (i == 1 || isBlank(lines[i-2].text)) && cellsIn(l.text) != cellsIn(lines[i-1].text):
			indent := l.text[:len(l.text)-len(strings.TrimLeft(l.text, " "))]
			l.text = indent + "|" + strings.Repeat("-|", cellsIn(lines[i-1].text))
		case isFirst && l.text[0] == '|' && !isRule(i+1):
			out = append(out, "|"+strings.Repeat(" |", cellsIn(l.text)), "|"+strings.Repeat("-|", cellsIn(l.text)))
		}
		out = append(out, l.text)
	}
	return strings.Join(out, "\n")
}

func cellsIn(row string) int {
	row = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(strings.ReplaceAll(row, `\|`, "")), "|"), "|")
	return strings.Count(row, "|") + 1
}

func writeDefinitions(part []string) string {
	if strings.Contains(part[0], "```") || strings.Contains(part[0], "~~~") {
		return part[0]
	}
	lines := []string{"<dl>", "<dt>" + strings.TrimSpace(part[1]) + "</dt>"}
	for definition := range strings.SplitSeq(part[2][1:], "\n:") {
		lines = append(lines, "<dd>"+strings.TrimSpace(definition)+"</dd>")
	}
	return strings.Join(lines, "\n") + "\n</dl>\n"
}

// markAbbreviations explains each abbreviation where it is first used, in place of the line that defines it.
func (c *converter) markAbbreviations(body string) string {
	const most = 100
	meanings := map[string]string{}
	body = c.replace(body, abbreviationLine, func(part []string) string {
		if len(meanings) == most {
			return part[0]
		}
		meanings[part[1]] = strings.TrimSpace(part[2])
		return ""
	})
	names := slices.SortedFunc(maps.Keys(meanings), func(a, b string) int { return len(b) - len(a) })
	for i, name := range names {
		names[i] = regexp.QuoteMeta(name)
	}
	// Links, tags and addresses match too, so that nothing within them does.
	uses, err := regexp.Compile("\\[[^\\[\\]]*\\](?:\\([^()]*\\)|:.*)?|<[^<>]*>|://\\S+|(?:```|~~~).*" +
		`|\b(` + strings.Join(names, "|") + `)\b`)
	if err != nil || len(names) == 0 {
		return body
	}
	return c.replace(body, uses, func(part []string) string {
		meaning := meanings[part[1]]
		if meaning == "" {
			return part[0]
		}
		delete(meanings, part[1])
		return abbreviation(part[1], meaning)
	})
}
