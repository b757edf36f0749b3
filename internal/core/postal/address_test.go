package postal_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/core/postal"
)

// at reads "country|region|city|line1|line2|postal code".
func at(fields string) postal.Address {
	f := strings.Split(fields, "|")
	return postal.Address{
		Name: "Amy", Phone: "555 0100", Country: f[0], Region: f[1], City: f[2], Line1: f[3], Line2: f[4],
		PostalCode: f[5],
	}
}

func clean(t *testing.T, a postal.Address) postal.Address {
	t.Helper()
	cleaned, err := a.Clean("")
	if err != nil {
		t.Fatalf("%s %q %q %q: %v", a.Country, a.Line1, a.Phone, a.PostalCode, err)
	}
	again, err := cleaned.Clean("")
	if err != nil || again != cleaned {
		t.Errorf("cleaning %q again changes it: %v", cleaned.Lines(), err)
	}
	return cleaned
}

func refused(t *testing.T, a postal.Address, field, code string) {
	t.Helper()
	cleaned, err := a.Clean("address.")
	f := fault.From(err)
	if f.Kind != fault.Invalid || f.Field != "address."+field || f.Code != code || cleaned != (postal.Address{}) {
		t.Errorf("%s %q %q: got %s on %q, want %s on %s", a.Country, a.Phone, a.Lines(), f.Code, f.Field, code, field)
	}
}

func TestAddressesOfManyCountriesPassAndAreWrittenInTheirOrder(t *testing.T) {
	for typed, want := range map[string]string{
		"CN|广东省|深圳市|福田区福中三路市民中心||":                "广东省 深圳市/福田区福中三路市民中心",
		"cn|北京||东城区景山前街4号|午门|１００００９":              "100009/北京/东城区景山前街4号/午门",
		"CN|上海市|上海市|黄浦区人民大道201号||":                "上海市/黄浦区人民大道201号",
		"CN|新疆生产建设兵团|石河子|北四路221号||":               "新疆生产建设兵团 石河子/北四路221号",
		"CN|Shaanxi|Xi'an|91 Xiaozhai Rd||710061": "91 Xiaozhai Rd/Xi'an, Shaanxi 710061",
		"HK|九龍|尖沙咀|梳士巴利道10號||":                    "九龍 尖沙咀/梳士巴利道10號",
		"HK|||10 Salisbury Road||":                "10 Salisbury Road",
		"MO|||議事亭前地||":                            "議事亭前地",
		"TW||臺北市|士林區至善路二段221號||111001":            "111001/臺北市/士林區至善路二段221號",
		"JP|東京都|台東区|上野公園13-9||〒１１０ー８７１２":          "〒110-8712/東京都 台東区/上野公園13-9",
		"JP|Tokyo|Taito|13-9 Ueno Park||1108712":  "13-9 Ueno Park/Taito, Tokyo 110-8712",
		"KR||서울|용산구 서빙고로 137||04383":              "04383/서울/용산구 서빙고로 137",

		"US|DC|Washington|101 Independence Ave SE||20540":     "101 Independence Ave SE/Washington, DC 20540",
		"US|AE|APO|Unit 2050|Box 4190|091234190":              "Unit 2050/Box 4190/APO, AE 09123-4190",
		"PR||San Juan|63 Calle Fortaleza||00901":              "63 Calle Fortaleza/San Juan 00901",
		"CA|ON|Ottawa|380 Sussex Drive||k1n9n4":               "380 Sussex Drive/Ottawa, ON K1N 9N4",
		"MX|CDMX|Ciudad de México|Av. Juárez 1||06050":        "Av. Juárez 1/06050 Ciudad de México, CDMX",
		"BR|SP|São Paulo|Av. Paulista, 1578||01.310-200":      "Av. Paulista, 1578/São Paulo, SP/01310-200",
		"uk||London|Great Russell Street||wc1b3dg":            "Great Russell Street/London/WC1B 3DG",
		"GB|Greater Manchester|Manchester|Mosley St||M2  3JL": "Mosley St/Manchester, Greater Manchester/M2 3JL",
		"IE|Co. Clare|Liscannor|Cliffs of Moher||":            "Cliffs of Moher/Liscannor, Co. Clare",
		"IE||Dublin|College Green||d02 pn40":                  "College Green/Dublin/D02 PN40",
		"DE||Berlin|Platz der Republik 1||D-11011":            "Platz der Republik 1/11011 Berlin",
		"FR||Paris|99 rue de Rivoli||75 001":                  "99 rue de Rivoli/75001 Paris",
		"NL||Amsterdam|Museumstraat 1||1071xx":                "Museumstraat 1/1071 XX Amsterdam",
		"CH||Bern|Bundesplatz 3||CH-3003":                     "Bundesplatz 3/3003 Bern",
		"SE||Stockholm|Galärvarvsvägen 14||11521":             "Galärvarvsvägen 14/115 21 Stockholm",
		"PL||Warszawa|plac Defilad 1||00901":                  "plac Defilad 1/00-901 Warszawa",
		"RU||Москва|Красная площадь, 1||109012":               "Красная площадь, 1/Москва/109012",
		"IN|Delhi|New Delhi|Janpath||110 011":                 "Janpath/New Delhi, Delhi 110011",
		"SG|||93 Stamford Road|#01-01|178897":                 "93 Stamford Road/#01-01/178897",
		"AU|NSW|Sydney|Bennelong Point||2000":                 "Bennelong Point/Sydney, NSW 2000",
		"AE|Dubai||1 Sheikh Mohammed bin Rashid Blvd||":       "1 Sheikh Mohammed bin Rashid Blvd/Dubai",
		"EG||القاهرة|ميدان التحرير||١١٥١١":                    "ميدان التحرير/القاهرة 11511",
		"KE||Nairobi|Museum Hill||":                           "Museum Hill/Nairobi",
		"VA|||Viale Vaticano||00120":                          "Viale Vaticano/00120",
		" DE ||\tKöln |Domkloster\n4|\u200b| 50667\u00a0":     "Domkloster 4/50667 Köln",
	} {
		if got := strings.Join(clean(t, at(typed)).Lines(), "/"); got != want {
			t.Errorf("%s is written as %s, want %s", typed, got, want)
		}
	}
}

