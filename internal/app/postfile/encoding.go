package postfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	byteOrderMark = "\uFEFF"
	sampleBytes   = 64 << 10
)

// textReader reads a file as UTF-8, whichever known encoding it has.
type textReader struct {
	*bufio.Reader
	from string // the encoding that is being converted, if any
}

func newTextReader(file io.Reader) (textReader, error) {
	raw := bufio.NewReaderSize(file, sampleBytes)
	sample, err := raw.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return textReader{}, err
	}
	if bytes.HasPrefix(sample, []byte(byteOrderMark)) {
		_, err := raw.Discard(len(byteOrderMark))
		return textReader{Reader: raw}, err
	}
	name, from := detectEncoding(sample)
	if from == nil {
		return textReader{Reader: raw}, nil
	}
	return textReader{bufio.NewReader(from.NewDecoder().Reader(raw)), name}, nil
}

func detectEncoding(sample []byte) (name string, from encoding.Encoding) {
	// Without a mark, UTF-16 shows in the zero halves of two ASCII characters.
	zeros := func(i int) bool { return len(sample) >= 4 && sample[i] == 0 && sample[i+2] == 0 && sample[1-i] != 0 }
	switch {
	case bytes.HasPrefix(sample, []byte("\xff\xfe")) || zeros(1):
		return "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(sample, []byte("\xfe\xff")) || zeros(0):
		return "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case isClearlyGBK(sample):
		return "GBK", simplifiedchinese.GB18030
	}
	return "", nil
}

// isClearlyGBK reports whether nearly all that is not ASCII reads as everyday
// Chinese. Almost any bytes are valid GBK, so validity alone proves nothing.
func isClearlyGBK(sample []byte) bool {
	if utf8.Valid(sample) {
		return false
	}
	for line := range bytes.Lines(sample) {
		const longestAccident = 2 // characters of GBK that happen to be valid UTF-8
		if utf8.Valid(line) && len(line)-utf8.RuneCount(line) > longestAccident {
			return false
		}
	}
	var pairs, everyday, beyondHangul int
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
	return pairs >= 4 && everyday*10 >= pairs*9 && beyondHangul*8 >= pairs
}

// check refuses an entry that was damaged. Converters put U+FFFD in place of
// what they cannot read, so in converted text that character is the damage.
func (r textReader) check(entry []byte) error {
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

func unixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
