package wordpress

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
)

// shortcode is a [name key="value"], with its content if a [/name] follows.
type shortcode struct {
	typed, name string
	settings    map[string]string // those without a key are under "", the first only
	content     string
	closed      bool
}

// first returns the first of some settings that is given.
func (s shortcode) first(keys ...string) (value string) {
	for _, key := range keys {
		value = cmp.Or(value, s.settings[key])
	}
	return value
}

// shortcodeName returns the name that a text starts with, if it ends as a shortcode's does.
func shortcodeName(text string) string {
	const longest = 60
	for i := range min(len(text), longest) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', i > 0 && ('0' <= c && c <= '9' || c == '-'):
		case strings.IndexByte(" \t\n]/=\xc2", c) >= 0: // the last starts a space that does not break
			return text[:i]
		default:
			return ""
		}
	}
	return ""
}

// closersIn returns where each [/name] starts, by the name in lower case.
func closersIn(text string) map[string][]int {
	closers := map[string][]int{}
	for at := 0; ; at += len("[/") {
		next := strings.Index(text[at:], "[/")
		if next < 0 {
			return closers
		}
		at += next
		name := shortcodeName(text[at+len("[/"):])
		if name != "" && text[at+len("[/")+len(name)] == ']' {
			closers[strings.ToLower(name)] = append(closers[strings.ToLower(name)], at)
		}
	}
}

var (
	hasSettings = regexp.MustCompile(`^(?:[\s\x{a0}]+[\w-]+ ?=| ?/\])`)
	setting     = regexp.MustCompile(`(?:([\w-]+) ?= ?)?(?:"([^"]*)"|'([^']*)'|[“”″]([^“”″]*)[“”″]|([^\s\x{a0}]+))`)
	// Shortcodes mean nothing in these, nor in a tag or a comment.
	literalStart = regexp.MustCompile(`(?i)^<(pre|code|script|style|textarea|kbd|tt)[\s>][^<]*`)
	latexOptions = regexp.MustCompile(`(?:&(?:s|bg|fg)=[\w-]+)+\s*$`)
)

// scanner replaces the shortcodes of one text.
type scanner struct {
	*conversion
	text    string
	lower   string // the same, with its ASCII in lower case
	closers map[string][]int
	missing map[string]bool // the ends that were looked for in vain
	ends    map[int]string  // what the closer at an offset becomes
}

// withoutShortcodes returns HTML with its shortcodes replaced.
func (c *conversion) withoutShortcodes(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	s := scanner{c, text, string(lower), closersIn(text), map[string]bool{}, map[int]string{}}
	var out strings.Builder
	for at := 0; ; {
		next := strings.IndexAny(text[at:], "<[$")
		if next < 0 {
			return out.String() + text[at:]
		}
		out.WriteString(text[at : at+next])
		at += next
		var markup string
		switch text[at] {
		case '<':
			markup, at = s.tag(at)
		case '[':
			markup, at = s.bracket(at)
		default:
			markup, at = s.dollar(at)
		}
		out.WriteString(markup)
	}
}

// find returns where a text next stands, or -1.
func (s scanner) find(from int, end string) int {
	if !s.missing[end] {
		if at := strings.Index(s.lower[from:], end); at >= 0 {
			return from + at
		}
		s.missing[end] = true
	}
	return -1
}

// tag passes a tag, a comment or a block of code. Like the next two it returns its HTML, and where to go on.
func (s scanner) tag(at int) (markup string, next int) {
	rest, closer := s.lower[at:], ">"
	literal := literalStart.FindStringSubmatch(rest[:min(len(rest), 200)])
	switch {
	case strings.HasPrefix(rest, nextPage):
		return "<hr>", at + len(nextPage)
	case strings.HasPrefix(rest, "<!--"):
		closer = "-->"
	case literal != nil:
		closer = "</" + literal[1] + ">"
	case len(rest) < 2 || rest[1] != '/' && (rest[1] < 'a' || rest[1] > 'z'):
		return "&lt;", at + 1
	}
	end := s.find(at, closer)
	if end < 0 {
		return "<", at + 1
	}
	next = end + len(closer)
	if literal == nil || literal[1] != "pre" {
		return s.text[at:next], next
	}
	start, code, _ := strings.Cut(s.text[at:end], ">")
	trimmed := strings.TrimSpace(code)
	name := shortcodeName(strings.TrimPrefix(trimmed, "["))
	if isCode(name) && strings.HasSuffix(trimmed, "[/"+name+"]") {
		return s.withoutShortcodes(trimmed), next
	}
	// WP-Syntax took the code as it was typed.
	if strings.Contains(start, " lang=") && !strings.Contains(start, "escaped=") && !strings.Contains(code, "<code") &&
		!strings.Contains(code, gateComment) {
		return start + ">" + strings.ReplaceAll(code, "<", "&lt;") + closer, next
	}
	return s.text[at:next], next
}

