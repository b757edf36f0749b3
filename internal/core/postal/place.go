package postal

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/text"
)

var (
	//go:embed countries.txt
	countriesFile string
	//go:embed provinces.txt
	provincesFile string

	countries = sync.OnceValue(func() *placeTable { return readPlaces(countriesFile) })
	provinces = sync.OnceValue(func() *placeTable { return readPlaces(provincesFile) })
)

type placeNames struct{ english, chinese string }

// placeTable is a data file, indexed.
type placeTable struct {
	codes     []string // in the file's order
	byEnglish []string // the codes in the order of their English names
	names     map[string]placeNames
	byKey     map[string]string // the code of each name's nameKey
}

func readPlaces(file string) *placeTable {
	t := &placeTable{names: map[string]placeNames{}, byKey: map[string]string{}}
	sortKeys := map[string]string{}
	for line := range strings.Lines(file) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSpace(line), "|")
		code := fields[0]
		t.codes = append(t.codes, code)
		t.names[code] = placeNames{english: fields[1], chinese: fields[2]}
		sortKeys[code] = nameKey(fields[1])
		for _, name := range fields[1:] {
			t.byKey[nameKey(name)] = code
		}
	}
	t.byEnglish = slices.SortedFunc(slices.Values(t.codes), func(a, b string) int {
		return cmp.Compare(sortKeys[a], sortKeys[b])
	})
	return t
}

// nameKey is the form in which names are compared: without case, width, accents, spaces and punctuation.
func nameKey(name string) string {
	name = strings.ReplaceAll(text.Fold(name), "&", "and")
	name = strings.ReplaceAll(name, "saint ", "st ")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, norm.NFD.String(name))
}

// countryCode returns the stored form of a country's code.
func countryCode(typed string) (string, bool) {
	code := strings.ToUpper(text.Fold(typed))
	if code == "UK" {
		return "GB", true
	}
	if _, known := countries().names[code]; !known {
		return "", false
	}
	return code, true
}

// ParsePlace returns the code of a country or a Chinese province, given its code or its English or Chinese name.
// Two letters always mean a country: SD is Sudan, and CN-SD is Shandong.
func ParsePlace(typed string) (code string, ok bool) {
	key := nameKey(typed)
	if len(key) == 2 {
		return countryCode(key)
	}
	if country, known := countries().byKey[key]; known {
		return country, true
	}
	return provinceNamed(key)
}

// PlaceName returns the name of a country or a Chinese province in Chinese, or else in English.
// An unknown code comes back as it is.
func PlaceName(code, language string) string {
	names, known := countries().names[code]
	if !known {
		names = provinces().names[code]
	}
	if isChinese(language) {
		return cmp.Or(names.chinese, code)
	}
	return cmp.Or(names.english, code)
}

// Countries returns the codes of all countries and regions, in the order of their names in a language.
func Countries(language string) []string {
	if isChinese(language) {
		return slices.Clone(countries().codes)
	}
	return slices.Clone(countries().byEnglish)
}

// Provinces returns the codes of mainland China's provinces, in their customary order.
func Provinces() []string { return slices.Clone(provinces().codes) }

func isChinese(language string) bool { return language == "zh" || strings.HasPrefix(language, "zh-") }
