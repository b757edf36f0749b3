package mathml

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is one character, or a command with its backslash. Any white space is " ".
type token string

const (
	endOfInput   token = ""
	controlSpace token = `\ `
)

func (t token) isCommand() bool { return len(t) > 1 && t[0] == '\\' }

func (t token) isDigit() bool { return len(t) == 1 && isDigit(t[0]) }

// first returns the token's first character.
func (t token) first() rune {
	r, _ := utf8.DecodeRuneInString(string(t))
	return r
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// scan splits a source into tokens, without its comments and the spaces that end a command's name.
func scan(source string) []token {
	return appendTokens(make([]token, 0, len(source)/2+4), source)
}

func appendTokens(tokens []token, source string) []token {
	for i := 0; i < len(source); {
		r, size := utf8.DecodeRuneInString(source[i:])
		switch {
		case r == '\\':
			command, length := scanCommand(source[i:])
			tokens = append(tokens, command)
			size = length
		case r == '%' && (i == 0 || !isDigit(source[i-1])): // whoever writes 50% means no comment
			comment, _, _ := strings.Cut(source[i:], "\n")
			size = len(comment) + 1
		case unicode.IsSpace(r):
			size = leadingSpace(source[i:])
			tokens = append(tokens, " ")
		default:
			tokens = append(tokens, token(source[i:i+size]))
		}
		i += size
	}
	return tokens
}

// scanCommand returns the command at the start of s, and the bytes that it takes.
func scanCommand(s string) (token, int) {
	end := 1
	for end < len(s) && isLetter(s[end]) {
		end++
	}
	if end > 1 {
		return token(s[:end]), end + leadingSpace(s[end:])
	}
	r, size := utf8.DecodeRuneInString(s[1:])
	if size == 0 || unicode.IsSpace(r) {
		return controlSpace, 1 + size
	}
	return token(s[:1+size]), 1 + size
}

func leadingSpace(s string) int {
	return len(s) - len(strings.TrimLeftFunc(s, unicode.IsSpace))
}

func join(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(string(t))
	}
	return strings.TrimSpace(b.String())
}
