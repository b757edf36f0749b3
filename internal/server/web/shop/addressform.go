package shop

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"plaza/internal/core/postal"
	"plaza/internal/server/web/ui"
)

// addressPrefix starts the names of an address's inputs. The strings that name a field in an error assume it.
const addressPrefix = "address."

// addressAutocomplete has the autocomplete token of each part of an address.
var addressAutocomplete = map[string]string{
	"name": "name", "phone": "tel", "country": "country", "region": "address-level1", "city": "address-level2",
	"line1": "address-line1", "line2": "address-line2", "postal_code": "postal-code",
}

// addressPart is a field of an address, and the name of its input without the prefix.
type addressPart struct {
	name  string
	value *string
}

func addressParts(a *postal.Address) []addressPart {
	return []addressPart{
		{"name", &a.Name}, {"phone", &a.Phone}, {"country", &a.Country}, {"region", &a.Region}, {"city", &a.City},
		{"line1", &a.Line1}, {"line2", &a.Line2}, {"postal_code", &a.PostalCode},
	}
}

// readAddress returns what addressFields or hiddenAddress sent, unchecked. It is zero if the form had neither.
func readAddress(r *ui.Request, prefix string) postal.Address {
	var a postal.Address
	for _, part := range addressParts(&a) {
		*part.value = r.Form.Get(prefix + part.name)
	}
	return a
}

// addressValues returns the values with which addressFields shows an address.
func addressValues(a postal.Address, prefix string) url.Values {
	values := url.Values{}
	for _, part := range addressParts(&a) {
		values.Set(prefix+part.name, *part.value)
	}
	return values
}

// addressInputNames lists the inputs of addressFields, for ui.FormError.
func addressInputNames(prefix string) (names []string) {
	for _, part := range addressParts(new(postal.Address)) {
		names = append(names, prefix+part.name)
	}
	return names
}

// addressCountry returns the country whose form to show: that of the given place, or else that of the language.
func addressCountry(v *ui.View, place string) string {
	if code, ok := postal.ParsePlace(place); ok {
		country, _, _ := strings.Cut(code, "-")
		return country
	}
	return v.T("address.default_country")
}

// addressInput is how one input looks in some country's form. address.js reads it as JSON.
type addressInput struct {
	Name      string `json:"name"`
	Label     string `json:"label"`
	Example   string `json:"example,omitempty"`
	Required  bool   `json:"required,omitempty"`
	Unused    bool   `json:"unused,omitempty"`
	Numeric   bool   `json:"numeric,omitempty"`
	Provinces bool   `json:"provinces,omitempty"` // it suggests China's provinces
}

func newAddressInput(v *ui.View, name, term string, need postal.Need) addressInput {
	label := v.T("address_label." + term)
	if need != postal.Required {
		label = v.T("address.optional", label)
	}
	return addressInput{Name: name, Label: label, Required: need == postal.Required, Unused: need == postal.Unused}
}

// addressInputs returns the inputs that follow the choice of a country, in that country's order.
func addressInputs(v *ui.View, country string) []addressInput {
	format := postal.FormatOf(country)
	name := newAddressInput(v, "name", "name", postal.Required)
	phone := newAddressInput(v, "phone", "phone", postal.Required)
	line1 := newAddressInput(v, "line1", "street", postal.Required)
	line2 := newAddressInput(v, "line2", "flat", postal.Optional)
	city := newAddressInput(v, "city", "city", format.City)
	region := newAddressInput(v, "region", format.RegionTerm, format.Region)
	code := newAddressInput(v, "postal_code", format.PostalCodeTerm, format.PostalCode)
	code.Numeric = format.NumericPostalCode()
	if example := format.Example(); example != "" {
		code.Example = v.T("address.example", example)
	}
	switch country {
	case "CN":
		phone.Label, line1.Label = v.T("address_label.mobile"), v.T("address_label.district_and_street")
		city.Example, line1.Example = v.T("address.city_example"), v.T("address.street_example")
		region.Provinces, line2.Unused = true, true
	case "HK", "MO":
		city = newAddressInput(v, "city", "district", format.City)
	}
	if format.LargeToSmall {
		return []addressInput{name, phone, region, city, line1, line2, code}
	}
	return []addressInput{name, phone, line1, line2, city, region, code}
}

// addressForms is every country's form, for the script. Most countries share most inputs, so each is listed once.
type addressForms struct {
	Inputs    []addressInput
	Countries []countryOption
}

type countryOption struct {
	Code, Name string
	Inputs     string // indexes into addressForms.Inputs, with spaces between them
}

func allAddressForms(v *ui.View) addressForms {
	var all addressForms
	for _, country := range postal.Countries(v.Code) {
		var indexes []string
		for _, input := range addressInputs(v, country) {
			index := slices.Index(all.Inputs, input)
			if index < 0 {
				index = len(all.Inputs)
				all.Inputs = append(all.Inputs, input)
			}
			indexes = append(indexes, strconv.Itoa(index))
		}
		all.Countries = append(all.Countries, countryOption{
			Code: country, Name: postal.PlaceName(country, v.Code), Inputs: strings.Join(indexes, " "),
		})
	}
	return all
}
