package text

import "unicode"

// Language infers a text's language from its script: "zh", "ja", "ko", or else "en".
//
// Technical Chinese is full of English terms and logs, while English seldom has much Chinese. So a text is East Asian
// as soon as it has one such character for every three other words.
func Language(s string) string {
	var han, kana, hangul, words int
	inWord := false
	for _, r := range s {
		startsWord := !inWord
		inWord = false
		switch {
		case !IsCJK(r):
			inWord = unicode.IsLetter(r)
			if inWord && startsWord {
				words++
			}
		case unicode.Is(unicode.Han, r):
			han++
		case unicode.Is(unicode.Hangul, r):
			hangul++
		default:
			kana++
		}
	}
	switch all := han + kana + hangul; {
	case all == 0 || 3*all < words:
		return "en"
	case hangul > han+kana:
		return "ko"
	case 4*kana > han: // Japanese has at least as much kana as kanji; Chinese may quote a little
		return "ja"
	}
	return "zh"
}
