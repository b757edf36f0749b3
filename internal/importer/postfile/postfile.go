// Package postfile reads the posts that an operator imports: a folder of
// Markdown files from Hugo, Hexo or Jekyll, one such file, or JSON Lines.
//
// It owns the spellings of those formats and nothing else; the limits of a
// post's fields are the post service's. What it cannot read with certainty it
// reports for that one entry, and goes on.
package postfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"plaza/internal/core/charset"
	"plaza/internal/core/when"
)

// MaxEntryBytes bounds one Markdown file or one JSON record.
const MaxEntryBytes = 4 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB, the most that one post may take", MaxEntryBytes>>20)

// Post is a post as its file describes it.
type Post struct {
	Title, Summary, Body string
	Tags                 []string
	Date                 time.Time // zero if the file gives none
	Draft                bool
	Cover                string // the address of a local image, or empty

	Slug, Language string
	Series         []string          // their titles
	SeriesOrder    int               // its place in them, from 1, or 0 to go by its date
	Gallery        []string          // the addresses of local images
	FileNames      map[string]string // what files were called when they were uploaded, if not what they are now

	// Reason says why it is a draft.
	Reason string
	// Verbatim is set if the file hides some of its text, which Title and Body therefore do not show.
	Verbatim *Verbatim
}

// Verbatim is a post with its comments and misplaced front matter read as text. A site may hold it in this form.
type Verbatim struct{ Title, Body string }

// hide makes the post a draft, if there is a reason. The first reason stays.
func (p *Post) hide(reason string) {
	p.Reason = cmp.Or(p.Reason, reason)
	p.Draft = p.Reason != ""
}

// Entry is one file or record: a post, or the reason why it is none.
type Entry struct {
	Where string // such as "a/b.md" or "docs.jsonl:17"
	Post  Post
	Home  Home
	Err   error
}

// Options settle what the files leave open.
type Options struct {
	Zone      *time.Location // of dates that name none; nil means UTC
	DateOrder when.Order
	Encoding  string // a WHATWG label, for the files that are neither marked nor UTF-8
}

// Source is what one path holds. It keeps no file open.
type Source struct {
	length  int
	entries iter.Seq[Entry]
}

// Open finds and counts the entries at path. It fails if there are none.
func Open(path string, options Options) (*Source, error) {
	if order := options.DateOrder; order != "" && order != when.DayFirst && order != when.MonthFirst {
		return nil, fmt.Errorf("--date-order must be %s or %s, not %q", when.DayFirst, when.MonthFirst, order)
	}
	if err := charset.CheckLabel(options.Encoding); err != nil {
		return nil, fmt.Errorf("--encoding: %w", err)
	}
	options.Zone = cmp.Or(options.Zone, time.UTC)

	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return openFolder(path, options)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a folder or a plain file; save its content to a file first", path)
	}
	home, err := homeOf(filepath.Dir(path), options.Encoding)
	switch {
	case err != nil:
		return nil, err
	case isMarkdown(path):
		return &Source{1, func(yield func(Entry) bool) {
			open := func() (*os.File, error) { return os.Open(path) }
			post, err := readPage(path, open, home(filepath.Base(path)), new(siteRules), options)
			yield(Entry{Where: filepath.Base(path), Post: post, Home: home(filepath.Base(path)), Err: err})
		}}, nil
	default:
		return openJSON(path, home(filepath.Base(path)), options)
	}
}

// Len returns the number of entries, bad ones included.
func (s *Source) Len() int { return s.length }

// All reads the entries one at a time: files by name, records by line.
func (s *Source) All() iter.Seq[Entry] { return s.entries }

func parseDate(s string, options Options) (time.Time, error) {
	date, err := when.Parse(s, options.Zone, options.DateOrder)
	if errors.Is(err, when.ErrAmbiguous) {
		err = fmt.Errorf("%w; pass --date-order %s or --date-order %s", err, when.DayFirst, when.MonthFirst)
	}
	return date, err
}

// withEncodingHint adds how to name an encoding to an error that asks for one.
func withEncodingHint(err error) error {
	if errors.Is(err, charset.ErrUnknown) {
		return fmt.Errorf("%w For example, pass --encoding gbk or --encoding windows-1252", err)
	}
	if errors.Is(err, charset.ErrNUL) {
		return fmt.Errorf("%w For example, pass --encoding utf-16le", err)
	}
	return err
}

// decode returns a file's text, with Unix line endings.
func decode(file []byte, encoding string) (string, error) {
	text, err := charset.Decode(file, encoding)
	return unixLines(string(text)), withEncodingHint(err)
}

func unixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
