package postfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var (
	// fieldLine tells front matter from prose between two horizontal rules.
	fieldLine = regexp.MustCompile(`(?m)^[ \t{]*["']?([\w-]+|<<)["']?[ \t]*([:：=]($|[^/]))`)
	// hexoStart matches front matter that has no opening line.
	hexoStart = regexp.MustCompile(`^(?:[\w-]+:.*\n(?:[ \t#-].*\n)*)*?(?i:title|date|draft|published):`)
	jsonStart = regexp.MustCompile(`^\{\s*"`)
	// jsonMember starts Hexo's JSON, which has no braces.
	jsonMember = regexp.MustCompile(`^\s*"[^"\n]+"\s*:`)

	// Hexo's fences may be of any length.
	dashes     = regexp.MustCompile(`^-{3,}$`)
	semicolons = regexp.MustCompile(`^;{3,}$`)
	// namedFence opens front matter for other generators, as in ---toml.
	namedFence = regexp.MustCompile(`^---\s*(?i:ya?ml|toml|json|js)$`)
)

// splitFrontMatter separates the fields at the top of a page from its body.
func splitFrontMatter(page string) (matter fields, body string, err error) {
	top := strings.TrimLeft(page, " \t\n")
	first, rest, _ := strings.Cut(top, "\n")
	// Padding makes the parsers' line numbers those of the file.
	padding := strings.Repeat("\n", strings.Count(page[:len(page)-len(top)], "\n"))

	switch fence := strings.TrimSpace(first); {
	case fence == "+++":
		head, body, closed := cutAtLine(rest, func(line string) bool { return line == fence })
		if !closed {
			return nil, "", errors.New("the front matter has no closing +++ line")
		}
		matter, err = tomlFields(padding + "\n" + head)
		return matter, body, err

	case semicolons.MatchString(fence):
		head, body, closed := cutAtLine(rest, semicolons.MatchString)
		if !closed {
			return nil, "", errors.New("the front matter has no closing ;;; line")
		}
		matter, err = bareJSONFields(head)
		return matter, body, err

	case namedFence.MatchString(fence):
		return nil, "", fmt.Errorf("front matter that opens with %s is not read; write it as YAML between --- lines", fence)

	case dashes.MatchString(fence):
		head, body, closed := cutAtLine(rest, func(line string) bool { return dashes.MatchString(line) || line == "..." })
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

	case jsonMember.MatchString(top):
		if head, body, closed := cutAtLine(top, semicolons.MatchString); closed {
			matter, err = bareJSONFields(head)
			return matter, body, err
		}

	default:
		if head, body, closed := cutAtLine(top, dashes.MatchString); closed && hexoStart.MatchString(head) {
			// Without an opening line, what fails to parse may as well be prose,
			// unless it has a title.
			if matter, err = yamlFields(padding + head); err == nil || strings.Contains("\n"+head, "\ntitle:") {
				return matter, body, err
			}
		}
	}
	return nil, page, nil
}

// cutAtLine cuts s around its first line that is a fence.
func cutAtLine(s string, isFence func(line string) bool) (before, after string, found bool) {
	start := 0
	for line := range strings.Lines(s) {
		if isFence(strings.TrimRight(line, " \t\n")) {
			return s[:start], s[start+len(line):], true
		}
		start += len(line)
	}
	return s, "", false
}

// bareJSONFields reads the members of an object, with or without its braces.
func bareJSONFields(source string) (fields, error) {
	if source = strings.TrimSpace(source); !strings.HasPrefix(source, "{") {
		source = "{" + source + "}"
	}
	matter, err := jsonFields([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("the front matter before ;;; cannot be read: %w", err)
	}
	return matter, nil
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
