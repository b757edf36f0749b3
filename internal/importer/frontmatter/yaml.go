package frontmatter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func yamlFields(subject, source string) (Fields, error) {
	mapping, err := parseYAML(subject, source)
	if mapping == nil {
		return nil, err
	}
	matter := Fields{}
	return matter, matter.merge(mapping, map[*yaml.Node]bool{})
}

// parseYAML keeps each value as a node, that is, as it was typed: decoding
// would turn the title 1.10 into 1.1, and put a date without a zone in UTC.
// Its error calls the source by subject.
func parseYAML(subject, source string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, fmt.Errorf("%s is not valid YAML%s: %w", subject, yamlHint(source, err), err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	mapping := document.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, fmt.Errorf(`%s is not a list of "key: value" lines, with a space after each colon`, subject)
	}
	return mapping, nil
}

var tabIndent = regexp.MustCompile(`(?m)^ *\t`)

// yamlHint names the usual causes of an error, which the parser's own words do not.
func yamlHint(source string, err error) string {
	if strings.Contains(err.Error(), "mapping values are not allowed") {
		return " (a value with a colon needs quotes)"
	}
	if tabIndent.MatchString(source) {
		return " (indent with spaces, not tabs)"
	}
	return ""
}

// merge adds the keys that f still lacks: a mapping's own, then those that its
// << key brings in. Aliases can form a loop, so no node is visited twice.
func (f Fields) merge(node *yaml.Node, visited map[*yaml.Node]bool) error {
	node = cmp.Or(node.Alias, node)
	if visited[node] {
		return nil
	}
	visited[node] = true

	var merged []*yaml.Node
	switch node.Kind {
	case yaml.SequenceNode:
		merged = node.Content
	case yaml.MappingNode:
		own := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			if key := cmp.Or(pair[0].Alias, pair[0]); key.ShortTag() == "!!merge" {
				merged = append(merged, pair[1])
			} else {
				own[key.Value] = pair[1]
			}
		}
		for key, value := range New(own) {
			if _, taken := f[key]; !taken {
				f[key] = value
			}
		}
	default:
		return fmt.Errorf("line %d: << must be followed by a mapping, or a list of them", node.Line)
	}
	for _, each := range merged {
		if err := f.merge(each, visited); err != nil {
			return err
		}
	}
	return nil
}
