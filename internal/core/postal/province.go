package postal

import (
	"slices"
	"strings"
)

// provinceTitles may follow a province's name, as in 新疆维吾尔自治区. They are keys, in the order in which they are cut
// from the end.
var provinceTitles = []string{
	"省", "市", "自治区", "自治區", "维吾尔族", "维吾尔", "維吾爾", "壮族", "壯族", "回族",
	"province", "sheng", "municipality", "city", "shi", "autonomousregion", "zizhiqu",
	"uygur", "uyghur", "uighur", "zhuangzu", "zhuang", "huizu",
}

// municipalities are the provinces that are cities too.
var municipalities = []string{"CN-BJ", "CN-TJ", "CN-SH", "CN-CQ"}

// Places returns the codes of the places that a clean address lies in, the narrowest first: CN-XJ and CN, or only DE.
// Provinces are known only in mainland China.
func (a Address) Places() []string {
	switch a.Country {
	case "":
		return nil
	case "CN":
		if province, known := a.province(); known {
			return []string{province, "CN"}
		}
		// Many Chinese forms list these among the provinces, but parcels go there at other rates.
		if code := countries().byKey[nameKey(a.Region)]; code == "HK" || code == "MO" || code == "TW" {
			return []string{code}
		}
	}
	return []string{a.Country}
}

func (a Address) inMunicipality() bool {
	if a.Country != "CN" {
		return false
	}
	province, _ := a.province()
	return slices.Contains(municipalities, province)
}

// province recognises the region of a Chinese address, also where more follows its name, as in 新疆乌鲁木齐.
func (a Address) province() (string, bool) {
	key := nameKey(a.Region)
	if len(key) == 2 {
		key = "cn" + key
	}
	if code, known := provinceNamed(key); known {
		return code, true
	}
	key = strings.TrimPrefix(key, "中国")
	for end := range key {
		if code, known := provinces().byKey[key[:end]]; known {
			return code, true
		}
	}
	return provinceNamed(key)
}

// provinceNamed returns the province whose code, name, or name and title has this nameKey.
func provinceNamed(key string) (string, bool) {
	if letters, isCode := strings.CutPrefix(key, "cn"); isCode {
		code := "CN-" + strings.ToUpper(letters)
		if _, known := provinces().names[code]; known {
			return code, true
		}
	}
	for _, title := range provinceTitles {
		key = strings.TrimSuffix(key, title)
	}
	code, known := provinces().byKey[key]
	return code, known
}
