package text

import (
	"errors"
	"strings"
	"testing"

	"plaza/internal/core/fault"
)

func TestAUsernameMayBeInAnyScriptAndKeepsItsCase(t *testing.T) {
	longest := strings.Repeat("林", MaxUsername)
	for s, want := range map[string]string{
		"小林": "小林", "Zoe\u0308": "Zoë", "\tＭｏｏｎＦｏｘ\u3000": "MoonFox", "a.b-c_": "a.b-c_", "हिन्दी": "हिन्दी",
		"42": "42", longest: longest,
	} {
		if got, err := ParseUsername(s); got.String() != want || got.Key() != strings.ToLower(want) || err != nil {
			t.Errorf("%q: got %q, %v", s, got, err)
		}
	}
}

func TestABadUsernameIsRefusedWithItsCause(t *testing.T) {
	for want, names := range map[error][]string{
		ErrTooShort: {"", "林", "e\u0308"},
		ErrTooLong:  {strings.Repeat("a", MaxUsername+1)},
		ErrEncoding: {"ab\xff"},
		ErrNUL:      {"a\x00b"},
		errUsername: {
			"a b", "..", ".ab", "ab.", "a--b", "a/b", "a@b.c", "a\u200bb", "a\u3164b", "a\ufe0fb", "\u0301ab", "🙂🙂",
			"<b>",
		},
	} {
		for _, name := range names {
			if _, err := ParseUsername(name); !errors.Is(err, want) || fault.From(err).Field != "username" {
				t.Errorf("%q: got %v, want %v", name, err, want)
			}
		}
	}
}

func TestAMentionEndsWhereAUsernameMust(t *testing.T) {
	for s, want := range map[string]string{
		"小林，你好": "小林", "amy.": "amy", "a.b. Hi": "a.b", "amy--bob": "amy", "-amy": "",
	} {
		if got := LeadingUsername(s); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}
