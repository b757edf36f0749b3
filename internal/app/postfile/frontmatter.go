package postfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

var (
	// fieldLine tells front matter from prose between two horizontal rules.
	fieldLine = regexp.MustCompile(`(?m)^[ \t{]*["']?[\w-]+["']?[ \t]*([:：=]($|[^/]))`)
	// hexoStart matches front matter that has no opening line.
	hexoStart = regexp.MustCompile(`^(?:[\w-]+:.*\n(?:[ \t#-].*\n)*)*?(?i:title|date):`)
	jsonStart = regexp.MustCompile(`^\{\s*"`)
)

// splitFrontMatter separates the fields at the top of a page from its body.
func splitFrontMatter(page string) (matter fields, body string, err error) {
	top := strings.TrimLeft(page, " \t\n")
	first, rest, _ := strings.Cut(top, "\n")
	// Padding makes the parsers' line numbers those of the file.
	padding := strings.Repeat("\n", strings.Count(page[:len(page)-len(top)], "\n"))

	switch fence := strings.TrimSpace(first); {
	case fence == "+++":
		head, body, closed := cutAtLine(rest, "+++")
		if !closed {
			return nil, "", errors.New("the front matter has no closing +++ line")
		}
		matter, err = tomlFields(padding + "\n" + head)
		return matter, body, err

	case fence == "---":
		head, body, closed := cutAtLine(rest, "---", "...")
		opening, _, _ := strings.Cut(strings.TrimSpace(head), "\n\n")
		if !closed && fieldLine.MatchString(opening) {
			return nil, "", errors.New("the front matter has no closing --- line")
		}
		if opening == "" && hexoStart.MatchString(body) { // the opening line was doubled
			return splitFrontMatter(padding + "\n\n" + body)
		}
		if closed && (opening == "" || fieldLine.MatchString(head)) {
			matter, err = yamlFields(padding + "\n" + head)
			return matter, body, err
		}

	case jsonStart.MatchString(top):
		var object json.RawMessage
		if err := json.NewDecoder(strings.NewReader(top)).Decode(&object); err != nil {
			return nil, "", fmt.Errorf("the front matter is not valid JSON: %w", err)
		}
		matter, err = jsonFields(object)
		return matter, top[len(object):], err

	default:
		if head, body, closed := cutAtLine(top, "---"); closed && hexoStart.MatchString(head) {
			// Without an opening line, what fails to parse may as well be prose,
			// unless it has a title.
			if matter, err = yamlFields(padding + head); err == nil || strings.Contains("\n"+head, "\ntitle:") {
				return matter, body, err
			}
		}
	}
	return nil, page, nil
}

// cutAtLine cuts s around its first line that is one of the fences.
func cutAtLine(s string, fences ...string) (before, after string, found bool) {
	start := 0
	for line := range strings.Lines(s) {
		if slices.Contains(fences, strings.TrimRight(line, " \t\n")) {
			return s[:start], s[start+len(line):], true
		}
		start += len(line)
	}
	return s, "", false
}

// yamlFields keeps each value as a node, that is, as it was typed: decoding
// would turn the title 1.10 into 1.1, and put a date without a zone in UTC.
func yamlFields(source string) (fields, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, fmt.Errorf("the front matter is not valid YAML (a value with a colon needs quotes): %w", err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	mapping := document.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, errors.New(`the front matter is not a list of "key: value" lines, with a space after each colon`)
	}
	values := map[string]any{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		values[pair[0].Value] = pair[1]
	}
	return newFields(values), nil
}

func tomlFields(source string) (fields, error) {
	var values map[string]any
	err := toml.Unmarshal([]byte(source), &values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("the front matter is not valid TOML: %w", err)
	}
	return newFields(values), nil
}
