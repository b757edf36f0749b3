package shortcode

import (
	"regexp"
	"strings"
)

// layout is how what a tag writes stands in the text around it.
type layout int

const (
	inline     layout = iota
	block             // a blank line is above and below it
	byPosition        // it is a block if it has several lines or has its line to itself
)

// output is converted text that is being written.
type output struct{ strings.Builder }

var (
	// lineStart captures the indentation and quote marks of a line, and the mark of a list's item.
	lineStart    = regexp.MustCompile(`^([ \t>]{0,24})((?:[-*+]|\d{1,3}[.)])[ \t]{1,4})?`)
	addressStart = regexp.MustCompile(`(\]\(|=["']|\]:)\s*$`)
)

// line returns the last line, or its end if it is long.
func (o *output) line() string {
	const longest = 500
	end := o.String()[max(o.Len()-longest, 0):]
	return end[strings.LastIndexByte(end, '\n')+1:]
}

// indent returns what further lines need to stay in the last line's quotation or list item.
func (o *output) indent() string {
	start := lineStart.FindStringSubmatch(o.line())
	return start[1] + strings.Repeat(" ", len(start[2]))
}

// inAddress reports whether the address of a link or a picture is about to start.
func (o *output) inAddress() bool { return addressStart.MatchString(o.String()[max(o.Len()-8, 0):]) }

// place writes a tag's Markdown, given the text that will follow it.
func (o *output) place(written string, l layout, after string) {
	if l == inline || written == "" {
		o.WriteString(written)
		return
	}
	line := o.line()
	start := lineStart.FindStringSubmatch(line)
	rest := strings.TrimLeft(after, " \t")
	startsLine, endsLine := start[0] == line, rest == "" || rest[0] == '\n'
	if strings.HasPrefix(line[len(start[0]):], "|") { // a table's cell has one line
		o.WriteString(strings.ReplaceAll(written, "\n", " "))
		return
	}
	if l == byPosition && !strings.Contains(written, "\n") && (!startsLine || !endsLine || start[2] != "") {
		o.WriteString(written)
		return
	}
	newLine := "\n" + o.indent()
	switch {
	case !startsLine:
		o.WriteString(newLine + newLine)
	case start[2] == "" && o.Len() > len(line) && !strings.HasSuffix(o.String(), "\n\n"+line):
		o.WriteString(newLine)
	}
	o.WriteString(strings.ReplaceAll(written, "\n", newLine))
	switch {
	case !endsLine:
		o.WriteString(newLine + newLine)
	case rest != "" && !strings.HasPrefix(rest, "\n\n"):
		o.WriteString(strings.TrimRight(newLine, " \t"))
	}
}

var markInLabel = regexp.MustCompile("[\\\\\\[\\]*_`<&|]")

// escape writes plain text as one line of Markdown.
func escape(plain string) string { return markInLabel.ReplaceAllString(oneLine(plain), `\$0`) }

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// link writes a link, whose label is Markdown. Without a label, it shows its address.
func link(label, address string) string {
	address = withScheme(address)
	switch {
	case address == "":
		return label
	case label == "" && isWeb(address) && !strings.ContainsAny(address, " <>"):
		return "<" + address + ">"
	case label == "":
		label = escape(address)
	}
	return "[" + label + "](" + destination(address) + ")"
}

// destination writes an address as Markdown needs it.
func destination(address string) string {
	address = strings.NewReplacer("<", "%3C", ">", "%3E", "\n", "").Replace(strings.TrimSpace(address))
	if strings.ContainsAny(address, " ()") {
		return "<" + address + ">"
	}
	return address
}

func withScheme(address string) string {
	if strings.HasPrefix(address, "//") {
		return "https:" + address
	}
	return address
}

func isWeb(address string) bool {
	return strings.HasPrefix(withScheme(address), "https://") || strings.HasPrefix(address, "http://")
}

func quoted(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = ">"
		if line != "" {
			lines[i] = "> " + line
		}
	}
	return strings.Join(lines, "\n")
}

func fenced(language, code string) string {
	longest, run := 2, 0
	for _, c := range []byte(code) {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + code + "\n" + fence
}

// paragraphs joins the parts that are not blank.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if !isBlank(part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

func bold(text string) string {
	if isBlank(text) {
		return ""
	}
	return "**" + oneLine(text) + "**"
}
