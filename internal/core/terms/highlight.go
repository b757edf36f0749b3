package terms

import (
	"html"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A snippet's measures are in bytes, which makes it about as wide in Chinese as
// in English.
const (
	snippetLength = 220
	snippetLead   = 45 // before the first match
	longestWord   = 20 // that is kept whole at either end
)

// Highlight returns s as escaped HTML with its matches in <mark>, and the terms
// that it contains.
func (m *Matcher) Highlight(s string) (marked string, found Set) {
	var matches []span
	m.each(s, func(at span) bool {
		matches, found = append(matches, at), found|at.terms
		return true
	})
	return mark(s, span{end: len(s)}, matches), found
}

// Snippet is Highlight for the short passage of s that holds the most terms,
// or else its start. The terms returned are those in all of s.
func (m *Matcher) Snippet(s string) (marked string, found Set) {
	var (
		matches []span
		first   int // of the matches that fit in one passage with the latest
		best    span
	)
	m.each(s, func(at span) bool {
		if best.terms == m.all && at.start >= best.start+snippetLength {
			return false // no passage can be better, and this one is complete
		}
		matches, found = append(matches, at), found|at.terms
		for first < len(matches)-1 && at.end-matches[first].start > snippetLength-snippetLead-longestWord {
			first++
		}
		passage := span{start: matches[first].start, end: at.end}
		for _, each := range matches[first:] {
			passage.terms |= each.terms
		}
		if bits.OnesCount64(uint64(passage.terms)) > bits.OnesCount64(uint64(best.terms)) {
			best = passage
		}
		return true
	})
	return mark(s, around(s, best), matches), found
}

// around widens a passage to the length of a snippet.
func around(s string, passage span) span {
	start := max(0, min(passage.start-snippetLead, len(s)-snippetLength))
	end := max(passage.end, min(len(s), start+snippetLength))
	for start > 0 && start < passage.start && !utf8.RuneStart(s[start]) {
		start++
	}
	for end < len(s) && end > passage.end && !utf8.RuneStart(s[end]) {
		end--
	}
	if i := strings.IndexByte(s[start:min(start+longestWord, passage.start)], ' '); start > 0 && i >= 0 {
		start += i + 1
	}
	from := max(end-longestWord, passage.end)
	if i := strings.LastIndexByte(s[from:end], ' '); end < len(s) && i >= 0 {
		end = from + i
	}
	return span{start: start, end: end}
}

// mark renders a part of s. Matches that touch or overlap share one <mark>.
func mark(s string, part span, matches []span) string {
	var out strings.Builder
	out.Grow(part.end - part.start + 64)
	if part.start > 0 {
		out.WriteString("…")
	}
	written := part.start
	for i := 0; i < len(matches); i++ {
		start, end := matches[i].start, matches[i].end
		for ; i+1 < len(matches) && matches[i+1].start <= end; i++ {
			end = max(end, matches[i+1].end)
		}
		start, end = max(start, written), min(end, part.end)
		if start >= end {
			continue
		}
		out.WriteString(html.EscapeString(s[written:start]))
		out.WriteString("<mark>")
		out.WriteString(html.EscapeString(s[start:end]))
		out.WriteString("</mark>")
		written = end
	}
	out.WriteString(html.EscapeString(s[written:part.end]))
	if part.end < len(s) {
		out.WriteString("…")
	}
	return out.String()
}