func TestAnImpossibleAddressIsRefusedWithItsField(t *testing.T) {
	for _, c := range [][3]string{
		{"||Berlin|Street 1||10115", "country", "blank"},
		{"ZZ||Berlin|Street 1||10115", "country", "unknown_country"},
		{"EU||Berlin|Street 1||10115", "country", "unknown_country"},
		{"DEU||Berlin|Street 1||10115", "country", "unknown_country"},
		{"CN-XJ|新疆|喀什|解放路1号||", "country", "unknown_country"},
		{"CN||深圳|福中三路||", "region", "blank"},
		{"CN|广东||福中三路||", "city", "blank"},
		{"CN|广东|深圳|\u3000||", "line1", "blank"},
		{"CN|广东|深圳|福中三路||5180", "postal_code", "invalid_postal_code"},
		{"US||Austin|1 Main St||78701", "region", "blank"},
		{"US|Beijing||1 Main St||78701", "city", "blank"},
		{"US|TX|Austin|1 Main St||", "postal_code", "blank"},
		{"US|TX|Austin|1 Main St||787011", "postal_code", "invalid_postal_code"},
		{"US|TX|Austin|1 Main St||-", "postal_code", "invalid_postal_code"},
		{"CA|ON|Ottawa|1 Main St||123456", "postal_code", "invalid_postal_code"},
		{"GB||London|1 High St||SW1A", "postal_code", "invalid_postal_code"},
		{"DE||Berlin|Street 1||1011五", "postal_code", "invalid_postal_code"},
		{"KE||Nairobi|Museum Hill||<none>", "postal_code", "postal_code_characters"},
		{"DE||Berlin|Street 1|a\x00b|10115", "line2", "nul_character"},
		{"DE||Ber\xfflin|Street 1||10115", "city", "invalid_utf8"},
	} {
		refused(t, at(c[0]), c[1], c[2])
	}
	refused(t, postal.Address{Country: "DE"}, "name", "blank")
	refused(t, postal.Address{Country: "DE", Name: "Amy"}, "phone", "blank")
}

