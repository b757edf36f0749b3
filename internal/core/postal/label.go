package postal

import (
	"slices"
	"strings"

	"plaza/internal/core/text"
)

// layout is the order of what follows the street in an address that is written from small to large.
type layout int

const (
	codeLast  layout = iota // Washington, DC 20500
	codeFirst               // 10115 Berlin
	codeBelow               // London, and SW1A 1AA on a line of its own
)

// Lines returns the lines of a label in the order of the address's country, without name, phone and country.
func (a Address) Lines() []string {
	format := FormatOf(a.Country)
	if a.City == a.Region && a.Country == "CN" {
		a.City = "" // a municipality is written once
	}
	var lines []string
	switch {
	case format.LargeToSmall && strings.ContainsFunc(a.Region+a.City+a.Line1, text.IsCJK):
		if a.Country == "JP" && a.PostalCode != "" {
			a.PostalCode = "〒" + a.PostalCode
		}
		lines = []string{a.PostalCode, join(" ", a.Region, a.City), a.Line1, a.Line2}
	case format.layout == codeFirst:
		lines = []string{a.Line1, a.Line2, join(", ", join(" ", a.PostalCode, a.City), a.Region)}
	case format.layout == codeBelow:
		lines = []string{a.Line1, a.Line2, join(", ", a.City, a.Region), a.PostalCode}
	default:
		lines = []string{a.Line1, a.Line2, join(" ", join(", ", a.City, a.Region), a.PostalCode)}
	}
	return withoutEmpty(lines)
}

// OneLine returns the same lines as one. A Chinese one has no postal code, as couriers' forms there expect.
func (a Address) OneLine() string {
	if !FormatOf(a.Country).LargeToSmall || !strings.ContainsFunc(a.Region+a.City+a.Line1, text.IsCJK) {
		return join(", ", a.Lines()...)
	}
	if a.Country == "CN" {
		a.PostalCode = ""
	}
	return join(" ", a.Lines()...)
}

func join(separator string, parts ...string) string {
	return strings.Join(withoutEmpty(parts), separator)
}

func withoutEmpty(parts []string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}
