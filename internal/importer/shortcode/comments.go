package shortcode

import (
	"regexp"
	"slices"
	"strings"
)

const (
	liquidComment = `\{%-?\s*comment\b[^%]*%\}`
	// commentStarts are those of Liquid, kramdown and Hugo. A raw block shows them as text.
	commentStarts = liquidComment + `|\{%-?\s*#|\{::comment\}|\{\{[<%]\s*comment\s*[>%]\}\}|\{%-?\s*raw\s*-?%\}`
)

var (
	commentStart     = regexp.MustCompile(commentStarts)
	hexoCommentStart = regexp.MustCompile(commentStarts + `|\{#`) // elsewhere, {#name} is a heading's anchor

	commentTag  = regexp.MustCompile(liquidComment + `|\{%-?\s*endcomment\s*-?%\}`)
	rawEnd      = regexp.MustCompile(`\{%-?\s*endraw\s*-?%\}`)
	tagEnd      = regexp.MustCompile(`-?%\}`)
	kramdownEnd = regexp.MustCompile(`\{:/(comment)?\}`)
	hugoEnd     = regexp.MustCompile(`\{\{[<%]\s*/\s*comment\s*[>%]\}\}`)
	hexoEnd     = regexp.MustCompile(`#\}`)
)

// CommentsToNotes turns a template language's comments outside code into HTML comments, which only a post's author
// gets to see. If some of their text may still show, it also returns a reason to keep the post a draft.
func CommentsToNotes(body string, isHexo bool) (noted, draftReason string) {
	start := commentStart
	if isHexo && strings.Contains(body, "#}") {
		start = hexoCommentStart
	}
	if !start.MatchString(body) {
		return body, ""
	}
	noted, notes, closed := rewriteComments(body, start)
	if !closed {
		return noted, "a comment or raw block in it is never closed"
	}
	// A table's | can split a note, and a code fence inside one comment can hide the next.
	_, missed, closed := rewriteComments(noted, start)
	code := findCode(noted)
	if !closed || len(missed) > 0 || slices.ContainsFunc(notes, func(at int) bool { return !code.has(at) }) {
		return noted, "a comment in it could not be hidden"
	}
	return noted, ""
}

// rewriteComments also returns where each note starts. It stops at a comment that is not closed.
func rewriteComments(body string, start *regexp.Regexp) (noted string, notes []int, closed bool) {
	var out strings.Builder
	code := findCode(body)
	copied, read := 0, 0
	for _, at := range start.FindAllStringIndex(body, -1) {
		if at[0] < read || code.has(at[0]) {
			continue
		}
		opening := body[at[0]:at[1]]
		end := commentEnd(opening, body[at[1]:])
		if end == nil {
			return out.String() + body[copied:], notes, false
		}
		read = at[1] + end[1]
		if isRaw(opening) {
			continue
		}
		note := strings.ReplaceAll(body[at[1]:at[1]+end[0]], "-->", "-- >")
		ownLines := (at[0] == 0 || body[at[0]-1] == '\n') && (read == len(body) || body[read] == '\n')
		if !ownLines { // within a paragraph, a blank line would end it
			note = strings.ReplaceAll(note, "\n", " ")
		}
		out.WriteString(body[copied:at[0]])
		notes = append(notes, out.Len())
		out.WriteString("<!-- " + strings.Trim(note, " ") + " -->")
		copied = read
	}
	return out.String() + body[copied:], notes, true
}

func isRaw(opening string) bool { return strings.Trim(opening, "{%-} \t\n") == "raw" }

// commentEnd returns where in rest the tag lies that closes opening, or nil.
func commentEnd(opening, rest string) []int {
	switch {
	case isRaw(opening):
		return rawEnd.FindStringIndex(rest)
	case opening == "{#":
		return hexoEnd.FindStringIndex(rest)
	case strings.HasSuffix(opening, "#"):
		return tagEnd.FindStringIndex(rest)
	case strings.HasPrefix(opening, "{:"):
		return kramdownEnd.FindStringIndex(rest)
	case strings.HasPrefix(opening, "{{"):
		return hugoEnd.FindStringIndex(rest)
	}
	for depth, from := 1, 0; ; { // Liquid's comments nest
		at := commentTag.FindStringIndex(rest[from:])
		if at == nil {
			return nil
		}
		if strings.Contains(rest[from+at[0]:from+at[1]], "endcomment") {
			depth--
		} else {
			depth++
		}
		if depth == 0 {
			return []int{from + at[0], from + at[1]}
		}
		from += at[1]
	}
}

var htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)

// notesIn returns the HTML comments that a body has and its original has not.
func notesIn(body, original string) map[string]bool {
	notes := map[string]bool{}
	for _, comment := range htmlComment.FindAllString(body, -1) {
		notes[oneLine(comment)] = true
	}
	for _, comment := range htmlComment.FindAllString(original, -1) {
		delete(notes, oneLine(comment))
	}
	return notes
}

// withoutNotes is for a text that becomes code, where a note would show.
func (c *converter) withoutNotes(text string) string {
	return htmlComment.ReplaceAllStringFunc(text, func(comment string) string {
		if c.notes[oneLine(comment)] {
			return ""
		}
		return comment
	})
}

// LocksText reports whether a body has a shortcode that puts a part of it behind a password.
func LocksText(body string) bool {
	tags := slices.DeleteFunc(scan(body), func(t tag) bool { return !strings.Contains(t.name, "encrypt") })
	if len(tags) == 0 {
		return false
	}
	code := findCode(body)
	return slices.ContainsFunc(tags, func(t tag) bool { return !code.has(t.start) })
}
