package frontmatter

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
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

	// firstByte matches how the TOML parser names a character beyond ASCII: by its first byte.
	firstByte = regexp.MustCompile(`U\+00[C-F][0-9A-F]( '.')?`)
)

const frontMatter = "the front matter"

// Split separates the fields at the top of a page from its body.
func Split(page string) (matter Fields, body string, err error) {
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
		values, err := parseTOML(frontMatter, padding+"\n"+head)
		return New(values), body, err

	case semicolons.MatchString(fence):
		head, body, closed := cutAtLine(rest, semicolons.MatchString)
		if !closed {
			return nil, "", errors.New("the front matter has no closing ;;; line")
		}
		matter, err = bareJSON(head)
		return matter, body, err

	case namedFence.MatchString(fence):
		return nil, "", fmt.Errorf("front matter that opens with %s is not read; write it as YAML between --- lines",
			fence)

	case dashes.MatchString(fence):
		head, body, closed := cutAtLine(rest, func(line string) bool {
			return dashes.MatchString(line) || line == "..."
		})
		opening, _, _ := strings.Cut(strings.TrimSpace(head), "\n\n")
		if !closed && fieldLine.MatchString(opening) {
			return nil, "", errors.New("the front matter has no closing --- line")
		}
		if opening == "" && hexoStart.MatchString(body) { // the opening line was doubled
			return Split(padding + "\n\n" + body)
		}
		if closed && (opening == "" || fieldLine.MatchString(head)) {
			matter, err = yamlFields(frontMatter, padding+"\n"+head)
			return matter, body, err
		}

	case jsonStart.MatchString(top):
		var object json.RawMessage
		if err := json.NewDecoder(strings.NewReader(top)).Decode(&object); err != nil {
			return nil, "", fmt.Errorf("the front matter is not valid JSON: %w", err)
		}
		matter, err = JSON(object)
		return matter, top[len(object):], err

	case jsonMember.MatchString(top):
		if head, body, closed := cutAtLine(top, semicolons.MatchString); closed {
			matter, err = bareJSON(head)
			return matter, body, err
		}

	default:
		if head, body, closed := cutAtLine(top, dashes.MatchString); closed && hexoStart.MatchString(head) {
			// Without an opening line, what fails to parse may as well be prose,
			// unless it has a title.
			matter, err = yamlFields(frontMatter, padding+head)
			if err == nil || strings.Contains("\n"+head, "\ntitle:") {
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

// bareJSON reads the members of an object, with or without its braces.
func bareJSON(source string) (Fields, error) {
	source = strings.TrimSpace(source)
	if !strings.HasPrefix(source, "{") {
		source = "{" + source + "}"
	}
	matter, err := JSON([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("the front matter before ;;; cannot be read: %w", err)
	}
	return matter, nil
}

// parseTOML reads TOML. Its error calls the source by subject.
func parseTOML(subject, source string) (map[string]any, error) {
	var values map[string]any
	err := toml.Unmarshal([]byte(source), &values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		cause := firstByte.ReplaceAllLiteralString(err.Error(), nameAt(source, line, column))
		err = fmt.Errorf("line %d: %s", line, cause)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not valid TOML: %w", subject, err)
	}
	return values, nil
}

// nameAt names the first character beyond ASCII from a position on. Both numbers start at 1; columns are bytes.
func nameAt(source string, line, column int) string {
	lines := strings.Split(source, "\n")
	rest := lines[min(line, len(lines))-1]
	for _, r := range rest[min(column-1, len(rest)):] {
		if r == '\u00a0' {
			return "U+00A0 (a no-break space)"
		}
		if r > unicode.MaxASCII {
			return fmt.Sprintf("%#U", r)
		}
	}
	return "one beyond ASCII"
}

// ParseFile reads a configuration file, by its extension. Pass what it returns to Table or Pairs.
func ParseFile(extension, text string) (mapping any, err error) {
	switch extension {
	case ".toml":
		return parseTOML("it", text)
	case ".json":
		return parseJSON([]byte(strings.TrimSpace(text)))
	}
	node, err := parseYAML("it", text)
	if node == nil {
		return nil, err
	}
	return node, Fields{}.merge(node, map[*yaml.Node]bool{})
}

// UnixLines returns a text with the line endings that Split expects.
func UnixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
