package shop

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

// rowList is a list in the seller's form. Its inputs are named as in variants_0_name, and a blank row is no row.
type rowList struct {
	name    string   // also the field that its refusals are on
	columns []string // those that make a row count
	hidden  []string // those that only go with it
	most    int
}

func variantRows() rowList {
	return rowList{"variants", []string{"name", "stock"}, []string{"id"}, drop.MaxVariants}
}
func waveRows() rowList {

	return rowList{"waves", []string{"at", "variant", "stock"}, []string{"planned"}, drop.MaxWaves}
}
func rateRows() rowList {
	return rowList{"postage", []string{"places", "amount"}, nil, postal.MaxRates}
}
func galleryRows() rowList { return rowList{"gallery", []string{"id"}, nil, drop.MaxGallery} }

func (l rowList) input(row int, column string) string {
	return fmt.Sprintf("%s_%d_%s", l.name, row, column)
}

func (l rowList) isBlank(values url.Values, row int) bool {
	return !slices.ContainsFunc(l.columns, func(column string) bool {
		return strings.TrimSpace(values.Get(l.input(row, column))) != ""
	})
}

// compact moves the rows that are filled to the top, so that a refusal's "row 2" is the second on the screen.
// It returns how many there are.
func (l rowList) compact(values url.Values) (filled int) {
	for row := range l.most {
		blank := l.isBlank(values, row)
		for _, column := range slices.Concat(l.columns, l.hidden) {
			typed := values.Get(l.input(row, column))
			values.Del(l.input(row, column))
			if !blank {
				values.Set(l.input(filled, column), typed)
			}
		}
		if !blank {
			filled++
		}
	}
	return filled
}

// shown counts the rows to show: those that are filled, and some to spare.
func (l rowList) shown(values url.Values, spare int) int { return min(l.compact(values)+spare, l.most) }

// refusal puts the refusal of one input on its list, which has a label and a place for it.
func (l rowList) refusal(err error) error { return fault.From(err).On(l.name) }

func setVariantValues(values url.Values, variants []drop.VariantStock) {
	if len(variants) == 1 && variants[0].Name == "" {
		values.Set("stock", ui.Number(variants[0].Stock.Total))
		return
	}
	for i, v := range variants {
		values.Set(variantRows().input(i, "id"), v.ID.String())
		values.Set(variantRows().input(i, "name"), v.Name)
		values.Set(variantRows().input(i, "stock"), ui.Number(v.Stock.Total))
	}
}

// readVariants reads the variants, or without any the plain stock. Once the sale has started, the form only shows the
// totals of those that exist, and does not send them.
func readVariants(r *ui.Request, old []drop.Variant) (variants []drop.Variant, err error) {
	rows := variantRows()
	for i := range rows.compact(r.Form) {
		v := drop.Variant{ID: id.OrNone(r.Form.Get(rows.input(i, "id"))), Name: r.Form.Get(rows.input(i, "name"))}
		if v.ID == 0 || r.Form.Get(rows.input(i, "stock")) != "" {
			v.Units, err = r.Uint(rows.input(i, "stock"))
			v.Units = cmp.Or(v.Units, -1) // which is refused, where 0 would keep the old total
		}
		if err != nil {
			return nil, rows.refusal(err)
		}
		variants = append(variants, v)
	}
	if len(variants) > 0 {
		return variants, nil
	}
	if len(old) > 0 && !r.Form.Has("stock") {
		return old, nil
	}
	stock, err := r.Uint("stock")
	return []drop.Variant{{Units: cmp.Or(stock, -1)}}, err
}

func setWaveValues(values url.Values, waves []drop.Wave, clock formClock) {
	for i, w := range waves {
		values.Set(waveRows().input(i, "at"), clock.show(w.At))
		values.Set(waveRows().input(i, "planned"), clock.show(w.At))
		values.Set(waveRows().input(i, "variant"), w.Variant)
		values.Set(waveRows().input(i, "stock"), ui.Number(w.Units))
	}
}

var errWaveReleased = fault.New(fault.Conflict, "wave_released",
	"Wave {number} has come while you were editing. Empty its row, or save again to plan it as a new wave.").On("waves")

// forgetReleasedWaves empties the rows of waves that have come since the form was opened, unless they were moved.
func forgetReleasedWaves(values url.Values, toCome []drop.Wave, clock formClock) error {
	rows, number := waveRows(), 0
	for i := range rows.compact(values) {
		planned := values.Get(rows.input(i, "planned"))
		pending := slices.ContainsFunc(toCome, func(w drop.Wave) bool { return clock.show(w.At) == planned })
		switch {
		case planned == "" || pending:
			number++
		case planned == values.Get(rows.input(i, "at")):
			for _, column := range rows.columns {
				values.Del(rows.input(i, column))
			}
		default:
			values.Del(rows.input(i, "planned"))
			return errWaveReleased.With("number", number+1)
		}
	}
	return nil
}

func readWaves(r *ui.Request, old []drop.Wave, clock formClock) ([]drop.Wave, error) {
	if err := forgetReleasedWaves(r.Form, old, clock); err != nil {
		return nil, err
	}
	rows := waveRows()
	waves := make([]drop.Wave, rows.compact(r.Form))
	for i := range waves {
		var was drop.Wave
		typed := r.Form.Get(rows.input(i, "at"))
		if j := slices.IndexFunc(old, func(w drop.Wave) bool { return clock.show(w.At) == typed }); j >= 0 {
			was = old[j]
		}
		at, err := clock.read(r, rows.input(i, "at"), was.At)
		if err != nil {
			return nil, rows.refusal(err)
		}
		units, err := r.Uint(rows.input(i, "stock"))
		if err != nil {
			return nil, rows.refusal(err)
		}
		waves[i] = drop.Wave{At: at, Variant: strings.TrimSpace(r.Form.Get(rows.input(i, "variant"))), Units: units}
	}
	return waves, nil
}

// setRateValues names each place in the seller's language, unless that name would not be read back as the same place.
func setRateValues(values url.Values, o drop.Offer, language string) {
	for i, rate := range o.Postage {
		places := slices.Clone(rate.Places)
		for j, code := range places {
			name := postal.PlaceName(code, language)
			if same, _ := postal.ParsePlace(name); same == code && !strings.ContainsFunc(name, separatesPlaces) {
				places[j] = name
			}
		}
		values.Set(rateRows().input(i, "places"), strings.Join(places, ", "))
		amount := money.Money{Amount: rate.Amount, Currency: o.Price.Currency}
		values.Set(rateRows().input(i, "amount"), amount.Decimal())
	}
}

func separatesPlaces(r rune) bool { return strings.ContainsRune(",，、;；", r) }

func readRates(r *ui.Request, currency string) (postal.Rates, error) {
	rows := rateRows()
	rates := make(postal.Rates, rows.compact(r.Form))
	for i := range rates {
		amount, err := money.Parse(rows.name, r.Form.Get(rows.input(i, "amount")), currency)
		if err != nil {
			return nil, err
		}
		rates[i].Amount = amount.Amount
		for place := range strings.FieldsFuncSeq(r.Form.Get(rows.input(i, "places")), separatesPlaces) {
			if strings.TrimSpace(place) != "" {
				rates[i].Places = append(rates[i].Places, strings.TrimSpace(place))
			}
		}
	}
	return rates, nil
}

func readGallery(r *ui.Request) ([]id.ID, error) {
	rows := galleryRows()
	ids := make([]string, rows.compact(r.Form))
	for i := range ids {
		ids[i] = r.Form.Get(rows.input(i, "id"))
	}
	return id.ParseAll(rows.name, ids)
}
