package postal_test

import (
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/postal"
)

func TestAChineseAddressLiesInItsProvinceHoweverThatIsWritten(t *testing.T) {
	for want, regions := range map[string][]string{
		"CN-XJ CN": {
			"新疆", "新疆维吾尔自治区", "新疆維吾爾自治區", "Xinjiang", "Xinjiang Province", "xin jiang", "XJ", "cn-xj", "ＸＪ",
			"Xinjiang Uyghur Autonomous Region", "新疆乌鲁木齐", "中国新疆",
		},
		"CN-NM CN": {"内蒙古自治区", "內蒙古", "内蒙", "Inner Mongolia", "Nei Mongol"},
		"CN-XZ CN": {"西藏自治区", "Tibet", "Xizang"},
		"CN-GX CN": {"广西壮族自治区", "廣西壯族自治區"},
		"CN-NX CN": {"宁夏回族自治区", "Ningxia Hui Autonomous Region"},
		"CN-SX CN": {"山西省", "Shanxi"},
		"CN-SN CN": {"陕西省", "陝西", "Shaanxi Sheng"},
		"CN-SD CN": {"SD", "山東省"},
		"CN-BJ CN": {"北京市", "Beijing Shi"},
		"HK":       {"香港", "香港特别行政区", "Hong Kong"},
		"CN":       {"", "华南", "Atlantis", "ZZ", "省", "Germany"},
	} {
		for _, region := range regions {
			if got := strings.Join(postal.Address{Country: "CN", Region: region}.Places(), " "); got != want {
				t.Errorf("%q lies in %s, want %s", region, got, want)
			}
		}
	}
	if got := (postal.Address{Country: "US", Region: "SD"}).Places(); !slices.Equal(got, []string{"US"}) {
		t.Errorf("South Dakota lies in %s", got)
	}
}

func TestPlacesAreReadFromCodesNamesAndAliases(t *testing.T) {
	for want, names := range map[string][]string{
		"US":    {"us", " USA ", "U.S.", "U.S.A.", "united states of america", "美國"},
		"GB":    {"UK", "gb", "Great Britain"},
		"CN":    {"China", "中国", "中国大陆", "Mainland China", "ＣＮ"},
		"HK":    {"香港", "中国香港", "hongkong"},
		"MO":    {"Macau", "澳門"},
		"TW":    {"台灣", "中国台湾"},
		"CI":    {"Cote d'Ivoire", "Ivory Coast"},
		"KN":    {"Saint Kitts and Nevis"},
		"TR":    {"Turkey", "Turkiye"},
		"SD":    {"SD"},
		"CN-SD": {"cn-sd", "山东省", "Shandong Province"},
		"CN-XJ": {"新疆维吾尔自治区", "Xinjiang Uygur Autonomous Region"},
		"":      {"", "XJ", "EU", "CN-ZZ", "US-CA", "Atlantis", "新疆 西藏", "省", "\xff"},
	} {
		for _, name := range names {
			if got, ok := postal.ParsePlace(name); got != want || ok != (want != "") {
				t.Errorf("%q is %q, %v, want %q", name, got, ok, want)
			}
		}
	}
}

func TestEveryPlaceIsReadBackFromItsCodeAndItsNames(t *testing.T) {
	countries, provinces := postal.Countries("en"), postal.Provinces()
	if len(countries) != 250 || len(provinces) != 31 {
		t.Errorf("there are %d countries and %d provinces", len(countries), len(provinces))
	}
	for _, code := range slices.Concat(countries, provinces) {
		names := []string{code, postal.PlaceName(code, "en"), postal.PlaceName(code, "zh")}
		if names[1] == code || names[2] == names[1] {
			t.Errorf("a name is missing from %q", names)
		}
		for _, name := range names {
			if got, _ := postal.ParsePlace(name); got != code {
				t.Errorf("%q is %q, want %s", name, got, code)
			}
		}
	}
	if got := postal.PlaceName("DE", "fr") + " " + postal.PlaceName("ZZ", "zh"); got != "Germany ZZ" {
		t.Errorf("another language and an unknown code give %s", got)
	}
}

func TestCountriesAreSortedForTheReader(t *testing.T) {
	for language, want := range map[string][]string{
		"en": {"AF", "AX", "AL", "CN", "DE", "US", "ZW"},
		"zh": {"AL", "MO", "DE", "US", "JP", "HK", "GB", "CN"},
	} {
		got := slices.DeleteFunc(postal.Countries(language), func(c string) bool { return !slices.Contains(want, c) })
		if !slices.Equal(got, want) {
			t.Errorf("%s has the order %s, want %s", language, got, want)
		}
	}
}
