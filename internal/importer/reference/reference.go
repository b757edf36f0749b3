// Package reference finds the links and images in Markdown, and gives them other addresses.
package reference

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"

	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
)

// Reference is one link or image.
type Reference struct {
	Address string // without Markdown's escapes and HTML's entities
	Image   bool
}

const destination = `(<[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))*)`

var (
	// inlineEnd is what follows a label, from its closing bracket.
	inlineEnd  = regexp.MustCompile(`^\]\(\s*` + destination + `(?:\s+(?:"(?:\\.|[^"\\])*"|'[^']*'|\([^()]*\)))?\s*\)`)
	definition = regexp.MustCompile(
		`^\[([^\[\]^][^\[\]]*)\]:[ \t]*\n?[ \t]*(<[^<>\n]*>|\S+)(?:[ \t]+["'(].*)?[ \t]*(?:\n|$)`)
	labelEnd  = regexp.MustCompile(`^\](?:\[([^\[\]]*)\])?`)
	element   = regexp.MustCompile(`^<(?i:(a|img))\s(?:[^<>"']|"[^"]*"|'[^']*')*>`)
	attribute = regexp.MustCompile(`\s([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s"'<>]+)`)
	autolink  = regexp.MustCompile(`^<(https?://[^\s<>]+)>`)
	bareLink  = regexp.MustCompile(`^https?://[\w\-.~:/?#@!$&+,;=%]*[\w/=]`)

	needsBrackets = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C")
)

// found is a reference, and how to write it with another address.
type found struct {
	Reference

	label string // of a definition
	edits func(address string) []edit
}

type edit struct {
	start, end int
	text       string
}

