package shortcode

import (
	"cmp"
	"html"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	rawTag = regexp.MustCompile(`(?m)^[ \t]*\{%-?\s*(end)?raw\s*-?%\}[ \t]*(\n|\z)|\{%-?\s*(end)?raw\s*-?%\}`)
	// codeOption matches Hexo's options of a code block, such as lang:go.
	codeOption = regexp.MustCompile(`^(lang|line_number|line_threshold|first_line|mark|highlight|wrap|from|to):(.*)`)
)

func writeCode(c call) string {
	if !c.paired {
		return writeUnknown(c)
	}
	if c.LiquidInCode {
		c.inner = c.withinCode().expand(c.inner, c.depth+1)
	}
	if c.syntax == liquidTag && c.Dialect != Hexo {
		c.inner = TrimBlankLines(rawTag.ReplaceAllString(c.inner, ""))
	}
	if strings.Contains(strings.ToLower(c.text), "hl_inline=true") && !strings.ContainsAny(c.inner, "`\n") {
		return "`" + c.inner + "`"
	}
	if c.name == "highlight" || c.syntax == hugoTag {
		language := cmp.Or(c.get("lang", "language"), c.word(0))
		return paragraphs(escape(c.get("title", "file")), fenced(language, c.inner))
	}
	words, options := codeOptions(c.words)
	return paragraphs(titleAndLink(words), fenced(options["lang"], c.inner))
}

func codeOptions(all []string) (words []string, options map[string]string) {
	options = map[string]string{}
	for _, word := range all {
		if option := codeOption.FindStringSubmatch(word); option != nil {
			options[option[1]] = option[2]
		} else {
			words = append(words, word)
		}
	}
	return words, options
}

// titleAndLink writes Hexo's "[title] [url] [link text]".
func titleAndLink(words []string) string {
	at := slices.IndexFunc(words, isWeb)
	if at < 0 {
		return escape(strings.Join(words, " "))
	}
	title, label := strings.Join(words[:at], " "), strings.Join(words[at+1:], " ")
	return strings.TrimSpace(escape(title) + " " + link(escape(label), words[at]))
}

func writeIncludedCode(c call) string {
	words, options := codeOptions(c.words)
	if len(words) == 0 {
		return writeUnknown(c)
	}
	name := words[len(words)-1]
	code, err := c.readIncluded(name)
	if err != nil {
		c.lose("the code in %s is left out: %v", name, err)
		return ""
	}
	lines := strings.Split(code, "\n")
	if to, err := strconv.Atoi(options["to"]); err == nil && to > 0 {
		lines = lines[:min(to, len(lines))]
	}
	if from, err := strconv.Atoi(options["from"]); err == nil && from > 0 {
		lines = lines[min(from-1, len(lines)):]
	}
	title := cmp.Or(strings.Join(words[:len(words)-1], " "), path.Base(name))
	language := cmp.Or(options["lang"], strings.TrimPrefix(path.Ext(name), "."))
	return paragraphs(escape(title), fenced(language, TrimBlankLines(strings.Join(lines, "\n"))))
}

func writeDiagram(c call) string {
	if !c.paired {
		return writeUnknown(c)
	}
	c.lose("the %s diagram is not drawn; its source is kept as code", c.name)
	first := ""
	if c.name == "mermaid" && c.syntax == liquidTag && c.text != "" && !strings.HasPrefix(c.text, "'") {
		first = c.text + "\n" // NexT has the diagram's kind in the tag
	}
	return fenced(c.name, first+c.inner)
}

func writeQuotation(c call) string {
	credit := titleAndLink(c.words)
	if credit == "" {
		names := slices.DeleteFunc([]string{c.get("author"), c.get("source", "title", "cite")}, isBlank)
		credit = link(escape(strings.Join(names, ", ")), c.get("link", "url"))
	}
	if credit != "" {
		credit = "— " + credit
	}
	return quoted(paragraphs(c.inner, credit))
}

// calloutKinds has Plaza's kind for each of those that themes have.
var calloutKinds = map[string]string{
	"note": "NOTE", "info": "NOTE", "abstract": "NOTE", "todo": "NOTE", "question": "NOTE", "example": "NOTE",
	"quote": "NOTE", "default": "NOTE", "primary": "NOTE", "secondary": "NOTE", "light": "NOTE", "blue": "NOTE",
	"tip": "TIP", "success": "TIP", "green": "TIP", "important": "IMPORTANT", "purple": "IMPORTANT",
	"warning": "WARNING", "warn": "WARNING", "orange": "WARNING", "yellow": "WARNING", "caution": "CAUTION",
	"danger": "CAUTION", "failure": "CAUTION", "error": "CAUTION", "bug": "CAUTION", "red": "CAUTION",
}

// styleWord matches the arguments that say how a box looks, or whether it starts open.
var styleWord = regexp.MustCompile(`^(true|false|open|no-icon|simple|modern|flat|disabled|pink|fa[bsr]?[ -].*)$`)

