package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"plaza/internal/core/text"
)

// goldmark calls an inline parser only at ASCII punctuation and spaces, and CJK
// text puts neither before an address. So these parsers start at a mark inside
// the address, and take its beginning back from the text already read.

// urlParser links bare addresses that start with http://, https:// or www.
type urlParser struct{}

func (urlParser) Trigger() []byte { return []byte(":.") }

func (urlParser) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	source := block.Source()
	start := wordStart(source, at.Start, util.IsAlphaNumeric)
	word := source[start:at.Start]

	var host int
	var protocol []byte
	switch {
	case bytes.HasPrefix(line, []byte("://")) &&
		(bytes.EqualFold(word, []byte("http")) || bytes.EqualFold(word, []byte("https"))):
		host = len("://")
	case line[0] == '.' && string(word) == "www" && (start == 0 || !bytes.ContainsAny(source[start-1:start], "./@-")):
		host, protocol = len("."), []byte("http")
	default:
		return nil
	}
	length, scanned := addressLength(line[host:])
	const stepsPerHost = 200 // for looking up its top-level domain
	meterOf(pc).spend(scanned + stepsPerHost)
	if length == 0 || protocol != nil && !bytes.Contains(line[host:host+length], []byte(".")) {
		return nil
	}
	if !takeBack(parent, start, at.Start) {
		return nil
	}
	block.Advance(host + length)
	link := ast.NewAutoLink(ast.AutoLinkURL, ast.NewTextSegment(mdtext.NewSegment(start, at.Start+host+length)))
	link.Protocol = protocol
	return link
}

// emailParser links bare email addresses.
type emailParser struct{}

func (emailParser) Trigger() []byte { return []byte("@") }

func (emailParser) Parse(parent ast.Node, block mdtext.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	source := block.Source()
	start := wordStart(source, at.Start, isMailboxByte)
	for start < at.Start && !util.IsAlphaNumeric(source[start]) {
		start++
	}
	domain := mailDomainLength(line[1:])
	if start == at.Start || domain == 0 || !takeBack(parent, start, at.Start) {
		return nil
	}
	block.Advance(1 + domain)
	return ast.NewAutoLink(ast.AutoLinkEmail, ast.NewTextSegment(mdtext.NewSegment(start, at.Start+1+domain)))
}

func isMailboxByte(c byte) bool { return isDomainByte(c) || c == '+' }

func isDomainByte(c byte) bool { return util.IsAlphaNumeric(c) || c == '.' || c == '-' || c == '_' }

// mailDomainLength returns the length of the domain that s starts with, or zero.
// It must end in a letter, which leaves out versions such as react@18.2.
func mailDomainLength(s []byte) int {
	end := 0
	for end < len(s) && isDomainByte(s[end]) {
		end++
	}
	domain := bytes.TrimRight(s[:end], ".")
	if bytes.IndexByte(domain, '.') <= 0 || !isASCIILetter(domain[len(domain)-1]) {
		return 0
	}
	return len(domain)
}

func isASCIILetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

// wordStart returns where the run of wanted bytes that ends at end begins.
func wordStart(source []byte, end int, wanted func(byte) bool) int {
	for end > 0 && wanted(source[end-1]) {
		end--
	}
	return end
}

// takeBack removes source[start:end] from the end of parent, provided that all
// of it was read as plain text.
func takeBack(parent ast.Node, start, end int) bool {
	first := parent.LastChild()
	for {
		t, ok := first.(*ast.Text)
		if !ok || t.Segment.Stop != end {
			return false
		}
		end = t.Segment.Start
		if end <= start {
			t.Segment.Stop = start
			break
		}
		first = first.PreviousSibling()
	}
	for parent.LastChild() != first {
		parent.RemoveChild(parent, parent.LastChild())
	}
	return true
}

// addressLength finds where a bare address ends in s, which starts at its host.
// It also reports how many bytes it looked at.
func addressLength(s []byte) (length, scanned int) {
	end := hostLength(s)
	if end == 0 {
		return 0, 0
	}
	// An underscore in the last two labels means an identifier, not a host.
	host := bytes.TrimRight(s[:end], "._")
	if i := bytes.LastIndexByte(host, '_'); i >= 0 && bytes.Count(host[i:], []byte(".")) < 2 {
		return 0, end
	}
	if end+1 < len(s) && s[end] == ':' && util.IsNumeric(s[end+1]) {
		for end++; end < len(s) && util.IsNumeric(s[end]); {
			end++
		}
	}
	if end < len(s) && strings.IndexByte("/?#", s[end]) >= 0 {
		end += pathLength(s[end:])
	}
	return len(trimSentence(s[:end])), end
}

// pathLength returns the length of the path, query and fragment that s starts with.
//
// CJK letters may be the address (/tag/摄影) or the sentence going on (/a谢谢).
// They count as the address where they begin a part of it, from then on, and
// anywhere in the title of a wiki page (/wiki/Go语言).
func pathLength(s []byte) int {
	var previous rune
	brackets, cjk := 0, false
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRune(s[i:])
		switch {
		case r == '[':
			brackets++
		case r == ']':
			brackets--
			if brackets < 0 {
				return i
			}
		case r == '/':
			cjk = cjk || bytes.HasSuffix(s[:i], []byte("/wiki"))
		case text.IsCJK(r):
			cjk = cjk || strings.ContainsRune("/=#_-+", previous)
			if !cjk {
				return len(bytes.TrimSuffix(s[:i], []byte("(")))
			}
		case r == '·' || r == '・': // joins the parts of a foreign name
			if !text.IsCJK(previous) {
				return i
			}
		case endsAddress(r), (r == '*' || r == '~') && previous == r:
			return i
		}
		previous = r
		i += size
	}
	return len(s)
}

func endsAddress(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || strings.ContainsRune("<>\"`\\\x7f", r)
	}
	return !isWordRune(r) && r != '–' // the en dash is common in titles of wiki pages
}

func isWordRune(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// trimSentence drops what ends the sentence rather than the address: marks,
// entities and parentheses that the address did not open.
func trimSentence(s []byte) []byte {
	unopened := bytes.Count(s, []byte(")")) - bytes.Count(s, []byte("("))
	for {
		s = bytes.TrimRight(s, "?!.,:*_~'")
		switch last := len(s) - 1; {
		case s[last] == ')' && unopened > 0:
			s, unopened = s[:last], unopened-1
		case s[last] == ';':
			s = s[:last]
			if name := wordStart(s, last, util.IsAlphaNumeric); name > 0 && s[name-1] == '&' {
				s = s[:name-1]
			}
		default:
			return s
		}
	}
}
