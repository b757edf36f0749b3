// Package postal checks postal addresses, writes them as labels, and names the places that they lie in.
package postal

import (
	"log/slog"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// The limits on an address, in characters.
const (
	MaxName       = 100
	MaxPhone      = 50
	MaxCountry    = 100
	MaxRegion     = 100
	MaxCity       = 100
	MaxLine       = 200
	MaxPostalCode = 20
)

// redacted is all that a log or a format verb shows of an address.
const redacted = "[address]"

// ErrCountry refuses a country that is not an ISO 3166-1 code.
var ErrCountry = fault.New(fault.Invalid, "unknown_country",
	"The {field} must be the two-letter code of a country or region, such as CN or US.")

// Address is where a parcel goes. The zero value means none.
type Address struct {
	Name       string `json:"name"`
	Phone      string `json:"phone"`
	Country    string `json:"country"`
	Region     string `json:"region"`
	City       string `json:"city"`
	Line1      string `json:"line1"`
	Line2      string `json:"line2,omitempty"`
	PostalCode string `json:"postal_code"`
}

// String hides the address. Use Lines to show it.
func (Address) String() string { return redacted }

// GoString hides the address from %#v.
func (Address) GoString() string { return redacted }

// LogValue hides the address from the log.
func (Address) LogValue() slog.Value { return slog.StringValue(redacted) }

// Clean returns the address as it is stored, or a fault on prefix plus the JSON name of a field that is wrong.
// Cleaning a clean address changes nothing. No fault repeats what was typed.
func (a Address) Clean(prefix string) (Address, error) {
	err := a.trim(prefix)
	if err != nil {
		return Address{}, err
	}
	if a.Country == "" {
		return Address{}, text.ErrBlank.On(prefix + "country")
	}
	country, known := countryCode(a.Country)
	if !known {
		return Address{}, ErrCountry.On(prefix + "country")
	}
	a.Country = country
	if places := a.Places(); len(places) == 1 {
		a.Country = places[0] // Hong Kong, where it was given as a province
	} else if strings.EqualFold(a.Region, places[0]) {
		a.Region = PlaceName(places[0], "zh") // a courier cannot read a code
	}
	format := FormatOf(a.Country)
	if field := a.missing(format); field != "" {
		return Address{}, text.ErrBlank.On(prefix + field)
	}
	a.Phone, err = cleanPhone(prefix+"phone", a.Phone)
	if err != nil {
		return Address{}, err
	}
	a.PostalCode, err = cleanPostalCode(prefix+"postal_code", a.PostalCode, a.Country, format)
	if err != nil {
		return Address{}, err
	}
	return a, nil
}

// trim makes each field one line of text within its limit.
func (a *Address) trim(prefix string) error {
	for _, field := range [...]struct {
		name  string
		value *string
		limit int
	}{
		{"country", &a.Country, MaxCountry}, {"name", &a.Name, MaxName}, {"phone", &a.Phone, MaxPhone},
		{"region", &a.Region, MaxRegion}, {"city", &a.City, MaxCity}, {"line1", &a.Line1, MaxLine},
		{"line2", &a.Line2, MaxLine}, {"postal_code", &a.PostalCode, MaxPostalCode},
	} {
		line, err := text.Line(prefix+field.name, *field.value, field.limit)
		if err != nil {
			return err
		}
		*field.value = line
	}
	return nil
}

// missing names the first required field that is empty, if any.
func (a Address) missing(format Format) string {
	switch {
	case a.Name == "":
		return "name"
	case a.Phone == "":
		return "phone"
	case a.Region == "" && format.Region == Required:
		return "region"
	case a.City == "" && format.City == Required && !a.inMunicipality():
		return "city"
	case a.Line1 == "":
		return "line1"
	case a.PostalCode == "" && format.PostalCode == Required:
		return "postal_code"
	}
	return ""
}
