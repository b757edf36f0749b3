package shortcode

import (
	"cmp"
	"regexp"
	"strings"

	"plaza/internal/core/markdown"
	"plaza/internal/importer/source"
)

// noteMark stands at both ends of a note's text until the page is converted, and it is known that the note is hidden.
// Unicode keeps it for a program's own use.
const noteMark = "\uFDD2"

// hiding is what became of the text that the old site may not have shown.
type hiding struct {
	found       bool
	draftReason string // why some of it may still show
}

func (h *hiding) fail(reason string) { h.found, h.draftReason = true, cmp.Or(h.draftReason, reason) }

// mayHide matches a part of everything that can hide text, so that most pages are converted only once.
var mayHide = regexp.MustCompile(`(?i)\{[%#]|\{\{[<%]\s*/|%%|hidden|display\s*:|position\s*:`)

// DraftReason returns a reason to keep a page a draft, if text that its old site may have hidden would show. The
// title is empty, unless it was taken from the body.
func (p Page) DraftReason(body, title string) string {
	if !mayHide.MatchString(body) {
		return ""
	}
	c := p.converter(body, source.Original{Text: body})
	converted, err := c.convert(body)
	if err != nil {
		return "" // Convert reports it
	}
	if c.hiding.found && title != "" {
		if shown, _ := markdown.FirstHeading(converted); oneLine(shown) != oneLine(title) {
			c.hiding.fail("its title is from text that may have been hidden")
		}
	}
	return c.hiding.draftReason
}

// note writes text as an HTML comment, which only the author sees. Unless the comment has its lines to itself, a blank
// line would end it, and in a table a bar would.
func (c *converter) note(text string, ownLines bool) string {
	c.hiding.found = true
	if isBlank(text) {
		return ""
	}
	text = strings.NewReplacer("-->", "-- >", "--!>", "--! >", noteMark, "").Replace(text)
	if !ownLines {
		text = strings.ReplaceAll(oneLine(text), "|", `\|`)
	}
	return "<!-- " + noteMark + strings.Trim(text, " ") + noteMark + " -->"
}

// hide keeps from readers the text of a tag, and reports why.
func (c call) hide(why, text string) string {
	if c.inHTML || c.isCode { // neither can hold a note
		c.hiding.found = true
		c.lose("%s; its text is left out", why)
		return ""
	}
	c.lose("%s; its text is kept as a note that only the author sees", why)
	return c.note(text, c.ownLines)
}

// checkNotes takes out the marks of the notes, and makes sure that no reader sees one.
func (c *converter) checkNotes(body string) string {
	if !strings.Contains(body, noteMark) {
		return body
	}
	doc, err := markdown.New(markdown.Options{}).Parse("body", body)
	shows := err != nil || strings.Contains(doc.Text(), noteMark)
	code := findCode(body)
	for at, r := range body {
		if string(r) == noteMark && (!code.has(at) || code.at(at) == inFormula) {
			shows = true
		}
	}
	if shows {
		c.hiding.fail("text in it that may have been hidden could not be made a note")
	}
	return strings.ReplaceAll(body, noteMark, "")
}

// hasOwnLines reports whether nothing else stands on the first and last line of a part of a text.
func hasOwnLines(text string, start, end int) bool {
	return (start == 0 || text[start-1] == '\n') && (end == len(text) || text[end] == '\n')
}

// noteComments makes notes of the comments outside code. The first group of start is a comment's opening mark; a match
// without it is passed over.
func (c *converter) noteComments(body string, start *regexp.Regexp, end string) string {
	matches := start.FindAllStringSubmatchIndex(body, -1)
	if matches == nil {
		return body
	}
	var out strings.Builder
	code, copied := findCode(body), 0
	for _, at := range matches {
		if at[2] < copied || code.has(at[2]) {
			continue
		}
		text, _, closed := strings.Cut(body[at[3]:], end)
		if !closed {
			c.hiding.fail("a comment in it is never closed")
			break
		}
		stop := at[3] + len(text) + len(end)
		out.WriteString(body[copied:at[2]] + c.note(text, hasOwnLines(body, at[2], stop)))
		copied = stop
	}
	return out.String() + body[copied:]
}