// dollar reads Jetpack's $latex x^2$.
func (s scanner) dollar(at int) (markup string, next int) {
	const start = "$latex"
	rest, found := strings.CutPrefix(s.text[at:], start)
	if !found || rest == "" || !strings.ContainsAny(rest[:1], " =\n") {
		return "$", at + 1
	}
	end := s.find(at+len(start), "$")
	if end < 0 {
		return "$", at + 1
	}
	return formula(s.text[at+len(start)+1:end], false), end + 1
}

func (s scanner) bracket(at int) (markup string, next int) {
	if end, found := s.ends[at]; found {
		return end, s.find(at, "]") + 1
	}
	if strings.HasPrefix(s.text[at:], "[[") { // the way to show a shortcode
		code, end, closer := s.read(at + 1)
		if closer >= 0 && !strings.HasPrefix(s.text[end:], "]") {
			end = s.find(closer, "]") + 1
		}
		if code.name != "" && strings.HasPrefix(s.text[end:], "]") && (isKnown(code) || s.looksLikeOne(code, at+1)) {
			return s.text[at+1 : end], end + 1
		}
	}
	code, next, closer := s.read(at)
	if code.name == "" {
		if name := shortcodeName(strings.TrimPrefix(s.lower[at:], "[/")); layoutShortcode.MatchString(name) {
			return "\n\n", max(s.find(at, "]"), at) + 1
		}
		return "[", at + 1
	}
	// What replaces its content too must not swallow the paywall.
	if !strings.Contains(code.content, gateComment) {
		if markup, known := s.replace(code); known {
			if code.closed {
				next = s.find(closer, "]") + 1
			}
			return markup, next
		}
	}
	if !s.looksLikeOne(code, at) {
		return "[", at + 1
	}
	start, end := s.wrap(code)
	if code.closed {
		s.ends[closer] = end
		return start, next
	}
	return start + end, next
}

// read returns the shortcode at an offset, where its opening tag ends, and where its closing one starts, or -1. The
// name is empty if there is none.
func (s scanner) read(at int) (code shortcode, next, closer int) {
	const longest = 8 << 10
	name := shortcodeName(s.lower[at+1:])
	if name == "" {
		return shortcode{}, at, -1
	}
	rest := s.text[at+1+len(name):]
	length := strings.IndexAny(rest[:min(len(rest), longest)], "[]")
	if length < 0 || rest[length] == '[' {
		return shortcode{}, at, -1
	}
	next = at + 1 + len(name) + length + 1
	code = shortcode{typed: s.text[at:next], name: name, settings: map[string]string{}}
	settings, selfClosed := strings.CutSuffix(rest[:length], " /")
	if address, found := strings.CutPrefix(settings, "="); found { // [youtube=address]
		settings = `"` + strings.Trim(address, `"`) + `"`
	}
	for _, match := range setting.FindAllStringSubmatch(html.UnescapeString(settings), -1) {
		key := strings.ToLower(match[1])
		code.settings[key] = cmp.Or(code.settings[key], match[2], match[3], match[4], match[5])
	}
	closers := s.closers[name]
	i, _ := slices.BinarySearch(closers, next)
	if selfClosed || settings == "/" || i == len(closers) {
		return code, next, -1
	}
	// Of [video src=a] and [video src=b][/video], only the second is closed.
	if again := s.find(next, "["+name+" "); again >= 0 && again < closers[i] && isEmbed(name) {
		return code, next, -1
	}
	for _, taken := s.ends[closers[i]]; taken && i+1 < len(closers); _, taken = s.ends[closers[i]] {
		i++
		s.closers[name] = closers[i:]
	}
	code.closed, code.content = true, s.text[next:closers[i]]
	return code, next, closers[i]
}

// looksLikeOne tells a shortcode that is not known from words in brackets, such as [sic] or a[row_number].
func (s scanner) looksLikeOne(code shortcode, at int) bool {
	after := code.typed[1+len(code.name):]
	if code.closed || hasSettings.MatchString(after) || builderShortcode.MatchString(code.name) {
		return true
	}
	before, rest := strings.TrimRight(s.text[:at], " "), strings.TrimLeft(s.text[at+len(code.typed):], " ")
	alone := (before == "" || strings.ContainsAny(before[len(before)-1:], "\n>")) &&
		(rest == "" || strings.ContainsAny(rest[:1], "\n<"))
	return alone && after == "]" && strings.ContainsAny(code.name, "_-") && code.typed == strings.ToLower(code.typed)
}
