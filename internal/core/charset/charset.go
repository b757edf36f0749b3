// Package charset turns a text file into UTF-8. A byte order mark decides its encoding. Without one, a file that is
// valid UTF-8 is read as that, and any other in the encoding that the user named. Nothing is guessed.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"plaza/internal/core/fault"
)

// ByteOrderMark may start a file, and is no part of its text.
const ByteOrderMark = "\uFEFF"

// Naming the right encoding cures each of these faults.
var (
	ErrUnknown = fault.New(fault.Invalid, "unknown_encoding",
		"Line {line} is not valid UTF-8. Save the file as UTF-8, or name its encoding.")
	ErrInvalid = fault.New(fault.Invalid, "invalid_encoding",
		"Line {line} is not valid {encoding}. Correct the file, or name another encoding.")
	ErrUnsupported = fault.New(fault.Invalid, "unsupported_encoding",
		"There is no encoding named “{encoding}”. Use a name such as utf-8, gbk, big5 or windows-1252.")
	ErrNUL = fault.New(fault.Invalid, "nul_in_file",
		"Line {line} has a NUL character. Remove it or, if the file is UTF-16, name that encoding.")
)

// IsFault reports whether err is one of this package's faults.
func IsFault(err error) bool {
	return errors.Is(err, ErrUnknown) || errors.Is(err, ErrInvalid) || errors.Is(err, ErrUnsupported) ||
		errors.Is(err, ErrNUL)
}

var labelOfMark = map[string]string{ByteOrderMark: "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"}

// CheckLabel refuses a label that is not in the WHATWG Encoding Standard. The empty label names no encoding.
func CheckLabel(label string) error {
	_, _, err := lookUp(label)
	return err
}

func lookUp(label string) (from encoding.Encoding, name string, err error) {
	if label == "" {
		return encoding.Nop, "", nil
	}
	from, err = htmlindex.Get(label)
	if err != nil || from == encoding.Replacement {
		return nil, "", ErrUnsupported.With("encoding", label)
	}
	name, err = htmlindex.Name(from)
	if name == "gbk" { // the standard decodes it as its superset, and x/text does not
		from = simplifiedchinese.GB18030
	}
	return from, name, err
}

// Reader reads a file as UTF-8. Pass what it returns to Check.
type Reader struct {
	*bufio.Reader

	from string // the encoding that is being converted, if any
}

// NewReader is for a file that is too large for Decode. It reads the file through once, to see if it is UTF-8.
func NewReader(file io.ReadSeeker, label string) (Reader, error) {
	from, name, err := lookUp(label)
	if err != nil {
		return Reader{}, err
	}
	start, isUTF8, err := inspect(file)
	if err != nil {
		return Reader{}, fmt.Errorf("check for UTF-8: %w", err)
	}
	for mark, marked := range labelOfMark {
		if bytes.HasPrefix(start, []byte(mark)) {
			name = marked
		}
	}
	// English in UTF-16 is valid UTF-8 too, with a NUL beside each letter.
	isUTF16 := strings.HasPrefix(name, "utf-16") && bytes.IndexByte(start, 0) >= 0
	if isUTF8 && !isUTF16 {
		from, name = encoding.Nop, ""
	}
	return Reader{bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(from.NewDecoder()))), name}, nil
}

// inspect returns a file's first bytes and whether all of it is UTF-8, and rewinds it.
func inspect(file io.ReadSeeker) (start []byte, isUTF8 bool, err error) {
	start, err = io.ReadAll(io.LimitReader(file, 1024))
	if err != nil {
		return nil, false, err
	}
	whole := io.MultiReader(bytes.NewReader(start), file)
	_, err = io.Copy(io.Discard, transform.NewReader(whole, encoding.UTF8Validator))
	if err != nil && !errors.Is(err, encoding.ErrInvalidUTF8) {
		return nil, false, err
	}
	isUTF8 = err == nil
	_, err = file.Seek(0, io.SeekStart)
	return start, isUTF8, err
}

// Check refuses text that did not decode. firstLine is the number in the file of the text's first line.
func (r Reader) Check(text []byte, firstLine int) error {
	number := firstLine
	for line := range bytes.Lines(text) {
		switch {
		case r.from != "" && bytes.ContainsRune(line, utf8.RuneError): // a decoder's stand-in for bad bytes
			return ErrInvalid.With("line", number).With("encoding", r.from)
		case !utf8.Valid(line):
			return ErrUnknown.With("line", number)
		case bytes.IndexByte(line, 0) >= 0:
			return ErrNUL.With("line", number)
		}
		number++
	}
	return nil
}

// Decode returns a file's text. label names its encoding, in case it is neither marked nor UTF-8, and may be empty.
func Decode(file []byte, label string) ([]byte, error) {
	reader, err := NewReader(bytes.NewReader(file), label)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(make([]byte, 0, len(file)+bytes.MinRead))
	if _, err := text.ReadFrom(reader); err != nil {
		return nil, fmt.Errorf("decode the file: %w", err)
	}
	if err := reader.Check(text.Bytes(), 1); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}