func TestEachLimitPassesAtItsMaximumAndFailsJustPastIt(t *testing.T) {
	a := at("KE||Nairobi|Museum Hill||")
	for _, c := range []struct {
		field, filler string
		value         *string
		limit         int
	}{
		{"name", "林", &a.Name, postal.MaxName}, {"region", "林", &a.Region, postal.MaxRegion},
		{"city", "林", &a.City, postal.MaxCity}, {"line1", "林", &a.Line1, postal.MaxLine},
		{"line2", "林", &a.Line2, postal.MaxLine}, {"postal_code", "1", &a.PostalCode, postal.MaxPostalCode},
		{"phone", "-", &a.Phone, postal.MaxPhone},
	} {
		*c.value = "12345" + strings.Repeat(c.filler, c.limit-4)
		refused(t, a, c.field, "too_long")
		*c.value = strings.TrimSuffix(*c.value, c.filler)
		clean(t, a)
	}
}

func TestPhoneNumbersPassAsPeopleWriteThem(t *testing.T) {
	a := at("DE||Berlin|Street 1||10115")
	for typed, want := range map[string]string{
		"13800138000": "13800138000",
		"＋８６　１３８－００１３－８０００":                      "+86 138-0013-8000",
		"（010）6552 9988 转 802":                   "(010)6552 9988 转 802",
		"(+852) 2721 0116":                       "(+852) 2721 0116",
		"\u202d+1 (202) 555\u20110100\u202c":     "+1 (202) 555-0100",
		"\u200e+44\u00a0(0)20\u00a07946\u00a000": "+44 (0)20 7946 00",
		"202.555.0100 Ext. 12":                   "202.555.0100 Ext. 12",
		"202-555-0100 (ext 12)":                  "202-555-0100 (ext 12)",
		"202-555-0100, x12":                      "202-555-0100, x12",
		"13800138000,1234":                       "13800138000,1234",
		"030/123456":                             "030/123456",
		"۰۲۱۱۲۳۴۵":                               "02112345",
		"12345":                                  "12345",
		"12345678901234567890#1":                 "12345678901234567890#1",
	} {
		a.Phone = typed
		if got := clean(t, a).Phone; got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
	for _, typed := range []string{
		"1234", "123 x456", "123456789012345678901", "none", "+", "138****8000", "12+34567", "=1234567", "12345 ext",
	} {
		a.Phone = typed
		refused(t, a, "phone", "invalid_delivery_phone")
	}
}

func TestEveryCountryTakesAnAddressWithItsExampleCode(t *testing.T) {
	checked := 0
	for _, country := range postal.Countries("en") {
		example := postal.FormatOf(country).Example()
		if example == "" {
			example = "1234"
		} else {
			checked++
		}
		if got := clean(t, at(country+"|Region|City|Street||"+example)).PostalCode; got != example {
			t.Errorf("%s writes %s as %s", country, example, got)
		}
	}
	if checked < 20 {
		t.Errorf("only %d countries' codes are checked", checked)
	}
}

func TestNeitherALogNorAFaultShowsAnAddress(t *testing.T) {
	a := at("US|secret|secret|secret|secret|secret")
	a.Name, a.Phone = "secret", "24680"
	var out bytes.Buffer
	order := struct{ Address postal.Address }{a}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		fmt.Fprintf(&out, strings.Repeat(verb, 3), a, &a, order)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("order", "address", a, "pointer", &a)
	slog.New(slog.NewTextHandler(&out, nil)).Info("order", "address", a, "order", order)
	for _, field := range []*string{&a.PostalCode, &a.Phone, &a.Country} {
		*field = "secret"
		_, err := a.Clean("")
		out.WriteString(err.Error())
	}
	if strings.Contains(strings.ToLower(out.String()), "secret") || strings.Contains(out.String(), "24680") {
		t.Errorf("an address shows in %s", &out)
	}
}

func TestNoAddressHasNoLinesAndNoPlaces(t *testing.T) {
	var none postal.Address
	if got := slices.Concat(none.Lines(), none.Places()); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func BenchmarkClean(b *testing.B) {
	a := at("CN|北京市||东城区景山前街4号||100009")
	for b.Loop() {
		if _, err := a.Clean("address."); err != nil {
			b.Fatal(err)
		}
	}
}
