package postal

import (
	"strings"

	"plaza/internal/core/fault"
)

// Faults about a postal code.
var (
	ErrPostalCode = fault.New(fault.Invalid, "invalid_postal_code",
		"The {field} does not fit this country or region, where one looks like {example}.")
	ErrPostalCodeCharacters = fault.New(fault.Invalid, "postal_code_characters",
		"The {field} may have only Latin letters, digits, spaces and hyphens.")
)

// cleanPostalCode returns a code as its country writes it: "sw1a1aa" becomes "SW1A 1AA".
func cleanPostalCode(field, typed, country string, format Format) (string, error) {
	if typed == "" {
		return "", nil
	}
	code := strings.ToUpper(narrow(strings.TrimPrefix(typed, "〒")))
	compact := strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '.' {
			return -1
		}
		return r
	}, code)
	if len(format.samples) == 0 {
		if strings.ContainsFunc(compact, func(r rune) bool { return !isDigit(r) && !isCapital(r) }) {
			return "", ErrPostalCodeCharacters.On(field)
		}
		return code, nil
	}
	// Some write their country before the code, as in CH-8001 or D-10115.
	for _, lead := range [...]string{"", country, country[:1]} {
		for _, sample := range format.samples {
			if written, ok := writeLike(sample, strings.TrimPrefix(compact, lead)); ok {
				return written, nil
			}
		}
	}
	return "", ErrPostalCode.On(field).With("example", format.Example())
}

// writeLike gives a code the sample's separators, if it has digits and letters where the sample has them.
func writeLike(sample, compact string) (string, bool) {
	written := make([]byte, 0, MaxPostalCode)
	for _, want := range sample {
		if want == ' ' || want == '-' {
			written = append(written, byte(want))
			continue
		}
		if compact == "" {
			return "", false
		}
		got := rune(compact[0])
		if isDigit(got) != isDigit(want) || isCapital(got) != isCapital(want) {
			return "", false
		}
		written = append(written, compact[0])
		compact = compact[1:]
	}
	return string(written), compact == ""
}
