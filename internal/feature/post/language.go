package post

import (
	"strings"

	"golang.org/x/text/language"

	"plaza/internal/core/fault"
)

var errLanguage = fault.New(fault.Invalid, "invalid_language",
	"The language must be a code such as en, zh or zh-TW.").On("language")

// parseLanguage returns the usual spelling of a language's code. An empty one is inferred from the text.
func parseLanguage(code string) (string, error) {
	const longest = 35
	code = strings.TrimSpace(code)
	if code == "" {
		return "", nil
	}
	if len(code) > longest {
		return "", errLanguage
	}
	tag, err := language.Parse(code)
	if err != nil || tag == language.Und || len(tag.Extensions()) > 0 {
		return "", errLanguage
	}
	return tag.String(), nil
}
