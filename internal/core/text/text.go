// Package text checks and normalises what members type. Lengths count
// characters, not bytes.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/fault"
)

// Faults about any field of text.
var (
	ErrBlank   = fault.New(fault.Invalid, "blank", "The {field} may not be blank.")
	ErrTooLong = fault.New(fault.Invalid, "too_long",
		"The {field} may have at most {max} characters; it has {length}.")
	ErrTooShort = fault.New(fault.Invalid, "too_short", "The {field} needs at least {min} characters.")
	ErrEncoding = fault.New(fault.Invalid, "invalid_utf8", "The {field} is not valid UTF-8 text.")
	ErrNUL      = fault.New(fault.Invalid, "nul_character",
		"The {field} contains a NUL character, which cannot be stored.")
)

// Check refuses text that cannot be stored on both engines or has more than
// limit characters.
func Check(field, s string, limit int) error {
	if !utf8.ValidString(s) {
		return ErrEncoding.On(field)
	}
	if strings.IndexByte(s, 0) >= 0 {
		return ErrNUL.On(field)
	}
	if len(s) > limit {
		if n := utf8.RuneCountInString(s); n > limit {
			return ErrTooLong.On(field).With("max", limit).With("length", n)
		}
	}
	return nil
}

// Line cleans a one-line field: it trims it, turns line breaks and other
// controls into spaces, and drops the marks that reverse the text around it.
func Line(field, s string, limit int) (string, error) {
	s = strings.TrimSpace(s)
	if err := Check(field, s, limit); err != nil {
		return "", err
	}
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			return ' '
		case r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
			return -1
		}
		return r
	}, s)
	if IsBlank(s) {
		return "", nil
	}
	return strings.TrimSpace(s), nil
}

// Block cleans a field of many lines. Only line endings change, since browsers
// send CRLF and other white space has a meaning in Markdown.
func Block(field, s string, limit int) (string, error) {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	if err := Check(field, s, limit); err != nil {
		return "", err
	}
	return s, nil
}

// IsBlank reports whether s shows nothing.
func IsBlank(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsSpace(r) && !unicode.IsControl(r) && !isInvisible(r)
	})
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf &&
		unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Fold returns the form under which names are compared: without case or width.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	// cases.Fold swaps the two cases of Cherokee instead of choosing one.
	return norm.NFKC.String(strings.ToLower(cases.Fold().String(norm.NFKC.String(s))))
}

// Excerpt returns s on one line, cut to at most limit characters with an
// ellipsis. It drops control characters, and avoids cutting inside a word of a
// spaced script.
func Excerpt(s string, limit int) string {
	runes := make([]rune, 0, limit+1)
	for word := range strings.FieldsSeq(s) {
		word = strings.Map(dropControl, word)
		if word == "" {
			continue
		}
		if len(runes) > 0 {
			runes = append(runes, ' ')
		}
		runes = append(runes, []rune(word)...)
		if len(runes) > limit {
			break
		}
	}
	if len(runes) <= limit {
		return string(runes)
	}
	const longestWord = 16
	end := limit - 1
	for i := end; i > 0 && i > end-longestWord; i-- {
		if runes[i] == ' ' || IsCJK(runes[i]) {
			end = i
			break
		}
	}
	return strings.TrimRight(string(runes[:end]), " ") + "…"
}

func dropControl(r rune) rune {
	if unicode.IsControl(r) {
		return -1
	}
	return r
}

// IsCJK reports whether r is a Chinese, Japanese or Korean letter.
func IsCJK(r rune) bool {
	return r >= 0x1100 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) || r == 'ー')
}
