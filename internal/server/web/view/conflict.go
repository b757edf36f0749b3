package view

import (
	"strings"
	"unicode/utf8"

	"plaza/internal/core/access"
	"plaza/internal/core/diff"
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

// How many characters of a change are shown, and how many on each side of it.
const (
	shownChange  = 2000
	shownContext = 40
)

// changes returns each side of a difference, in the reader's words. An empty side has no pieces.
func (f *Frame) changes(d Difference) (saved, mine []diff.Piece) {
	switch d.Field {
	case "visibility", "section", "comments_closed", "cover_id", "video_id", "media_ids":
		saved = []diff.Piece{{Text: f.choice(d.Field, d.Saved, "saved"), Changed: true}}
		mine = []diff.Piece{{Text: f.choice(d.Field, d.Mine, "mine"), Changed: true}}
	default:
		// A form's text has not been checked against any limit yet.
		saved, mine = diff.Words(d.Saved, head(d.Mine, post.MaxBody))
	}
	return abridge(saved), abridge(mine)
}

// abridge leaves the changes, with a little of the text around each.
func abridge(pieces []diff.Piece) (shown []diff.Piece) {
	for i, p := range pieces {
		switch {
		case p.Text == "":
			continue
		case p.Changed && strings.TrimSpace(p.Text) == "":
			p.Text = strings.ReplaceAll(head(p.Text, shownContext), "\n", "↵\n") // a line break alone has nothing to colour
		case p.Changed:
			p.Text = head(p.Text, shownChange)
		case i == 0:
			p.Text = tail(p.Text, shownContext)
		case i == len(pieces)-1:
			p.Text = head(p.Text, shownContext)
		case utf8.RuneCountInString(p.Text) > 2*shownContext:
			p.Text = head(p.Text, shownContext) + "\n" + tail(p.Text, shownContext)
		}
		shown = append(shown, p)
	}
	return shown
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

func head(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

func tail(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return "…" + string(runes[len(runes)-most:])
	}
	return text
}
