package postal_test

import (
	"fmt"
	"strings"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/core/postal"
)

// rates reads a list such as "CN,HK=800 *=5000".
func rates(list string) (all postal.Rates) {
	for each := range strings.FieldsSeq(list) {
		places, amount, _ := strings.Cut(each, "=")
		rate := postal.Rate{Places: strings.Split(places, ",")}
		_, _ = fmt.Sscan(amount, &rate.Amount)
		all = append(all, rate)
	}
	return all
}

func TestTheNarrowestPlaceSetsThePostage(t *testing.T) {
	for _, c := range []struct{ rates, country, region, want string }{
		{"", "DE", "", "0"},
		{"*=50 CN=8 CN-XJ,CN-XZ=20", "CN", "新疆维吾尔自治区", "20"},
		{"*=50 CN=8 CN-XJ,CN-XZ=20", "CN", "Zhejiang", "8"},
		{"*=50 CN=8 CN-XJ,CN-XZ=20", "CN", "香港", "50"},
		{"*=50 CN=8 CN-XJ,CN-XZ=20", "DE", "", "50"},
		{"*=50 CN=8 CN-XJ,CN-XZ=20", "CN", "Xinjang", "unknown_province region"},
		{"CN=8", "CN", "Xinjang", "8"},
		{"CN=8", "DE", "", "not_shipped_there country"},
		{"CN-ZJ=0", "CN", "江苏", "not_shipped_there region"},
	} {
		amount, err := rates(c.rates).To(postal.Address{Country: c.country, Region: c.region}, "")
		got := fmt.Sprint(amount)
		if err != nil {
			got = fault.From(err).Code + " " + fault.From(err).Field
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPlacesAreStoredAsCodesAndOnlyOnce(t *testing.T) {
	for list, want := range map[string]string{
		"中国,germany=8 新疆=20 *=50": "[{[CN DE] 8} {[CN-XJ] 20} {[*] 50}]",
		"Atlantis=8":              "unknown_place", "DE=8 德国=9": "duplicate_place", "DE=-1": "rate_amount",
	} {
		cleaned, err := rates(list).Clean("postage")
		got := fmt.Sprint(cleaned)
		if err != nil {
			got = fault.From(err).Code
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", list, got, want)
		}
	}
}

func TestRatesExtendOthersOnlyIfNoPlaceLosesOrPaysDifferently(t *testing.T) {
	for _, c := range []struct {
		old, now string
		want     bool
	}{
		{"CN=8", "CN=8 DE=50", true}, {"CN=8", "CN=8 *=50", true}, {"", "*=0", true}, {"CN=8", "CN-XJ=8 CN=8", true},
		{"CN=8", "CN=9", false}, {"CN=8 DE=50", "CN=8", false}, {"CN=8", "CN=8 CN-XJ=20", false},
		{"*=50", "*=50 DE=10", false}, {"", "CN=0", false}, {"CN=8", "", false},
	} {
		if got := rates(c.now).Extends(rates(c.old)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestALabelNamesThePlaceThatItsPostageIsFor(t *testing.T) {
	for region, want := range map[string]string{"cn-zj": "CN 浙江", "香港": "HK 香港", "浙江省": "CN 浙江省"} {
		a, err := postal.Address{
			Name: "收件人", Phone: "13800000000", Country: "CN", Region: region, City: "某市", Line1: "示例路 1 号",
		}.Clean("")
		if got := a.Country + " " + a.Region; !strings.HasPrefix(got, want) || err != nil {
			t.Errorf("%s: got %s and %v, want %s", region, got, err, want)
		}
	}
}
