package filter

import (
	"net/netip"
	"slices"
	"testing"

	"plaza/internal/feature/filter/internal/store"
)

func rulesOf(kind string, patterns ...string) *ruleSet {
	rows := make([]store.FilterRule, len(patterns))
	for i, pattern := range patterns {
		rows[i] = store.FilterRule{Kind: kind, Pattern: pattern}
	}
	return compile(rows)
}

func wantMatches(t *testing.T, rules *ruleSet, cases map[Text]string) {
	t.Helper()
	for text, want := range cases {
		var got string
		for rule := range rules.matches(text) {
			got = rule.Pattern
			break
		}
		if got != want {
			t.Errorf("%+v matches %q, want %q", text, got, want)
		}
	}
}

func TestAWordIsFoundHoweverItIsDisguised(t *testing.T) {
	wantMatches(t, rulesOf(Word, "casino", "free money", "赌场"), map[Text]string{
		{Value: "CASINO!"}:         "casino",
		{Value: "ｃａｓｉｎｏ"}:          "casino",
		{Value: "cas**ino**"}:      "casino",
		{Value: "_casino_"}:        "casino",
		{Value: "cas\u200bino"}:    "casino",
		{Value: "&#99;asino"}:      "casino",
		{Value: "%63asino"}:        "casino",
		{Value: "去casino玩"}:        "casino",
		{Value: "free\n\t  money"}: "free money",
		{Value: "欢迎来赌场玩"}:          "赌场",
		{Value: "[cas](/a)ino", HTML: `<p><a href="/a">cas</a>ino</p>`}: "casino",
	})
}

func TestAWordIsNotFoundInsideAnotherOrAcrossParagraphs(t *testing.T) {
	wantMatches(t, rulesOf(Word, "casino", "ass"), map[Text]string{
		{Value: "casinos"}:                 "",
		{Value: "a classic"}:               "",
		{Value: "casino2"}:                 "",
		{Value: "cas_ino"}:                 "",
		{HTML: "<p>cas</p><p>ino</p>"}:     "",
		{HTML: `<p class="casino">Hi</p>`}: "",
		{}:                                 "",
	})
}

func TestADomainIncludesItsSubdomainsAndNoOthers(t *testing.T) {
	wantMatches(t, rulesOf(Domain, "bad.example", "xn--fiq228c.example"), map[Text]string{
		{Value: "https://BAD.example/a"}:  "bad.example",
		{Value: "a.b.bad.example."}:       "bad.example",
		{Value: "见www.bad.example了解"}:     "bad.example",
		{Value: "bad。example"}:            "bad.example",
		{Value: "https://bad%2Eexample/"}: "bad.example",
		{Value: "https://中文.example/"}:    "xn--fiq228c.example",
		{Value: "notbad.example"}:         "",
		{Value: "bad.example.org"}:        "",
		{Value: "a bad example"}:          "",
	})
}

func TestAnEmailDomainDoesNotFilterText(t *testing.T) {
	wantMatches(t, rulesOf(EmailDomain, "bad.example"), map[Text]string{{Value: "me@bad.example"}: ""})
}

func TestANetworkBlocksOnlyItsOwnAddresses(t *testing.T) {
	rules := rulesOf(Address, "203.0.113.0/24", "2001:db8::/32")
	blocked := []string{"203.0.113.0", "203.0.113.255", "2001:db8:1::1"}
	for _, address := range append([]string{"203.0.114.0", "2001:db9::1"}, blocked...) {
		if got := rules.blocksAddress(netip.MustParseAddr(address)); got != slices.Contains(blocked, address) {
			t.Errorf("%s is blocked: %t", address, got)
		}
	}
}
