package sheet

import (
	"errors"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
)

// The limits on an import.
const (
	MaxImportBytes = 32 << 20
	MaxImportRows  = 200_000
	// MaxProblems rows are reported one by one. The rest are only counted.
	MaxProblems = 1000
)

var (
	errManyRows = fault.New(fault.TooLarge, "too_many_rows", "A file may have at most {max} rows. Split it.").
			With("max", MaxImportRows)
	errTwoColumns = fault.New(fault.Invalid, "duplicate_column",
		"Two columns are named {column}. Remove or rename one.")
	errNotCount = fault.New(fault.Invalid, "unreadable_number",
		"The {column} “{value}” cannot be read as a whole number. Write it with digits only.")
	errNotDate = fault.New(fault.Invalid, "unreadable_date",
		"The {column} “{value}” is not a date. Write it like 2024-01-31 15:04.")
	errDateOrder = fault.New(fault.Invalid, "ambiguous_date",
		"The {column} “{value}” may have the day or the month first. Import again with the date order set to "+
			"dmy or mdy.")
	errNotSwitch = fault.New(fault.Invalid, "unreadable_switch", "The {column} “{value}” should be true or false.")

	// The words for true and false, with those that spreadsheets translate them to.
	yes = []string{"true", "1", "yes", "y", "t", "wahr", "vrai", "verdadero", "是"}
	no  = []string{"", "false", "0", "no", "n", "f", "falsch", "faux", "falso", "否"}
)

// ImportOptions settle what a file leaves open.
type ImportOptions struct {
	TimeZone  string // of dates that name none; UTC if empty
	DateOrder string // dmy or mdy; if empty, the file's own dates must show it
	Encoding  string // a WHATWG label such as gbk, for a file that is neither marked nor UTF-8
}

// Report is what came of an import.
type Report struct {
	Imported int
	Skipped  int // there is nothing to add for them
	Failed   int
	Problems []Problem // by row
}

// Problem is why a row was left out.
type Problem struct {
	Row int // as a spreadsheet numbers it, with the header
	Err error
}

// Fail counts a row that was left out.
func (r *Report) Fail(row int, err error) {
	r.Failed++
	if len(r.Problems) < MaxProblems {
		r.Problems = append(r.Problems, Problem{Row: row, Err: err})
	}
}

// Import is a table whose columns are known by their meaning. A column is an index into the names that it was opened
// with.
type Import struct {
	*Table

	// Nulls are the spellings of an empty cell that this file's program uses.
	Nulls []string

	at    []int // where the file has each column, or -1
	zone  *time.Location
	order when.Order
}

// OpenImport finds a file's columns. names has, for each, what programs call it, as Name reduces that; if a file has
// several, the first wins. Without the first column the result is ErrNoHeader. dates are the columns that hold dates.
func OpenImport(file []byte, opts ImportOptions, names [][]string, dates ...int) (im *Import, err error) {
	im = &Import{order: when.Order(opts.DateOrder)}
	if im.order != "" && im.order != when.DayFirst && im.order != when.MonthFirst {
		return nil, fault.ErrChoice.On("date_order").With("choices", "dmy, mdy")
	}
	im.zone, err = when.Zone(opts.TimeZone)
	if err != nil {
		return nil, err
	}
	im.Table, err = Open(file, opts.Encoding, func(header []string) int {
		_, found := locate(names, header)
		return found
	})
	if err != nil {
		return nil, err
	}
	im.at, _ = locate(names, im.Header)
	var dated []int
	for column, i := range im.at {
		if i >= 0 && slices.Contains(im.Header[i+1:], im.Header[i]) {
			return nil, errTwoColumns.With("column", im.Titles[i])
		}
		if i >= 0 && slices.Contains(dates, column) {
			dated = append(dated, i)
		}
	}
	rows := 0
	for range im.Rows {
		rows++
		if rows > MaxImportRows {
			return nil, errManyRows
		}
	}
	if im.order == "" {
		im.order = im.DateOrder(dated...)
	}
	return im, nil
}

func locate(names [][]string, header []string) (at []int, found int) {
	at = make([]int, len(names))
	for column, known := range names {
		for _, name := range known {
			at[column] = slices.Index(header, name)
			if at[column] >= 0 {
				found++
				break
			}
		}
	}
	if at[0] < 0 {
		return at, 0
	}
	return at, found
}

// Has reports whether the file has a column.
func (im *Import) Has(column int) bool { return im.at[column] >= 0 }

// Cells reads one row, and keeps the first thing that is wrong with it.
type Cells struct {
	Err error

	im  *Import
	row []string
}

// Read starts on one of the file's rows.
func (im *Import) Read(row Row) *Cells { return &Cells{Err: row.Err, im: im, row: row.Cells} }

// Text is empty if the file lacks the column.
func (c *Cells) Text(column int) string {
	at := c.im.at[column]
	if at < 0 || slices.Contains(c.im.Nulls, c.row[at]) {
		return ""
	}
	return c.row[at]
}

// Refuse fills in a fault's {column} and {value}.
func (c *Cells) Refuse(f *fault.Error, column int) {
	if c.Err == nil {
		c.Err = f.With("column", c.im.Titles[c.im.at[column]]).With("value", text.Excerpt(c.Text(column), 60))
	}
}

// Count is 0 for an empty cell.
func (c *Cells) Count(column int) int64 {
	n, err := c.im.Count(c.Text(column))
	if err != nil {
		c.Refuse(errNotCount, column)
	}
	return n
}

// Date is zero for an empty cell.
func (c *Cells) Date(column int) time.Time {
	cell := c.Text(column)
	if cell == "" || strings.HasPrefix(cell, "0000-00-00") { // MySQL's word for none
		return time.Time{}
	}
	date, err := Date(cell, c.im.zone, c.im.order)
	if errors.Is(err, when.ErrAmbiguous) {
		c.Refuse(errDateOrder, column)
	} else if err != nil {
		c.Refuse(errNotDate, column)
	}
	return date
}

// On is false for an empty cell.
func (c *Cells) On(column int) bool {
	cell := text.Fold(c.Text(column))
	on := slices.Contains(yes, cell)
	if !on && !slices.Contains(no, cell) {
		c.Refuse(errNotSwitch, column)
	}
	return on
}
