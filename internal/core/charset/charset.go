// Package charset reads text files as UTF-8, whichever known encoding they were saved in.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	scripts "unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	// ByteOrderMark may start a file, and is no part of its text.
	ByteOrderMark = "\uFEFF"
	sampleBytes   = 64 << 10
)

// Reader reads a file as UTF-8.
type Reader struct {
	*bufio.Reader
	from string // the encoding that is being converted, if any
}

// NewReader looks at the start of a file to tell its encoding.
func NewReader(file io.Reader) (Reader, error) { return newReader(file, isClearlyGBK) }

// NewTableReader is NewReader for a table, where one short title may be all the
// Chinese there is, and may come late.
func NewTableReader(table []byte) (Reader, error) {
	pairs, everyday, _ := weighGBK(table)
	gbk := pairs > 0 && everyday*10 >= pairs*8 && !hasUTF8(table) || everyday == pairs && mixesAlphabets(table)
	return newReader(bytes.NewReader(table), func([]byte) bool { return gbk })
}

// mixesAlphabets finds a few characters of GBK that happen to be valid UTF-8: read
// so, they are two-byte characters of different scripts side by side, as in no word.
func mixesAlphabets(text []byte) (mixed bool) {
	last := ""
	for _, r := range string(text) {
		script := ""
		switch {
		case utf8.RuneLen(r) > 2:
			return false
		case r >= utf8.RuneSelf && r != '«' && r != '»':
			script = scriptOf(r)
		}
		mixed, last = mixed || script != "" && last != "" && script != last, script
	}
	return mixed
}

func scriptOf(r rune) string {
	for _, name := range []string{"Latin", "Greek", "Cyrillic", "Armenian", "Hebrew"} {
		if scripts.Is(scripts.Scripts[name], r) {
			return name
		}
	}
	return "none"
}

func newReader(file io.Reader, isGBK func(sample []byte) bool) (Reader, error) {
	raw := bufio.NewReaderSize(file, sampleBytes)
	sample, err := raw.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Reader{}, err
	}
	if bytes.HasPrefix(sample, []byte(ByteOrderMark)) {
		_, err := raw.Discard(len(ByteOrderMark))
		return Reader{Reader: raw}, err
	}
	name, from := detectEncoding(sample, isGBK)
	if from == nil {
		return Reader{Reader: raw}, nil
	}
	return Reader{bufio.NewReader(from.NewDecoder().Reader(raw)), name}, nil
}

func detectEncoding(sample []byte, isGBK func([]byte) bool) (name string, from encoding.Encoding) {
	// Without a mark, UTF-16 shows in the zero halves of two ASCII characters.
	zeros := func(i int) bool { return len(sample) >= 4 && sample[i] == 0 && sample[i+2] == 0 && sample[1-i] != 0 }
	switch {
	case bytes.HasPrefix(sample, []byte("\xff\xfe")) || zeros(1):
		return "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(sample, []byte("\xfe\xff")) || zeros(0):
		return "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case isGBK(sample):
		return "GBK", simplifiedchinese.GB18030
	}
	return "", nil
}

// isClearlyGBK reports whether nearly all that is not ASCII reads as everyday
// Chinese. Almost any bytes are valid GBK, so validity alone proves nothing.
func isClearlyGBK(sample []byte) bool {
	pairs, everyday, beyondHangul := weighGBK(sample)
	return !hasUTF8(sample) && pairs >= 4 && everyday*10 >= pairs*9 && beyondHangul*8 >= pairs
}

// hasUTF8 reports whether all of a sample, or any one line of it, is plainly UTF-8.
func hasUTF8(sample []byte) bool {
	for line := range bytes.Lines(sample) {
		const longestAccident = 2 // characters of GBK that happen to be valid UTF-8
		if utf8.Valid(line) && len(line)-utf8.RuneCount(line) > longestAccident {
			return true
		}
	}
	return utf8.Valid(sample)
}

// weighGBK counts the characters beyond ASCII, as GBK would read them.
func weighGBK(sample []byte) (pairs, everyday, beyondHangul int) {
	for i := 0; i+1 < len(sample); i++ {
		lead, trail := sample[i], sample[i+1]
		if lead < utf8.RuneSelf {
			continue
		}
		i++
		pairs++
		// Rows A1 and A3 hold punctuation, and B0 to D7 the 3,755 commonest characters.
		if trail >= 0xA1 && (lead == 0xA1 || lead == 0xA3 || lead >= 0xB0 && lead <= 0xD7) {
			everyday++
			if lead > 0xC8 { // Korean text in EUC-KR fills the rows up to here
				beyondHangul++
			}
		}
	}
	return pairs, everyday, beyondHangul
}

// Check refuses an entry that was damaged. Converters put U+FFFD in place of
// what they cannot read, so in converted text that character is the damage.
func (r Reader) Check(entry []byte) error {
	switch {
	case !utf8.Valid(entry):
		return errors.New("it is not valid UTF-8, nor clearly UTF-16 or GBK; save it as UTF-8")
	case r.from != "" && bytes.ContainsRune(entry, utf8.RuneError):
		return fmt.Errorf("it starts as %s but has bytes that are not; save it as UTF-8", r.from)
	case bytes.IndexByte(entry, 0) >= 0:
		return errors.New("it contains a NUL character, which cannot be stored")
	}
	return nil
}
