package postfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
)

// fields are the values of front matter or of a JSON record, by their plain key.
type fields map[string]any

func newFields(values map[string]any) fields {
	f := make(fields, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) { // so that title always wins over Title
		f[plainKey(key)] = values[key]
	}
	return f
}

// plainKey makes created_at, createdAt and "Created at" one key.
func plainKey(key string) string {
	return strings.ToLower(strings.Join(
		strings.FieldsFunc(key, func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), ""))
}

// fieldReader reads typed values from fields, and keeps the first error.
type fieldReader struct {
	fields  fields
	options Options
	err     error
}

func (f *fieldReader) fail(key string, err error) {
	if f.err == nil {
		f.err = fmt.Errorf("%s: %w", key, err)
	}
}

// text returns the first of the keys' values that is not blank.
func (f *fieldReader) text(keys ...string) string {
	for _, key := range keys {
		s, ok := scalar(f.fields[plainKey(key)])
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

func (f *fieldReader) date(keys ...string) time.Time {
	for _, key := range keys {
		if s := f.text(key); s != "" {
			date, err := parseDate(s, f.options)
			if err != nil {
				f.fail(key, fmt.Errorf("%.60q %w", s, err))
			}
			return date
		}
	}
	return time.Time{}
}

func parseFlag(s string) (value, ok bool) {
	switch strings.ToLower(s) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// flag never guesses, since a wrong guess could publish a draft.
func (f *fieldReader) flag(key string) bool {
	s := f.text(key)
	value, ok := parseFlag(s)
	if !ok && s != "" {
		f.fail(key, fmt.Errorf("%.60q is neither true nor false", s))
	}
	return value
}

// list reads a list, or a string of items between commas. If spaced is set, a
// string without commas is split at spaces, as Jekyll does.
func (f *fieldReader) list(key string, spaced bool) []string {
	value := f.fields[plainKey(key)]
	if s, ok := scalar(value); ok {
		const commas = ",，、;；"
		if spaced && !strings.ContainsAny(s, commas) {
			return strings.Fields(s)
		}
		return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(commas, r) })
	}

	// YAML's aliases can make a short list endless.
	const mostItems = 1000
	var items []string
	for pending, seen := []any{value}, 0; len(pending) > 0; seen++ {
		next := pending[0]
		pending = pending[1:]
		if s, ok := scalar(next); ok {
			items = append(items, s)
		} else if inner, ok := sequence(next); ok && seen+len(pending)+len(inner) <= mostItems {
			pending = slices.Concat(inner, pending)
		} else {
			f.fail(key, fmt.Errorf("it must be text or a list of at most %d names", mostItems))
			return nil
		}
	}
	return items
}

// scalar returns a single value as text, and "" for a missing one.
func scalar(value any) (s string, ok bool) {
	switch value := value.(type) {
	case nil:
		return "", true
	case []any, map[string]any:
		return "", false
	case time.Time:
		return value.Format(time.RFC3339Nano), true
	case *yaml.Node:
		node := cmp.Or(value.Alias, value)
		if node.ShortTag() == "!!null" {
			return "", true
		}
		return node.Value, node.Kind == yaml.ScalarNode
	}
	return fmt.Sprint(value), true
}

func sequence(value any) (items []any, ok bool) {
	node, ok := value.(*yaml.Node)
	if !ok {
		items, ok = value.([]any)
		return items, ok
	}
	node = cmp.Or(node.Alias, node)
	for _, item := range node.Content {
		items = append(items, item)
	}
	return items, node.Kind == yaml.SequenceNode
}

// distinct joins lists of tags, without blanks or repeats.
func distinct(lists ...[]string) []string {
	var tags []string
	seen := map[string]bool{"": true}
	for _, tag := range slices.Concat(lists...) {
		tag = strings.TrimSpace(tag)
		if key := text.Fold(tag); !seen[key] {
			seen[key] = true
			tags = append(tags, tag)
		}
	}
	return tags
}

// firstWords stands in for a title where there is neither a heading nor a file name.
func firstWords(body string) string {
	const length = 40
	if doc, err := markdown.New(markdown.Options{}).Parse("body", body); err == nil {
		body = doc.Text() // if it does not parse, the post service says why
	}
	return text.Excerpt(body, length)
}

// finish gives an untitled post a title, and refuses characters that came in
// through an escape sequence or a file name.
func finish(post Post, lastResort string) (Post, error) {
	if post.Title == "" {
		heading, rest := markdown.FirstHeading(post.Body)
		post.Title = cmp.Or(heading, lastResort)
		if !text.IsBlank(rest) {
			post.Body = rest
		}
	}
	if post.Title == "" {
		post.Title = firstWords(post.Body)
	}
	for _, field := range [][2]string{
		{"title", post.Title}, {"summary", post.Summary}, {"body", post.Body},
		{"list of tags", strings.Join(post.Tags, " ")},
	} {
		if err := text.Check(field[0], field[1], len(field[1])); err != nil {
			return Post{}, err
		}
	}
	return post, nil
}
