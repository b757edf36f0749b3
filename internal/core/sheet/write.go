// Package sheet writes and reads the tables that people open in spreadsheets.
package sheet

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"

	"plaza/internal/core/page"
)

// Writer writes comma-separated UTF-8 in which no cell can become a formula.
type Writer struct {
	csv *csv.Writer
}

// NewWriter starts with a byte order mark, without which Excel misreads Chinese.
func NewWriter(w io.Writer, header ...string) (*Writer, error) {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return nil, err
	}
	out := &Writer{csv: csv.NewWriter(w)}
	return out, out.Row(header...)
}

// Row writes one row.
func (w *Writer) Row(cells ...string) error {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Defuse(cell)
	}
	return w.csv.Write(row)
}

// Flush must be called after the last row.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// WriteList writes a row for each item on every page of a list.
func WriteList[T any](
	w io.Writer, header []string, list func(page.Request) (page.List[T], error), cells func(T) []string,
) error {
	out, err := NewWriter(w, header...)
	if err != nil {
		return err
	}
	for req := (page.Request{Limit: page.MaxLimit}); ; {
		some, err := list(req)
		if err != nil {
			return err
		}
		for _, item := range some.Items {
			if err := out.Row(cells(item)...); err != nil {
				return err
			}
		}
		if some.Next == "" {
			return out.Flush()
		}
		req.Cursor = some.Next
	}
}

// Defuse puts an apostrophe before text that a spreadsheet would run. Text that
// only looks defused gets one too, so that Restore is its exact inverse.
func Defuse(cell string) string {
	if isFormula(cell) {
		return "'" + cell
	}
	return cell
}

// Restore undoes Defuse.
func Restore(cell string) string {
	if rest, marked := strings.CutPrefix(cell, "'"); marked && isFormula(rest) {
		return rest
	}
	return cell
}

func isFormula(cell string) bool {
	for _, r := range strings.TrimLeft(cell, "'") {
		if strings.ContainsRune("=+-@＝＋－＠\t\r\n", r) {
			return true
		}
		if !unicode.IsSpace(r) {
			break
		}
	}
	return false
}
