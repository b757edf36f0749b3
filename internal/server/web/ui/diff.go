package ui

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"plaza/internal/core/diff"
	"plaza/internal/feature/post"
)

// Compare lists the fields in which a form differs from what is saved, ignoring what saving would tidy up.
func Compare(names []string, saved, mine url.Values) (found []Difference) {
	for _, name := range names {
		d := Difference{Field: name, Saved: TidyField(name, saved.Get(name)), Mine: TidyField(name, mine.Get(name))}
		if d.Saved != d.Mine {
			found = append(found, d)
		}
	}
	return found
}

func TidyField(name, value string) string {
	if name == "tags" {
		tags, err := post.ParseTags([]string{value})
		if err == nil { // tags that cannot be saved are shown as typed
			value = strings.Join(tags, ", ")
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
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
func (v *View) changes(d Difference) (saved, mine []diff.Piece) {
	switch d.Field {
	case "visibility", "tier_id", "section", "comments_closed", "cover_id", "video_id", "media_ids":
		saved = []diff.Piece{{Text: v.choice(d.Field, d.Saved, "saved"), Changed: true}}
		mine = []diff.Piece{{Text: v.choice(d.Field, d.Mine, "mine"), Changed: true}}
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
			// a line break alone has nothing to colour
			p.Text = strings.ReplaceAll(head(p.Text, shownContext), "\n", "↵\n")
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

func (v *View) choice(field, value, side string) string {
	switch {
	case value == "":
		return ""
	case field == "tier_id": // its name
		return value
	case field == "section":
		return v.SectionName(value)
	case field == "visibility" && v.Has("visibility."+value):
		return v.T("visibility." + value)
	case field == "comments_closed":
		return v.T("comment.closed")
	}
	return v.T("conflict.file_" + side)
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