func callout(kind, title, inner string) string {
	return quoted(strings.TrimSpace(strings.TrimSpace("[!"+cmp.Or(kind, "NOTE")+"] "+oneLine(title)) + "\n" + inner))
}

func writeCallout(c call) string {
	words := slices.DeleteFunc(slices.Clone(c.words), styleWord.MatchString)
	kind := calloutKinds[strings.ToLower(c.get("type", "color", "style", "context"))]
	if len(words) > 0 && kind == "" {
		kind = calloutKinds[strings.ToLower(strings.TrimRight(words[0], ","))]
		if kind != "" {
			words = words[1:]
		}
	}
	kind = cmp.Or(kind, calloutKinds[c.name])
	if !c.paired {
		return callout(kind, c.get("title"), cmp.Or(c.get("text", "content"), strings.Join(words, " ")))
	}
	return callout(kind, cmp.Or(c.get("title"), strings.Join(words, " ")), c.inner)
}

func writeDetails(c call) string {
	summary := c.get("summary", "title", "label")
	switch {
	case !c.paired && c.name == "hideinline":
		return c.commaParts()[0]
	case !c.paired:
		return cmp.Or(c.get("text"), c.rest(0))
	case summary != "":
	case c.syntax == hugoTag:
		summary = c.word(0)
	case strings.HasPrefix(c.name, "hide"): // Butterfly has colours after it
		summary = c.commaParts()[0]
	case c.name == "fold" && strings.Contains(c.text, "@"): // and Fluid before it
		_, summary, _ = strings.Cut(c.text, "@")
	default:
		summary = c.rest(0)
	}
	start := "<details>"
	if c.get("open", "openbydefault") == "true" || c.syntax == hugoTag && c.word(1) == "true" {
		start = "<details open>"
	}
	if summary != "" {
		start += "<summary>" + strings.ReplaceAll(oneLine(summary), "<", "&lt;") + "</summary>"
	}
	return paragraphs(start, c.inner, "</details>")
}

// tabMark is how Hexo's themes part tabs. An icon may follow the title.
var tabMark = regexp.MustCompile(`<!--\s*(?:end(?:tab|timeline)|(?:tab|timeline)\b([^<>\n]*?))\s*-->`)

// writeTabs writes the tabs one below the other, each under its title.
func writeTabs(c call) string {
	code := findCode(c.inner)
	var parts []string
	copied := 0
	for _, at := range tabMark.FindAllStringSubmatchIndex(c.inner, -1) {
		if code.at(at[0]) != inCode {
			title, _, _ := strings.Cut(c.expand(groups(c.inner, at)[1], c.depth+1), "@")
			parts = append(parts, dedent(c.inner[copied:at[0]]), bold(title))
			copied = at[1]
		}
	}
	return paragraphs(append(parts, TrimBlankLines(c.inner[copied:]))...)
}

func writeTab(c call) string {
	title := c.get("title", "header", "label", "name", "tabname")
	switch {
	case title != "":
	case c.name == "tab" && c.syntax == liquidTag && len(c.words) > 1: // the group's name is first
		title = c.rest(1)
	default:
		title = c.rest(0)
	}
	if language := c.get("lang"); language != "" && c.get("text") != "true" { // Docsy's tabs of code
		c.inner = fenced(language, c.inner)
	}
	return paragraphs(link(bold(title), c.get("link", "href", "url")), c.get("subheader", "subtitle"), c.inner)
}

func writeLabel(c call) string {
	text := cmp.Or(strings.TrimSpace(c.inner), c.get("text", "content", "value", "title"), c.rest(0))
	element := "mark"
	switch c.name {
	case "label":
		_, after, found := strings.Cut(text, "@") // NexT and Fluid have the colour first, and Butterfly last
		if found {
			text = strings.TrimSpace(after)
		} else if last := len(c.words) - 1; last > 0 && calloutKinds[c.words[last]] != "" {
			text = strings.Join(c.words[:last], " ")
		}
	case "abbr":
		title := cmp.Or(c.get("title"), c.rest(1))
		return abbreviation(cmp.Or(c.inner, c.get("text"), c.word(0)), title)
	case "kbd", "sub", "sup", "u", "del":
		element = c.name
	}
	if text == "" {
		return writeUnknown(c)
	}
	return "<" + element + ">" + oneLine(text) + "</" + element + ">"
}

func abbreviation(text, title string) string {
	return `<abbr title="` + html.EscapeString(title) + `">` + text + "</abbr>"
}

func writeRuby(c call) string {
	base, reading, found := strings.Cut(c.rest(0), "|")
	switch {
	case found:
	case c.paired:
		base, reading = c.inner, cmp.Or(c.get("rt", "reading"), c.rest(0))
	default:
		base, reading = cmp.Or(c.get("rb", "text"), c.word(0)), cmp.Or(c.get("rt", "reading"), c.rest(1))
	}
	return "<ruby>" + oneLine(base) + "<rt>" + oneLine(reading) + "</rt></ruby>"
}
