package subtitle

import (
	"cmp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"plaza/internal/core/fault"
)

const maxTag = 35

var errLanguage = fault.New(fault.Invalid, "subtitles_language",
	"Name the subtitles' language by its code, such as en, zh-Hans or pt-BR.").On("language")

// ParseLanguage returns a BCP 47 tag in its usual spelling.
func ParseLanguage(given string) (string, error) {
	tag, err := language.Parse(given)
	if _, confidence := tag.Base(); err != nil || confidence != language.Exact || len(given) > maxTag {
		return "", errLanguage
	}
	return tag.String(), nil
}

// LanguageName is what a language calls itself. A region is added as its code, so that two tracks never look alike.
func LanguageName(code string) string {
	tag := language.Make(code)
	name := display.Self.Name(tag)
	if _, confidence := tag.Region(); confidence == language.Exact && name != "" {
		return name + " (" + code + ")"
	}
	return cmp.Or(name, code)
}

// Match returns which of some languages is a reader's own, or "". One in their script comes before one in another.
func Match(reader string, offered []string) (found string) {
	base, _, _ := strings.Cut(reader, "-")
	script, _ := language.Make(reader).Script()
	for _, code := range offered {
		if code != base && !strings.HasPrefix(code, base+"-") {
			continue
		}
		if its, _ := language.Make(code).Script(); its == script {
			return code
		}
		found = cmp.Or(found, code)
	}
	return found
}
