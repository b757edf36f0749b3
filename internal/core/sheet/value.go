package sheet

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/when"
)

var errNoCount = errors.New("not clearly a whole number")

var (
	grouped   = regexp.MustCompile(`^([1-9]\d{0,2}(?:,\d\d)*(?:[,. '’]\d{3})+)(?:[.,]0{1,2})?$`)
	plain     = regexp.MustCompile(`^\+?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?$`)
	serialDay = regexp.MustCompile(`^[3-7]\d{4}(?:[.,]\d+)?$`)
	shortYear = regexp.MustCompile(`^(\d\d?[/.]\d\d?[/.]|\d\d?[- ][A-Za-z]{3}[- ])(\d\d)\b`)
)

const maxCount = 1e15

// Count reads a whole number that is not negative, such as 1,234 or 1.234,00.
// An empty cell, - and n/a count as 0. A count has no fraction, which makes most spellings unambiguous.
func (t *Table) Count(cell string) (int64, error) {
	s := norm.NFKC.String(cell)
	decimalMark := "."
	if t.Separator == ';' {
		decimalMark = ","
	}
	switch match := grouped.FindStringSubmatch(s); {
	case s == "" || s == "-" || strings.EqualFold(s, "n/a"):
		return 0, nil
	case match != nil && len(s) <= len("999.000") && strings.HasSuffix(s, decimalMark+"000"):
		return 0, errNoCount // a thousand, or one with three decimals
	case match != nil:
		s = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "").Replace(match[1])
	case !plain.MatchString(s):
		return 0, errNoCount
	}
	n, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
	if err != nil || n != math.Trunc(n) || n > maxCount {
		return 0, errNoCount
	}
	return int64(n), nil
}

// Date reads what when.Parse does, and the forms that only spreadsheets write: a
// number of days, and a year of two digits in this century.
func Date(cell string, zone *time.Location, order when.Order) (time.Time, error) {
	if !serialDay.MatchString(cell) {
		return when.Parse(shortYear.ReplaceAllString(cell, "${1}20$2"), zone, order)
	}
	days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return time.Date(1899, time.December, 30, 0, 0, int(math.Round(days*24*60*60)), 0, zone), err
}

// DateOrder returns the order that the dates in some columns prove, or none if
// they prove neither or both. One spreadsheet writes them all alike.
func (t *Table) DateOrder(columns ...int) when.Order {
	var dayFirst, monthFirst bool
	for row := range t.Rows {
		for _, column := range columns {
			cell := row.Cells[column]
			if !strings.ContainsAny(cell[:min(len(cell), 3)], "/.-") {
				continue // it does not start with a day or a month
			}
			_, notDayFirst := Date(cell, time.UTC, when.DayFirst)
			_, notMonthFirst := Date(cell, time.UTC, when.MonthFirst)
			dayFirst = dayFirst || notDayFirst == nil && notMonthFirst != nil
			monthFirst = monthFirst || notMonthFirst == nil && notDayFirst != nil
		}
	}
	switch {
	case dayFirst == monthFirst:
		return ""
	case dayFirst:
		return when.DayFirst
	}
	return when.MonthFirst
}
