package view

import (
	"strings"
	"unicode"

	"plaza/internal/core/access"
	"plaza/internal/feature/post"
)

// Conflict is how a stale copy of a post differs from the saved one.
type Conflict struct {
	Current     *post.Post
	Action      string // that was refused
	Differences []Difference
	Published   bool // since the copy was loaded
	AsNewDraft  bool // the copy is a draft, and so cannot replace it
	// KeptAudience is set if replacing will not take the copy's wider audience.
	KeptAudience access.Visibility
}

// Difference is one field that is not the same on the screen and on the server.
type Difference struct {
	Field, Saved, Mine string
}

// change is the part of a text that differs from another text, with a little of what surrounds it.
type change struct {
	before, changed, after string
}

// How many characters of a change are shown, and how many around it.
const (
	shownChange  = 2000
	shownContext = 40
)

// changes returns each side of a difference, in the reader's words.
func (f *Frame) changes(d Difference) (saved, mine change) {
	switch d.Field {
	case "visibility", "section", "comments_closed", "cover_id", "video_id", "media_ids":
		return change{changed: f.choice(d.Field, d.Saved, "saved")}, change{changed: f.choice(d.Field, d.Mine, "mine")}
	}
	// Paragraphs that both sides have are left out, unless only their order differs.
	a, b := linesOnlyIn(d.Saved, d.Mine), linesOnlyIn(d.Mine, d.Saved)
	if a == b {
		a, b = d.Saved, d.Mine
	}
	return changeOf([]rune(a), []rune(b)), changeOf([]rune(b), []rune(a))
}

func (f *Frame) choice(field, value, side string) string {
	switch {
	case value == "":
		return ""
	case field == "section":
		return f.sectionName(value)
	case field == "visibility" && f.Has("visibility."+value):
		return f.T("visibility." + value)
	case field == "comments_closed":
		return f.T("comment.closed")
	}
	return f.T("conflict.file_" + side)
}

func linesOnlyIn(text, other string) string {
	shared := map[string]bool{}
	for line := range strings.SplitSeq(other, "\n") {
		shared[line] = true
	}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if !shared[line] {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func changeOf(text, other []rune) change {
	start, end, shorter := 0, 0, min(len(text), len(other))
	for start < shorter && text[start] == other[start] {
		start++
	}
	for start+end < shorter && text[len(text)-1-end] == other[len(other)-1-end] {
		end++
	}
	for splitsWord(text, start) || splitsWord(other, start) {
		start--
	}
	for splitsWord(text, len(text)-end) || splitsWord(other, len(other)-end) {
		end--
	}
	c := change{
		before:  string(text[max(0, start-shownContext):start]),
		changed: head(text[start:len(text)-end], shownChange),
		after:   head(text[len(text)-end:], shownContext),
	}
	if start > shownContext {
		c.before = "…" + c.before
	}
	return c
}

// splitsWord reports whether a cut before text[i] falls inside a word. Chinese can be cut anywhere.
func splitsWord(text []rune, i int) bool {
	inWord := func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit) && !unicode.Is(unicode.Han, r) }
	return i > 0 && i < len(text) && inWord(text[i-1]) && inWord(text[i])
}

func head(text []rune, most int) string {
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}
