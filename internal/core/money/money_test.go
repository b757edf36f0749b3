package money_test

import (
	"testing"

	"plaza/internal/core/money"
)

func TestAmountsAreReadExactlyOrRefused(t *testing.T) {
	t.Parallel()
	for typed, want := range map[[2]string]string{
		{"19.99", "usd"}: "19.99 USD", {" 1,299.5 ", "CNY"}: "1299.50 CNY", {"１２。５", "CNY"}: "12.50 CNY",
		{"0", "EUR"}: "0.00 EUR", {"1200", "JPY"}: "1200 JPY", {"1200.00", "KRW"}: "1200 KRW",
		{"999999.99", "USD"}: "999999.99 USD", {"12.5", "JPY"}: "", {"1.005", "USD"}: "", {"12,50", "EUR"}: "",
		{"-1", "USD"}: "", {"1e3", "USD"}: "", {"", "USD"}: "", {"1000000", "USD"}: "", {"1", "ISK"}: "",
	} {
		got, err := money.Parse("price", typed[0], typed[1])
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q: got %v, %v; want %q", typed, got, err, want)
		}
	}
}
