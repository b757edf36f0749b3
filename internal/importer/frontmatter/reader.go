package frontmatter

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/text"
)

// reader reads typed values from fields, and keeps the first error.
type reader struct {
	fields Fields
	dates  Dates
	err    error
}

func (f *reader) fail(key string, err error) {
	if f.err == nil {
		f.err = fmt.Errorf("%s: %w", key, err)
	}
}

// text returns the first of the keys' values that is not blank.
func (f *reader) text(keys ...string) string {
	for _, key := range keys {
		s, ok := scalar(f.fields[Key(key)])
		if !ok {
			f.fail(key, errors.New("it must be one value; put text with brackets or braces in quotes"))
		}
		s = strings.TrimSpace(s)
		if s != "" {
			return s
		}
	}
	return ""
}

func (f *reader) date(keys ...string) time.Time {
	for _, key := range keys {
		if s := f.text(key); s != "" {
			date, err := f.dates.Parse(s)
			if err != nil {
				f.fail(key, fmt.Errorf("%.60q %w", s, err))
			}
			return date
		}
	}
	return time.Time{}
}

// looseDate is date for keys that sites also use for other things, which are passed over.
func (f *reader) looseDate(keys ...string) time.Time {
	for _, key := range keys {
		if s := f.fields.Word(key); s != "" {
			date, err := f.dates.Parse(s)
			if err == nil {
				return date
			}
		}
	}
	return time.Time{}
}

// flag never guesses, since a wrong guess could publish a draft.
func (f *reader) flag(key string) bool {
	s := f.text(key)
	value, ok := ParseFlag(s)
	if !ok && s != "" {
		f.fail(key, fmt.Errorf("%.60q is neither true nor false", s))
	}
	return value
}

// list reads a list, or a string of items between commas or bars. If spaced is set, a string without those is split
// at spaces, as Jekyll does.
func (f *reader) list(key string, spaced bool) []string {
	value := f.fields.Get(key)
	if s, ok := scalar(value); ok {
		const separators = ",，、;；|｜"
		s = decodeEntities(s)
		if spaced && !strings.ContainsAny(s, separators) {
			return strings.Fields(s)
		}
		return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(separators, r) })
	}

	// YAML's aliases can make a short list endless.
	const mostItems = 1000
	var items []string
	for pending, seen := []any{value}, 0; len(pending) > 0; seen++ {
		next := pending[0]
		pending = pending[1:]
		if s, ok := scalar(next); ok {
			items = append(items, decodeEntities(s))
		} else if inner, ok := sequence(next); ok && seen+len(pending)+len(inner) <= mostItems {
			pending = slices.Concat(inner, pending)
		} else {
			f.fail(key, fmt.Errorf("it must be text or a list of at most %d names", mostItems))
			return nil
		}
	}
	return items
}

// entity needs its semicolon, so that "a&copy=1" stays.
var entity = regexp.MustCompile(`&#?\w+;`)

func decodeEntities(s string) string { return entity.ReplaceAllStringFunc(s, html.UnescapeString) }

// distinct joins lists of names, without blanks or repeats.
func distinct(lists ...[]string) []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, name := range slices.Concat(lists...) {
		name = strings.TrimSpace(name)
		if key := text.Fold(name); !seen[key] {
			seen[key] = true
			names = append(names, name)
		}
	}
	return names
}

// Names reads a list of tags or categories as Post does.
func (f Fields) Names(key string, spaced bool) []string {
	r := reader{fields: f}
	return distinct(r.list(key, spaced))
}
