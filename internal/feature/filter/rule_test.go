package filter

import (
	"testing"

	"plaza/internal/core/fault"
)

func TestAPatternIsStoredInTheFormThatIsMatched(t *testing.T) {
	for typed, want := range map[Rule]Rule{
		{Kind: Word, Pattern: " Ｆree  **Money** ", Hold: true}:   {Kind: Word, Pattern: "free money", Hold: true},
		{Kind: Domain, Pattern: "*.Bad.Example."}:                {Kind: Domain, Pattern: "bad.example"},
		{Kind: Domain, Pattern: "中文.example"}:                    {Kind: Domain, Pattern: "xn--fiq228c.example"},
		{Kind: EmailDomain, Pattern: "@bad.example", Hold: true}: {Kind: EmailDomain, Pattern: "bad.example"},
		{Kind: Address, Pattern: "203.0.113.7/24", Hold: true}:   {Kind: Address, Pattern: "203.0.113.0/24"},
		{Kind: Address, Pattern: "::ffff:203.0.113.7"}:           {Kind: Address, Pattern: "203.0.113.7/32"},
	} {
		if got, err := typed.normalize(); got != want || err != nil {
			t.Errorf("%+v became %+v, %v; want %+v", typed, got, err, want)
		}
	}
}

func TestAPatternThatCouldNeverMatchIsRefused(t *testing.T) {
	for typed, field := range map[Rule]string{
		{Kind: Word, Pattern: " "}:                      "pattern",
		{Kind: Word, Pattern: "***"}:                    "pattern",
		{Kind: Domain, Pattern: "https://bad.example/"}: "pattern",
		{Kind: Domain, Pattern: "example"}:              "pattern",
		{Kind: Address, Pattern: "203.0.113"}:           "pattern",
		{Kind: "regexp", Pattern: "a+"}:                 "kind",
	} {
		_, err := typed.normalize()
		if err == nil || fault.From(err).Kind != fault.Invalid || fault.From(err).Field != field {
			t.Errorf("%+v: got %v, want a fault in its %s", typed, err, field)
		}
	}
}
