package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug turns a title into the last part of an address, of at most limit bytes: its letters and digits in any script,
// in lower case, with a hyphen between words. "Don't panic: Go 并发" becomes "dont-panic-go-并发".
func Slug(title string, limit int) string {
	title = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(norm.NFKC.String(title)))
	words := strings.FieldsFunc(title, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc) && r != '_' || isInvisible(r)
	})
	slug := strings.Join(words, "-")
	if len(slug) <= limit {
		return slug
	}
	if end := strings.LastIndexByte(slug[:limit+1], '-'); end > limit/2 {
		return slug[:end]
	}
	return strings.TrimSuffix(strings.ToValidUTF8(slug[:limit], ""), "-")
}
