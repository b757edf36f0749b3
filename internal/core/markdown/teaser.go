package markdown

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

var paywallMarker = regexp.MustCompile(`<!--\s*(?i:paywall)\s*-->`)

// HasPaywall reports whether a source has <!--paywall--> outside code.
func HasPaywall(source string) bool {
	_, cut := findPaywall(source)
	return cut >= 0
}

// Teaser returns the source before the first <!--paywall--> outside code, without its notes. A source without one has
// no teaser. Links keep their definitions, wherever those stand. A footnote that stands below is lost with its marks.
func Teaser(source string) string {
	parsed, cut := findPaywall(source)
	if cut < 0 {
		return ""
	}
	var teaser strings.Builder
	below := map[string]string{} // link definitions by label
	copied := 0
	walk(parsed.root, func(n ast.Node) {
		switch n := n.(type) {
		case *footnoteMark:
			if copied <= n.span.Start && n.span.Stop <= cut && n.note.span.Start >= cut {
				teaser.WriteString(source[copied:n.span.Start])
				copied = n.span.Stop
			}
		case *ast.LinkReferenceDefinition:
			label, span := util.ToLinkReference(n.Label), spanOf(n.Lines())
			if span.Start >= cut && below[label] == "" {
				below[label] = string(n.Lines().Value(parsed.source))
			}
		}
	})
	teaser.WriteString(source[copied:cut])
	return strings.TrimRight(WithoutNotes(withDefinitions(teaser.String(), below)), " \t\r\n")
}

// findPaywall returns where the first mark starts, or -1.
func findPaywall(source string) (parsed *tree, first int) {
	if !strings.Contains(source, commentOpen) || !paywallMarker.MatchString(source) {
		return nil, -1
	}
	parsed, refusal := parse(source)
	if refusal != nil {
		return nil, -1
	}
	first = -1
	walk(parsed.root, func(n ast.Node) {
		for _, note := range parsed.notesAt(n, nil) {
			if (first < 0 || note.Start < first) && paywallMarker.MatchString(source[note.Start:note.Stop]) {
				first = note.Start
			}
		}
	})
	return parsed, first
}

// withDefinitions appends those of some link definitions that a source uses. The others must not even be appended for
// WithoutNotes to remove: after a cut through a block, they could read as text.
func withDefinitions(source string, definitions map[string]string) string {
	all := append([]string{source}, slices.Sorted(maps.Values(definitions))...)
	parsed, refusal := parse(strings.Join(all, "\n\n"))
	if refusal != nil {
		return source
	}
	kept := []string{source}
	for _, used := range parsed.references {
		if definition := definitions[used.label]; definition != "" {
			kept = append(kept, definition)
			delete(definitions, used.label)
		}
	}
	return strings.Join(kept, "\n\n")
}
