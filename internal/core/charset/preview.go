package charset

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// Choice is an encoding to offer to someone whose file is not UTF-8.
type Choice struct {
	Label string // for Decode
	Name  string // the same in every language
}

// Choices returns the encodings in which spreadsheets commonly save text. Decode takes many more.
func Choices() []Choice {
	return []Choice{
		{"gbk", "GBK (简体中文)"},
		{"big5", "Big5 (繁體中文)"},
		{"windows-1252", "Windows-1252 (English, Deutsch, Español, Français)"},
		{"windows-1250", "Windows-1250 (Čeština, Magyar, Polski)"},
		{"windows-1251", "Windows-1251 (Русский, Українська)"},
		{"shift_jis", "Shift JIS (日本語)"},
		{"euc-kr", "EUC-KR (한국어)"},
		{"macintosh", "Mac OS Roman"},
		{"utf-16le", "UTF-16"},
	}
}

// Preview returns up to 80 characters of a file as Decode reads it with a label, from the first line that is not
// ASCII. valid is false if Decode refuses the start of the file.
func Preview(file []byte, label string) (sample string, valid bool) {
	const before, length = 30, 80 // characters
	text, err := Decode(head(file), label)
	if err != nil {
		return "", false
	}
	first := max(0, bytes.IndexFunc(text, func(r rune) bool { return r > unicode.MaxASCII }))
	lineStart := bytes.LastIndexAny(text[:first], "\r\n") + 1
	start := max(lineStart, first-before)
	line := text[start:min(len(text), start+4*length)]
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	characters := bytes.Runes(line)
	sample = strings.TrimSpace(string(characters[:min(len(characters), length)]))
	if start > lineStart {
		sample = "…" + sample
	}
	if len(characters) > length {
		sample += "…"
	}
	return sample, true
}

// head returns the lines of a file up to 256 KiB past its first byte that is not ASCII.
func head(file []byte) []byte {
	end := slices.IndexFunc(file, func(b byte) bool { return b > unicode.MaxASCII }) + 256<<10
	if end >= len(file) {
		return file
	}
	end = bytes.LastIndexAny(file[:end], "\r\n") + 1
	if file[end] == 0 { // the second byte of that character in UTF-16
		end++
	}
	return file[:end]
}
