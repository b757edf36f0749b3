// Package frontmatter reads the fields at the top of a page, in a site's configuration or in a JSON record, and knows
// what they say of a post: its title, its dates and whether it is hidden.
package frontmatter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Fields are values by their Key. Read them with Word, Items, Table and the like, which take any of the formats.
type Fields map[string]any

// New returns the fields of a mapping.
func New(values map[string]any) Fields {
	f := make(Fields, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) { // so that title always wins over Title
		f[Key(key)] = values[key]
	}
	return f
}

// Key makes created_at, createdAt and "Created at" one key.
func Key(key string) string {
	return strings.ToLower(strings.Join(
		strings.FieldsFunc(key, func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), ""))
}

// Get returns the value at a path such as "cover.image", or nil.
func (f Fields) Get(path string) any {
	first, rest, nested := strings.Cut(path, ".")
	if nested && f[Key(first)] != nil {
		return Table(f[Key(first)]).Get(rest)
	}
	return f[Key(path)]
}

// Word returns the first single value at the paths that is not blank. Lists and tables are passed over.
func (f Fields) Word(paths ...string) string {
	for _, path := range paths {
		if s := strings.TrimSpace(Word(f.Get(path))); s != "" {
			return s
		}
	}
	return ""
}

// Is reports whether the value at a path is true.
func (f Fields) Is(path string) bool {
	on, _ := ParseFlag(f.Word(path))
	return on
}

// IsOff reports whether the value at a path is false, and not just missing.
func (f Fields) IsOff(path string) bool {
	on, ok := ParseFlag(f.Word(path))
	return ok && !on
}

// ParseFlag reads a switch.
func ParseFlag(s string) (value, ok bool) {
	switch strings.ToLower(s) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// Word reads a single value, and anything else as "".
func Word(value any) string {
	s, _ := scalar(value)
	return s
}

// Words reads a list of single values, without the blank ones.
func Words(value any) (all []string) {
	for _, item := range Items(value) {
		if s := strings.TrimSpace(Word(item)); s != "" {
			all = append(all, s)
		}
	}
	return all
}

// Items reads a list, or one value as a list of one.
func Items(value any) []any {
	list, isList := sequence(value)
	if isList || value == nil {
		return list
	}
	return []any{value}
}

// IsList reports whether a value is a list.
func IsList(value any) bool {
	_, isList := sequence(value)
	return isList
}

// Table reads a mapping, and anything else as an empty one.
func Table(value any) Fields {
	result := Fields{}
	switch value := value.(type) {
	case Fields:
		return value
	case map[string]any:
		return New(value)
	case *yaml.Node:
		_ = result.merge(value, map[*yaml.Node]bool{}) // it fails only for what is no mapping
	}
	return result
}

// Pairs reads a mapping whose keys are data, such as file names, and so stay as they were typed.
func Pairs(value any) map[string]any {
	node, ok := value.(*yaml.Node)
	if !ok {
		pairs, _ := value.(map[string]any)
		return pairs
	}
	node = cmp.Or(node.Alias, node)
	if node.Kind != yaml.MappingNode {
		return nil
	}
	pairs := Table(node) // with those that << brings in
	for pair := range slices.Chunk(node.Content, 2) {
		delete(pairs, Key(pair[0].Value))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].ShortTag() != "!!merge" {
			pairs[pair[0].Value] = pair[1]
		}
	}
	return pairs
}

// scalar returns a single value as text, and "" for a missing one.
func scalar(value any) (s string, ok bool) {
	switch value := value.(type) {
	case nil:
		return "", true
	case []any, map[string]any, Fields:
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
	if node.Kind != yaml.SequenceNode {
		return nil, false
	}
	for _, item := range node.Content {
		items = append(items, item)
	}
	return items, true
}
