package postal

import (
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/money"
	"plaza/internal/core/text"
)

const (
	// Elsewhere is the place that has every address that no other rate covers.
	Elsewhere = "*"
	// MaxRates may be in one list. Each place can be in only one of them.
	MaxRates = 100
)

var (
	errManyRates = fault.New(fault.Invalid, "too_many_rates", "There can be at most {max} rates of postage.")
	errNoPlaces  = fault.New(fault.Invalid, "rate_without_places", "Rate {number} names no place.")
	errRate      = fault.New(fault.Invalid, "rate_amount", "The postage of rate {number} is negative, or too high.")
	errPlace     = fault.New(fault.Invalid, "unknown_place",
		"{place} is not a country or a province of China. Give its name, or a code such as DE or CN-XJ.")
	errSamePlace = fault.New(fault.Invalid, "duplicate_place", "{place} has two rates of postage.")
	errNotServed = fault.New(fault.Invalid, "not_shipped_there", "The seller does not ship to this address.")
	errProvince  = fault.New(fault.Invalid, "unknown_province",
		"The postage depends on the province, and this one is not known. Give its name, such as 浙江 or Zhejiang.")
)

// Rate is the flat postage for a parcel to any of some places.
type Rate struct {
	Places []string `json:"places"` // codes of countries or Chinese provinces, or Elsewhere
	Amount int64    `json:"amount"` // in minor units
}

// Rates say where a seller ships. Without any, they ship everywhere for nothing.
type Rates []Rate

// Clean returns the rates with a code for each place, or a fault on the field.
func (rates Rates) Clean(field string) (Rates, error) {
	if len(rates) > MaxRates {
		return nil, errManyRates.On(field).With("max", MaxRates)
	}
	cleaned, seen := make(Rates, len(rates)), map[string]bool{}
	for i, rate := range rates {
		switch {
		case len(rate.Places) == 0:
			return nil, errNoPlaces.On(field).With("number", i+1)
		case rate.Amount < 0 || rate.Amount > money.MaxAmount:
			return nil, errRate.On(field).With("number", i+1)
		}
		cleaned[i].Amount = rate.Amount
		for _, typed := range rate.Places {
			code, known := ParsePlace(typed)
			if strings.TrimSpace(typed) == Elsewhere {
				code, known = Elsewhere, true
			}
			switch {
			case !known:
				return nil, errPlace.On(field).With("place", text.Excerpt(typed, 40))
			case seen[code]:
				return nil, errSamePlace.On(field).With("place", text.Excerpt(typed, 40))
			}
			seen[code], cleaned[i].Places = true, append(cleaned[i].Places, code)
		}
	}
	return cleaned, nil
}

// To returns the postage to a clean address, by the narrowest place that has a rate. A fault is on prefix plus a field.
func (rates Rates) To(a Address, prefix string) (int64, error) {
	if len(rates) == 0 {
		return 0, nil
	}
	places := a.Places()
	byProvince := rates.nameProvinceOf(places[len(places)-1])
	if byProvince && len(places) == 1 { // a misspelt province must not get the cheaper rate
		return 0, errProvince.On(prefix + "region")
	}
	amount, served := rates.lookUp(places...)
	switch {
	case served:
		return amount, nil
	case byProvince:
		return 0, errNotServed.On(prefix + "region")
	}
	return 0, errNotServed.On(prefix + "country")
}

func (rates Rates) nameProvinceOf(country string) bool {
	return slices.ContainsFunc(rates, func(rate Rate) bool {
		return slices.ContainsFunc(rate.Places, func(place string) bool {
			return strings.HasPrefix(place, country+"-")
		})
	})
}

func (rates Rates) lookUp(narrowestFirst ...string) (amount int64, served bool) {
	for _, place := range append(slices.Clone(narrowestFirst), Elsewhere) {
		for _, rate := range rates {
			if slices.Contains(rate.Places, place) {
				return rate.Amount, true
			}
		}
	}
	return 0, len(rates) == 0
}

// Highest is the most that any parcel costs.
func (rates Rates) Highest() (amount int64) {
	for _, rate := range rates {
		amount = max(amount, rate.Amount)
	}
	return amount
}

// Extends reports whether the rates serve every place that the old ones did, for the same postage.
func (rates Rates) Extends(old Rates) bool {
	places := []string{Elsewhere}
	for _, rate := range slices.Concat(rates, old) {
		places = append(places, rate.Places...)
	}
	for _, place := range places {
		country, _, _ := strings.Cut(place, "-")
		was, wasServed := old.lookUp(place, country)
		now, served := rates.lookUp(place, country)
		if wasServed && (!served || now != was) {
			return false
		}
	}
	return true
}
