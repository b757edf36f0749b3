// Package money holds amounts in whole minor units of a currency.
package money

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"plaza/internal/core/fault"
)

// MaxAmount is the most that one payment may be, in minor units.
const MaxAmount = 99_999_999

var (
	errAmount   = fault.New(fault.Invalid, "invalid_amount", "The {field} must be between 0 and {max}.")
	errSpelling = fault.New(fault.Invalid, "unreadable_amount", "Write the {field} like {example}.")

	decimal = regexp.MustCompile(`^([0-9]{1,12}|[0-9]{1,3}(?:,[0-9]{3}){1,3})(?:\.([0-9]*))?$`)
)

// Money is an amount.
type Money struct {
	Amount   int64
	Currency string // ISO 4217, in capitals
}

// Currencies lists those that can be used. It leaves out the ones, such as ISK
// and UGX, on whose minor unit standards and payment services disagree.
func Currencies() []string {
	return strings.Fields(
		"CNY USD EUR GBP HKD TWD JPY KRW SGD AUD BRL CAD CHF CZK DKK INR MXN MYR NOK NZD PHP PLN SEK THB VND ZAR")
}

// Decimals is how many digits a currency's minor unit has.
func Decimals(currency string) int {
	if currency == "JPY" || currency == "KRW" || currency == "VND" {
		return 0
	}
	return 2
}

// New checks an amount in minor units.
func New(field string, amount int64, currency string) (Money, error) {
	m := Money{Amount: amount, Currency: strings.ToUpper(currency)}
	switch {
	case !slices.Contains(Currencies(), m.Currency):
		return m, fault.ErrChoice.On(field).With("choices", strings.Join(Currencies(), ", "))
	case amount < 0 || amount > MaxAmount:
		return m, errAmount.On(field).With("max", Money{Amount: MaxAmount, Currency: m.Currency})
	}
	return m, nil
}

// Parse reads an amount in major units as people type it, such as 1,299.50. It
// never rounds.
func Parse(field, typed, currency string) (Money, error) {
	currency = strings.ToUpper(currency)
	unreadable := errSpelling.On(field).With("example", Money{Amount: 1250, Currency: currency}.Decimal())
	parts := decimal.FindStringSubmatch(strings.ReplaceAll(width.Narrow.String(strings.TrimSpace(typed)), "｡", "."))
	if parts == nil {
		return Money{}, unreadable
	}
	fraction, digits := strings.TrimRight(parts[2], "0"), Decimals(currency)
	if len(fraction) > digits {
		return Money{}, unreadable
	}
	amount, err := strconv.ParseInt(
		strings.ReplaceAll(parts[1], ",", "")+fraction+strings.Repeat("0", digits-len(fraction)), 10, 64)
	if err != nil {
		return Money{}, unreadable
	}
	return New(field, amount, currency)
}

// Decimal writes the amount in major units, such as 12.50.
func (m Money) Decimal() string {
	if Decimals(m.Currency) == 0 {
		return strconv.FormatInt(m.Amount, 10)
	}
	return fmt.Sprintf("%d.%02d", m.Amount/100, m.Amount%100)
}

func (m Money) String() string { return m.Decimal() + " " + m.Currency }
