// Package when reads dates as people and their programs write them, and never guesses.
package when

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// Order says how to read a date such as 01/02/2024. The zero value refuses dates
// that can be read both ways.
type Order string

// The orders.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// These errors follow the value that they are about.
var (
	errNoDate    = errors.New("is not a date; write it like 2024-01-02 or 2024-01-02 15:04:05 +08:00")
	ErrAmbiguous = errors.New("may have the day or the month first")
)

var (
	unixSeconds  = regexp.MustCompile(`^(\d{9,10})(\.\d+)?$`)
	unixMillis   = regexp.MustCompile(`^\d{13}$`)
	compactDate  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)\b`)
	compactClock = regexp.MustCompile(`^(\d{8})T?(\d\d)(\d\d)(\d\d)`)
	// remark matches weekdays in Chinese, and the name that JavaScript adds to an offset.
	remark   = regexp.MustCompile(`(星期|周|週)[一二三四五六日天]|\([^)]*\)$`)
	dateWord = regexp.MustCompile(`\d+|[^\d\s,./年月日号-]+`)
)

// Parse reads a date with an optional time and zone. It takes them apart
// instead of trying layouts, since people combine their spellings freely.
func Parse(s string, zone *time.Location, order Order) (time.Time, error) {
	s = strings.ToUpper(norm.NFKC.String(s))
	if m := unixSeconds.FindStringSubmatch(s); m != nil {
		return time.Unix(int64(number(m[1])), int64(nanoseconds(m[2]))).UTC(), nil
	}
	if unixMillis.MatchString(s) {
		return time.UnixMilli(int64(number(s))).UTC(), nil
	}
	s = compactClock.ReplaceAllString(s, "$1 $2:$3:$4")
	s = compactDate.ReplaceAllString(s, "$1-$2-$3")

	c, s, err := cutClock(remark.ReplaceAllString(s, " "))
	if err != nil {
		return time.Time{}, err
	}
	year, month, day, err := parseDay(s, order)
	if err != nil {
		return time.Time{}, err
	}
	if _, m, d := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Date(); m != month || d != day {
		return time.Time{}, errors.New("names a day that does not exist")
	}
	t, err := c.on(year, month, day, zone)
	if err == nil && !fits(t) {
		return time.Time{}, errors.New("lies outside the years 1 to 9999, in UTC")
	}
	return t, err
}

func parseDay(s string, order Order) (year int, month time.Month, day int, err error) {
	var digits []string
	for _, word := range dateWord.FindAllString(s, -1) {
		if word[0] >= '0' && word[0] <= '9' {
			digits = append(digits, word)
		} else if named := monthNamed(word); named != 0 && month == 0 {
			month = named
		} else if !isFiller(word) {
			return 0, 0, 0, errNoDate
		}
	}
	switch {
	case month != 0 && len(digits) == 2 && len(digits[0]) == 4:
		return number(digits[0]), month, number(digits[1]), nil
	case month != 0 && len(digits) == 2 && len(digits[1]) == 4:
		return number(digits[1]), month, number(digits[0]), nil
	case month == 0 && len(digits) == 3 && len(digits[0]) == 4:
		return number(digits[0]), time.Month(number(digits[1])), number(digits[2]), nil
	case month != 0 || len(digits) != 3 || len(digits[2]) != 4:
		return 0, 0, 0, errNoDate
	}

	first, second, year := number(digits[0]), number(digits[1]), number(digits[2])
	switch {
	case order == DayFirst, order == "" && (first > 12 || first == second):
		return year, time.Month(second), first, nil
	case order == MonthFirst, second > 12:
		return year, time.Month(first), second, nil
	}
	return 0, 0, 0, ErrAmbiguous
}

func abbreviates(word string, name fmt.Stringer) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToUpper(name.String()), word)
}

func monthNamed(word string) time.Month {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month) {
			return month
		}
	}
	return 0
}

func isFiller(word string) bool {
	switch word {
	case "T", "AT", "OF", "ST", "ND", "RD", "TH":
		return true
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day) {
			return true
		}
	}
	return false
}

// number reads digits that a pattern has matched. None at all count as zero,
// and so do too many, which no day or month accepts.
func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return n
}

// nanoseconds reads a fraction of a second, such as ".25".
func nanoseconds(fraction string) int {
	return number((strings.TrimLeft(fraction, ".,") + "000000000")[:9])
}
