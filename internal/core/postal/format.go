package postal

import (
	"slices"
	"strings"
)

// Need says whether a country's addresses have a field.
type Need int

// The needs. A form hides an unused field, but Clean keeps what is given in one.
const (
	Optional Need = iota
	Required
	Unused
)

// Format is how a country's addresses are written.
type Format struct {
	Region, City, PostalCode Need
	// RegionTerm is what a region is called: state, province, prefecture, county, emirate, area or region.
	RegionTerm string
	// PostalCodeTerm is what a postal code is called: zip, postcode, pin, eircode or postal_code.
	PostalCodeTerm string
	// LargeToSmall says that an address in the country's own script starts with the region and ends with the door.
	LargeToSmall bool

	samples []string // a postal code of each shape; with none, any code passes
	layout  layout
}

// Example returns a postal code of the country, or nothing if its codes are not checked.
func (f Format) Example() string {
	if len(f.samples) == 0 {
		return ""
	}
	return f.samples[0]
}

// NumericPostalCode reports whether a keypad of digits is enough for the country's postal codes.
func (f Format) NumericPostalCode() bool {
	return len(f.samples) > 0 &&
		!slices.ContainsFunc(f.samples, func(sample string) bool { return strings.ContainsFunc(sample, isCapital) })
}

// FormatOf returns the format of a country's code. An unknown country has the most lenient one.
func FormatOf(country string) Format {
	if format, ok := formats[country]; ok {
		return format
	}
	return lenient
}

var lenient = Format{City: Required, RegionTerm: "region", PostalCodeTerm: "postal_code"}

// coded returns the format of a country whose addresses have a city and a postal code, and no region.
func coded(order layout, samples ...string) Format {
	f := lenient
	f.Region, f.PostalCode, f.layout, f.samples = Unused, Required, order, samples
	return f
}

func (f Format) region(need Need, term string) Format {
	f.Region, f.RegionTerm = need, term
	return f
}

func (f Format) city(need Need) Format {
	f.City = need
	return f
}

func (f Format) code(need Need, term string) Format {
	f.PostalCode, f.PostalCodeTerm = need, term
	return f
}

func (f Format) largeToSmall() Format {
	f.LargeToSmall = true
	return f
}

var formats = func() map[string]Format {
	uncoded := lenient.code(Unused, "postal_code")
	zip := coded(codeLast, "20500", "20500-0003").code(Required, "zip")
	british := coded(codeBelow, "SW1A 1AA", "M1 1AE", "B33 8TH", "CR2 6XH", "DN55 1PT", "W1A 0AX", "GIR 0AA").
		code(Required, "postcode")
	all := map[string]Format{
		"CN": coded(codeLast, "100000").region(Required, "province").code(Optional, "postal_code").largeToSmall(),
		"HK": uncoded.region(Optional, "area").city(Optional).largeToSmall(),
		"MO": uncoded.region(Unused, "region").city(Optional).largeToSmall(),
		"TW": coded(codeLast, "100", "10001", "100001").region(Optional, "county").code(Optional, "postal_code").
			largeToSmall(),
		"JP": coded(codeLast, "100-0001").region(Required, "prefecture").largeToSmall(),
		"KR": coded(codeLast, "03051").region(Optional, "province").largeToSmall(),
		"SG": coded(codeLast, "018956").city(Unused),
		"MY": coded(codeFirst, "50450").region(Required, "state").code(Required, "postcode"),
		"TH": coded(codeLast, "10200").region(Optional, "province"),
		"ID": coded(codeLast, "10110").region(Required, "province"),
		"PH": coded(codeFirst, "1000").region(Optional, "province").code(Required, "zip"),
		"IN": coded(codeLast, "110001").region(Required, "state").code(Required, "pin"),
		"AE": uncoded.region(Required, "emirate").city(Optional),
		"AU": coded(codeLast, "2000").region(Required, "state").code(Required, "postcode"),
		"NZ": coded(codeLast, "6011").code(Required, "postcode"),
		"ZA": coded(codeBelow, "0083").region(Optional, "province"),

		"US": zip.region(Required, "state"),
		"CA": coded(codeLast, "K1A 0B1").region(Required, "province"),
		"MX": coded(codeFirst, "06000").region(Required, "state"),
		"BR": coded(codeBelow, "01310-100").region(Required, "state"),
		"AR": coded(codeFirst, "C1064AAB", "1064", "C1064").region(Required, "province"),

		"GB": british.region(Optional, "county"),
		"IE": coded(codeBelow).region(Optional, "county").code(Optional, "eircode"),
		"DE": coded(codeFirst, "10115"),
		"FR": coded(codeFirst, "75001"),
		"IT": coded(codeFirst, "00184").region(Optional, "province"),
		"ES": coded(codeFirst, "28001").region(Optional, "province"),
		"PT": coded(codeFirst, "1000-001"),
		"NL": coded(codeFirst, "1012 JS"),
		"BE": coded(codeFirst, "1000"),
		"LU": coded(codeFirst, "1111"),
		"CH": coded(codeFirst, "8001"),
		"AT": coded(codeFirst, "1010"),
		"DK": coded(codeFirst, "1050"),
		"NO": coded(codeFirst, "0150"),
		"SE": coded(codeFirst, "111 22"),
		"FI": coded(codeFirst, "00100"),
		"PL": coded(codeFirst, "00-001"),
		"CZ": coded(codeFirst, "110 00"),
		"TR": coded(codeFirst, "34110").region(Optional, "province"),
		"RU": coded(codeBelow, "101000").region(Optional, "region"),
		"UA": coded(codeBelow, "01001").region(Optional, "region"),
	}
	for countries, format := range map[string]Format{
		"PR GU VI AS MP":                      zip,
		"GG IM JE":                            british,
		"BG CY EE GR HR HU IS LI LT RO SI SK": coded(codeFirst),
		"LV MT":                               coded(codeLast),
		"GI MC VA":                            lenient.region(Unused, "region").city(Optional),

		"AG AO AW BF BI BJ BO BS BW BZ CD CF CG CI CK CM CW DJ DM ER FJ GA GD GM GQ GY": uncoded,
		"KM KP ML MR QA RW SB SC SL SR SS ST SX SY TD TG TK TL TO TV UG VU YE ZW":       uncoded,
	} {
		for country := range strings.FieldsSeq(countries) {
			all[country] = format
		}
	}
	return all
}()
