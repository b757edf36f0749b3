package payment

import "plaza/internal/core/money"

// minimums are in minor units. Stripe's real minimum is about half a US dollar in the currency that the account is paid
// out in, so it moves with exchange rates. These catch the prices that are plainly too low.
var minimums = map[string]int64{
	"CNY": 400, "CZK": 1500, "DKK": 250, "GBP": 30, "HKD": 400, "KRW": 700, "MXN": 1000, "MYR": 200, "NOK": 300,
	"PHP": 3000, "PLN": 200, "SEK": 300, "THB": 1000, "TWD": 1600, "VND": 13_000, "ZAR": 1000,
}

const usualMinimum = 50

// Minimum is the least that Stripe can be expected to charge in a currency.
func Minimum(currency string) money.Money {
	amount, listed := minimums[currency]
	if !listed {
		amount = usualMinimum
	}
	return money.Money{Amount: amount, Currency: currency}
}