// Rewrite returns a body in which each reference outside code has the address that move gives it. With "", only its
// label stays. A body that cannot be parsed is returned as it is.
func Rewrite(body string, move func(Reference) (string, error)) (string, error) {
	if !strings.ContainsAny(body, "[<") && !strings.Contains(body, "://") {
		return body, nil
	}
	doc, err := markdown.New(markdown.Options{}).Parse("body", body)
	if err != nil {
		return body, nil //nolint:nilerr // the post service says why
	}
	s := scanner{body: body, imageLabels: map[string]bool{}}
	s.scan(doc.Code())

	var edits []edit
	for _, f := range s.found {
		f.Image = f.Image || s.imageLabels[f.label] && f.label != ""
		moved, err := move(f.Reference)
		if err != nil {
			return "", err
		}
		if moved != f.Address {
			edits = append(edits, f.edits(moved)...)
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		out.WriteString(body[copied:e.start])
		out.WriteString(e.text)
		copied = e.end
	}
	return out.String() + body[copied:], nil
}

type scanner struct {
	body        string
	open        []int // the brackets that are not closed yet
	inAnchor    bool
	found       []found
	imageLabels map[string]bool // the definitions that images use
}

func (s *scanner) scan(code []markdown.Span) {
	slices.SortFunc(code, func(a, b markdown.Span) int { return a.Start - b.Start })
	for at := 0; at < len(s.body); {
		if len(code) > 0 && code[0].Start <= at {
			at, code = max(at, code[0].Stop), code[1:]
			continue
		}
		length := 1
		switch rest := s.body[at:]; rest[0] {
		case '\\':
			length = 2
		case '[':
			length = s.openBracket(at)
		case ']':
			length = s.closeBracket(at)
		case '<':
			length = s.angleBracket(at)
		case 'h':
			length = s.bareAddress(at)
		case '\n':
			if strings.HasPrefix(rest, "\n\n") {
				s.open, s.inAnchor = nil, false
			}
		}
		at += length
	}
}

// ahead bounds what a pattern reads, so that the scan is linear. A picture in a data address needs more.
func (s *scanner) ahead(at int) string {
	const most, lookout = 8 << 10, 200
	rest := s.body[at:]
	if strings.Contains(rest[:min(len(rest), lookout)], ";base64,") {
		return rest
	}
	return rest[:min(len(rest), most)]
}

// Each of these reads what starts at an offset, and returns its length.

func (s *scanner) openBracket(at int) int {
	indent := strings.TrimRight(s.body[:at], " \t>")
	if indent == "" || strings.HasSuffix(indent, "\n") {
		if m := definition.FindStringSubmatchIndex(s.ahead(at)); m != nil {
			start, end := at+m[4], at+m[5]
			s.found = append(s.found, found{
				Reference: Reference{Address: unescape(s.body[start:end])}, label: labelKey(s.body[at+m[2] : at+m[3]]),
				edits: func(address string) []edit { return []edit{{start, end, cmp.Or(escape(address), "<>")}} },
			})
			return m[5]
		}
	}
	s.open = append(s.open, at)
	return 1
}

func (s *scanner) closeBracket(at int) int {
	if len(s.open) == 0 {
		return 1
	}
	opened := s.open[len(s.open)-1]
	s.open = s.open[:len(s.open)-1]
	first, isImage := opened, strings.HasSuffix(s.body[:opened], "!") && !strings.HasSuffix(s.body[:opened], `\!`)
	m := inlineEnd.FindStringSubmatchIndex(s.ahead(at))
	if m == nil {
		if isImage {
			label := labelEnd.FindStringSubmatch(s.ahead(at))[1]
			s.imageLabels[labelKey(cmp.Or(label, s.body[opened+1:at]))] = true
		}
		return 1
	}
	if isImage {
		first--
	}
	start, end := at+m[2], at+m[3]
	s.found = append(s.found, found{
		Reference: Reference{Address: unescape(s.body[start:end]), Image: isImage},
		edits: func(address string) []edit {
			if address == "" {
				return []edit{{first, opened + 1, ""}, {at, at + m[1], ""}}
			}
			return []edit{{start, end, escape(address)}}
		},
	})
	return m[1]
}

func (s *scanner) angleBracket(at int) int {
	rest := s.ahead(at)
	if m := autolink.FindStringSubmatch(rest); m != nil {
		s.addBare(m[1], at, at+len(m[0]))
		return len(m[0])
	}
	if strings.HasPrefix(rest, "</a>") {
		s.inAnchor = false
	}
	m := element.FindStringSubmatch(rest)
	if m == nil {
		return 1
	}
	tag, isImage, wanted := m[0], strings.EqualFold(m[1], "img"), "href"
	if isImage {
		wanted = "src"
	}
	s.inAnchor = s.inAnchor || !isImage
	for _, a := range attribute.FindAllStringSubmatchIndex(tag, -1) {
		if !strings.EqualFold(tag[a[2]:a[3]], wanted) {
			continue
		}
		written := strings.TrimSpace(html.UnescapeString(strings.Trim(tag[a[4]:a[5]], `"'`)))
		s.found = append(s.found, found{
			Reference: Reference{Address: written, Image: isImage},
			edits: func(address string) []edit {
				return []edit{{at + a[4], at + a[5], `"` + html.EscapeString(address) + `"`}}
			},
		})
		break
	}
	return len(tag)
}

func (s *scanner) bareAddress(at int) int {
	if !strings.HasPrefix(s.body[at:], "http") {
		return 1
	}
	address := bareLink.FindString(s.ahead(at))
	if address == "" || len(s.open) > 0 || s.inAnchor || at > 0 && strings.ContainsRune(`"'=/`, rune(s.body[at-1])) {
		return max(len(address), 1)
	}
	s.addBare(address, at, at+len(address))
	return len(address)
}

func (s *scanner) addBare(written string, start, end int) {
	s.found = append(s.found, found{
		Reference: Reference{Address: written},
		edits: func(address string) []edit {
			return []edit{{start, end, "[" + written + "](" + escape(address) + ")"}}
		},
	})
}

func unescape(written string) string {
	written = strings.TrimSuffix(strings.TrimPrefix(written, "<"), ">")
	return strings.TrimSpace(string(util.ResolveEntityNames(util.UnescapePunctuations([]byte(written)))))
}

func escape(address string) string { return needsBrackets.Replace(address) }

func labelKey(label string) string { return text.Fold(strings.Join(strings.Fields(label), " ")) }
