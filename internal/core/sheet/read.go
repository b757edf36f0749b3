package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode"

	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// maxPreamble rows, such as a title and notes, may stand above the header.
const maxPreamble = 30

var (
	// ErrNoHeader says that no row near the top is a header. Callers say which they expect.
	ErrNoHeader = errors.New("no header row")

	errWorkbook = fault.New(fault.Invalid, "not_csv",
		"This is a workbook or an archive. Save it as CSV, and try again.")
	errQuote = fault.New(fault.Invalid, "unclosed_quote",
		"A quotation mark in this row is not closed. Close it or remove it.")
	errWide = fault.New(fault.Invalid, "too_many_cells",
		"This row has more cells than the header. Put quotation marks around cells that contain the separator.")
)

// Table is a file with separated values, as a program or a spreadsheet saved it.
type Table struct {
	// Header has each column's name as Name returns it.
	Header    []string
	Titles    []string // as the file spells them
	Separator rune

	text      []byte
	headerRow int
}

// Row is one row below the header that is not blank.
type Row struct {
	Number int      // as a spreadsheet shows it
	Cells  []string // one per column, trimmed and restored
	Short  bool     // the file has fewer cells for it than columns
	Err    error    // why it cannot be read
}

// Name reduces a column's name to its letters and digits, in one case.
func Name(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text.Fold(title))
}

// Open finds the header, and with it the separator: it is the row near the top to
// which score, given its names, gives the most points. encoding is a label for charset.Decode.
func Open(file []byte, encoding string, score func(names []string) int) (*Table, error) {
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) || bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errWorkbook
	}
	decoded, err := charset.Decode(file, encoding)
	if err != nil {
		return nil, err
	}
	t := &Table{text: decoded}
	t.text = bytes.ReplaceAll(bytes.ReplaceAll(t.text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	best := 0
	for _, separator := range ",;\t|" {
		for row := range records(t.text, separator) {
			if row.Number > maxPreamble {
				break
			}
			names := make([]string, len(row.Cells))
			for i, cell := range row.Cells {
				names[i] = Name(cell)
			}
			if points := score(names); points > best {
				best, t.Header, t.Titles, t.Separator, t.headerRow = points, names, row.Cells, separator, row.Number
			}
		}
	}
	if best == 0 {
		return nil, ErrNoHeader
	}
	return t, nil
}

// Rows yields the rows. One that cannot be read does not affect the next.
func (t *Table) Rows(yield func(Row) bool) {
	for row := range records(t.text, t.Separator) {
		if row.Number <= t.headerRow || row.Err == nil && isBlank(row.Cells) || t.isHeader(row.Cells) {
			continue
		}
		if len(row.Cells) > len(t.Header) && !isBlank(row.Cells[len(t.Header):]) {
			row.Err = errWide
		}
		row.Short = len(row.Cells) < len(t.Header)
		cells := make([]string, len(t.Header))
		for i, cell := range row.Cells[:min(len(row.Cells), len(cells))] {
			cells[i] = strings.TrimSpace(Restore(cell))
		}
		row.Cells = cells
		if !yield(row) {
			return
		}
	}
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !text.IsBlank(cell) })
}

// isHeader finds the header again where two files were joined.
func (t *Table) isHeader(cells []string) bool {
	return slices.EqualFunc(cells, t.Header, func(cell, name string) bool { return Name(cell) == name })
}

// records reads a record at a time, so that a stray quotation mark spoils only its own line.
func records(rest []byte, separator rune) iter.Seq[Row] {
	buffer := bufio.NewReader(nil)
	read := func(from []byte, lazy bool) ([]string, int, error) {
		buffer.Reset(bytes.NewReader(from))
		reader := csv.NewReader(buffer)
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazy, separator != '\t'
		cells, err := reader.Read()
		return cells, int(reader.InputOffset()), err
	}
	return func(yield func(Row) bool) {
		for number := 1; len(rest) > 0; number++ {
			line, next, _ := bytes.Cut(rest, []byte("\n"))
			if len(line) == 0 {
				rest = next
				continue
			}
			cells, length, err := read(rest, false)
			if err == nil {
				next = rest[length:]
			} else if errors.Is(err, csv.ErrBareQuote) || bytes.Count(line, []byte(`"`))%2 == 0 {
				cells, _, err = read(line, true)
			}
			row := Row{Number: number, Cells: cells}
			if err != nil {
				row.Cells, row.Err = nil, errQuote
			}
			rest = next
			if !yield(row) {
				return
			}
		}
	}
}
