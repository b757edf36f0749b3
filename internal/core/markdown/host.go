package markdown

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"plaza/internal/core/text"
)

var leadingHost = regexp.MustCompile(`^(?:[\pL\pN-]+\.)+(\pL\pL+)(?::[0-9]{1,5})?([/?#]|$)`)

// fileExtensions are also top-level domains, but README.md is more often a file.
var fileExtensions = strings.Fields("md py sh rs pl pm ps so cc ml mk tf zip mov java ai am in ac")

// withScheme makes an address of example.com/a, which would otherwise be a path on this site.
func withScheme(address string) string {
	match := leadingHost.FindStringSubmatch(address)
	if match == nil || !isTopLevelDomain(match[1]) {
		return address
	}
	isFile := slices.Contains(fileExtensions, strings.ToLower(match[1]))
	if isFile && match[2] != "/" && !strings.HasPrefix(address, "www.") {
		return address
	}
	return "https://" + address
}

func isTopLevelDomain(label string) bool {
	ascii, err := idna.Lookup.ToASCII(label)
	if err != nil {
		return false
	}
	_, listed := publicsuffix.PublicSuffix("example." + ascii)
	return listed
}

// encodeHost spells an international host in ASCII, as mail and feed readers need it.
func encodeHost(target *url.URL) {
	name := target.Hostname()
	if len(name) > 255 || utf8.RuneCountInString(name) == len(name) {
		return
	}
	ascii, err := idna.Lookup.ToASCII(name)
	if err == nil && ascii != "" {
		target.Host = strings.Replace(target.Host, name, ascii, 1)
	}
}

// hostLength returns the length of the host that s starts with. CJK letters are part of it as far as a top-level
// domain: in 例子.中国谢谢 and example.com谢谢, the last two are the sentence going on.
func hostLength(s []byte) int {
	plain := runLength(s, func(r rune) bool { return !isEastAsian(r) })
	if bytes.Contains(bytes.TrimRight(s[:plain], "."), []byte(".")) && s[plain-1] != '.' {
		return plain
	}
	const longestHost, longestDomain = 255, 12
	wide := s[:runLength(s[:min(len(s), longestHost)], func(r rune) bool { return text.IsCJK(r) || !isEastAsian(r) })]
	dot := bytes.LastIndexByte(bytes.TrimRight(wide, "."), '.')
	if len(wide) <= plain || dot < 0 {
		return plain
	}
	label := bytes.Runes(wide[dot+1:])
	for n := min(len(label), longestDomain); n >= 2; n-- {
		if isTopLevelDomain(string(label[:n])) {
			return dot + 1 + len(string(label[:n]))
		}
	}
	return plain
}

// runLength returns the length of the wanted letters, with dots and dashes after the first, that s starts with.
func runLength(s []byte, wanted func(rune) bool) int {
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRune(s[i:])
		if (!isWordRune(r) || !wanted(r)) && (i == 0 || !strings.ContainsRune(".-_", r)) {
			return i
		}
		i += size
	}
	return len(s)
}
