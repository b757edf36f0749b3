package filter

import (
	"html"
	"iter"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"plaza/internal/core/text"
	"plaza/internal/feature/filter/internal/store"
)

// hostName finds what may be a domain. Chinese text has no spaces, so one in Latin
// letters is also looked for on its own.
var (
	hostName     = regexp.MustCompile(`[a-z0-9-]+(?:\.[a-z0-9-]+)+`)
	anyHostName  = regexp.MustCompile(`[\pL\pN-]+(?:\.[\pL\pN-]+)+`)
	inlineTag    = regexp.MustCompile(`</?(?:a|em|strong|del|code|kbd|sub|sup|span|img)\b[^>]*>`)
	otherTag     = regexp.MustCompile(`<[^>]*>`)
	percentCodes = regexp.MustCompile(`(?:%[0-9a-fA-F]{2})+`)
)

// ruleSet is the rules, ready to match.
type ruleSet struct {
	all          []Rule
	words        map[rune][]Rule // by their first character
	domains      map[string]Rule
	emailDomains map[string]bool
	networks     []netip.Prefix
}

func compile(rows []store.FilterRule) *ruleSet {
	set := &ruleSet{words: map[rune][]Rule{}, domains: map[string]Rule{}, emailDomains: map[string]bool{}}
	for _, row := range rows {
		rule := Rule(row)
		set.all = append(set.all, rule)
		switch rule.Kind {
		case Word:
			first, _ := utf8.DecodeRuneInString(rule.Pattern)
			set.words[first] = append(set.words[first], rule)
		case Domain:
			set.domains[rule.Pattern] = rule
		case EmailDomain:
			set.emailDomains[rule.Pattern] = true
		case Address:
			if network, err := netip.ParsePrefix(rule.Pattern); err == nil {
				set.networks = append(set.networks, network)
			}
		}
	}
	return set
}

// plain returns text as a reader would see it: without case, width, escapes, the marks
// of Markdown's emphasis and characters that do not show.
func plain(s string) string {
	s = percentCodes.ReplaceAllStringFunc(html.UnescapeString(s), func(codes string) string {
		decoded, _ := url.PathUnescape(codes) // the pattern admits only what decodes
		return decoded
	})
	s = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) ||
			strings.ContainsRune("*~`\\", r) {
			return -1
		}
		return r
	}, text.Fold(s))
	var words []string
	for word := range strings.FieldsSeq(s) {
		word = strings.Trim(word, "_")
		if word != "" { // inside a word, it is no emphasis
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// shown returns the words of sanitised HTML. A link or a mark inside a word does not split it for a reader.
func shown(markup string) string {
	return otherTag.ReplaceAllString(inlineTag.ReplaceAllString(markup, ""), " ")
}

// matches yields the rules that a text breaks.
func (r *ruleSet) matches(t Text) iter.Seq[Rule] {
	return func(yield func(Rule) bool) {
		if len(r.words)+len(r.domains) == 0 {
			return
		}
		s := plain(t.Value + "\n" + shown(t.HTML))
		for at, first := range s {
			for _, rule := range r.words[first] {
				end := at + len(rule.Pattern)
				if strings.HasPrefix(s[at:], rule.Pattern) && isBoundary(s, at) && isBoundary(s, end) && !yield(rule) {
					return
				}
			}
		}
		if len(r.domains) == 0 {
			return
		}
		if strings.Contains(s, "。") { // it ends a sentence, but browsers take it for a dot
			s += " " + strings.ReplaceAll(s, "。", ".")
		}
		for _, host := range append(hostName.FindAllString(s, -1), anyHostName.FindAllString(s, -1)...) {
			for domain := range suffixes(asciiDomain(host)) {
				if rule, listed := r.domains[domain]; listed && !yield(rule) {
					return
				}
			}
		}
	}
}

// isBoundary keeps a word from matching inside another, in scripts that have spaces.
func isBoundary(s string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	inWord := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !text.IsCJK(r) }
	return !inWord(before) || !inWord(after)
}

func asciiDomain(name string) string {
	name = strings.TrimRight(text.Fold(name), ".")
	if len(name) > MaxPattern {
		name = strings.ToValidUTF8(name[len(name)-MaxPattern:], "")
	}
	if ascii, err := idna.ToASCII(name); err == nil {
		return ascii
	}
	return name
}

// suffixes yields a.b.c, b.c and c.
func suffixes(domain string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := true; more && yield(domain); {
			_, domain, more = strings.Cut(domain, ".")
		}
	}
}
