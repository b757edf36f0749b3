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

// MayHavePaywall reports cheaply whether a source has the mark, if only in code.
func MayHavePaywall(source string) bool {
	return strings.Contains(source, commentOpen) && paywallMarker.MatchString(source)
}

// Teaser returns the source before the first <!--paywall--> outside code, without its notes. A source without one has
// no teaser. Links keep their definitions, wherever those stand. A footnote that stands below is lost with its marks.
func Teaser(source string) string {
	if !MayHavePaywall(source) {
		return ""
	}
	parsed, refusal := parse(source)
	if refusal != nil {
		return ""
	}
	cut := parsed.paywall()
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

// paywall returns where the first mark starts, or 0.
func (t *tree) paywall() int {
	first := -1
	walk(t.root, func(n ast.Node) {
		for _, note := range t.notesAt(n, nil) {
			if (first < 0 || note.Start < first) && paywallMarker.Match(t.source[note.Start:note.Stop]) {
				first = note.Start
			}
		}
	})
	return max(first, 0)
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
