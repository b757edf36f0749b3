package charset

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// Preview is how a file reads in one encoding.
type Preview struct {
	Label  string // for Decode
	Name   string // the same in every language
	Sample string
}

// The encodings in which spreadsheets commonly save text. Decode takes many more.
var (
	narrow = []Preview{
		{Label: "gbk", Name: "GBK (简体中文)"},
		{Label: "big5", Name: "Big5 (繁體中文)"},
		{Label: "windows-1252", Name: "Windows-1252 (English, Deutsch, Español, Français)"},
		{Label: "windows-1250", Name: "Windows-1250 (Čeština, Magyar, Polski)"},
		{Label: "windows-1251", Name: "Windows-1251 (Русский, Українська)"},
		{Label: "shift_jis", Name: "Shift JIS (日本語)"},
		{Label: "euc-kr", Name: "EUC-KR (한국어)"},
		{Label: "macintosh", Name: "Mac OS Roman"},
	}
	wide = []Preview{{Label: "utf-16le", Name: "UTF-16"}, {Label: "utf-16be", Name: "UTF-16 BE"}}
)

// Previews shows a sheet in each usual encoding in which its start is valid. Where two encodings read it differently,
// their samples differ too.
func Previews(file []byte) []Preview {
	file = head(file)
	choices := narrow
	if bytes.IndexByte(file, 0) >= 0 { // only UTF-16 has such bytes
		choices = wide
	}
	var previews []Preview
	var cells [][]string // by preview
	for _, choice := range choices {
		text, err := Decode(file, choice.Label)
		if err == nil {
			previews = append(previews, choice)
			cells = append(cells,
				strings.FieldsFunc(string(text), func(r rune) bool { return strings.ContainsRune(",;\t\r\n", r) }))
		}
	}
	shown := telling(cells)
	for i := range previews {
		var parts []string
		for _, at := range shown {
			if at < len(cells[i]) {
				parts = append(parts, shorten(cells[i][at]))
			}
		}
		previews[i].Sample = strings.Join(parts, " · ")
	}
	return previews
}

// telling picks the indexes of a few cells that tell each reading of a file from each other one.
func telling(readings [][]string) []int {
	var shown []int
	for i, one := range readings {
		if i == 0 {
			shown = append(shown, max(0, slices.IndexFunc(one, func(cell string) bool { return firstWide(cell) >= 0 })))
		}
		for _, other := range readings[:i] {
			both := min(len(one), len(other))
			differs := func(at int) bool { return at < both && shorten(one[at]) != shorten(other[at]) }
			for at := 0; at < both && !slices.ContainsFunc(shown, differs); at++ {
				if one[at] != other[at] && differs(at) {
					shown = append(shown, at)
				}
			}
		}
	}
	slices.Sort(shown)
	return shown
}

func firstWide(s string) int {
	return strings.IndexFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

// shorten returns up to 60 characters of a cell, from a little before the first that is not ASCII.
func shorten(cell string) string {
	const before, length = 20, 60
	start := max(0, firstWide(cell)-before)
	characters := []rune(cell[start:min(len(cell), start+4*(length+1))])
	sample := strings.TrimSpace(string(characters[:min(len(characters), length)]))
	if start > 0 {
		sample = "…" + sample
	}
	if len(characters) > length {
		sample += "…"
	}
	return sample
}

// head returns the lines of a file up to 256 KiB past its first byte that is not ASCII.
func head(file []byte) []byte {
	end := slices.IndexFunc(file, func(b byte) bool { return b > unicode.MaxASCII }) + 256<<10
	if end >= len(file) {
		return file
	}
	end = bytes.LastIndexAny(file[:end], "\r\n") + 1
	if end%2 == 1 && file[end] == 0 { // the second byte of that character in UTF-16
		end++
	}
	return file[:end]
}
