package email_test

import (
	"strings"
	"testing"

	"plaza/internal/core/email"
)

func TestAnAddressIsReadAsItsOwnerMeantIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ typed, stored, sent string }{
		{" Amy@Example.COM\u00a0", "Amy@Example.COM", "Amy@example.com"},
		{"\u200bamy@example.com\u200e", "amy@example.com", "amy@example.com"},
		{"\ufeff amy@example.com", "amy@example.com", "amy@example.com"},
		{"x@example。com", "x@example.com", "x@example.com"},
		{"ｌｉ。ｗｅｉ＠ｑｑ．ｃｏｍ", "li.wei@qq.com", "li.wei@qq.com"},
		{"rosa@bücher.example", "rosa@bücher.example", "rosa@xn--bcher-kva.example"},
		{"rosa@xn--bcher-kva.example", "rosa@bücher.example", "rosa@xn--bcher-kva.example"},
		{"o'neil+news@mail_1.example", "o'neil+news@mail_1.example", "o'neil+news@mail_1.example"},
		{"李@例子.中国", "李@例子.中国", "李@xn--fsqu00a.xn--fiqs8s"},
	} {
		got, err := email.Parse(c.typed)
		if err != nil || string(got) != c.stored || got.ASCII() != c.sent {
			t.Errorf("%q: got %q, sent as %q, %v; want %q and %q", c.typed, got, got.ASCII(), err, c.stored, c.sent)
		}
	}
}

func TestWhatIsNoAddressIsRefused(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{
		"", "amy", "amy@", "@example.com", "a@b@example.com", "amy @example.com", "a\u2028b@example.com",
		"Amy <amy@example.com>", "amy@example.com, bob@example.com", "amy@example.com\r\nBcc: bob@example.com",
		"amy@example..com", "amy@\xff.com", strings.Repeat("a", 250) + "@example.com",
	} {
		if got, err := email.Parse(typed); err == nil {
			t.Errorf("%q was read as %q", typed, got)
		}
	}
}
