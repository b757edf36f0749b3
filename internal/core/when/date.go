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
	errNoSuchDay = errors.New("names a day that does not exist")
	errNoTime    = errors.New("names a time that does not exist")
	ErrAmbiguous = errors.New("may have the day or the month first")
)

// The layouts that a day and a time of day can have once the rewrites below are done.
var (
	dayLayouts   = []string{"2006 1 2", "20060102", "2006 Jan 2", "Jan 2 2006", "2 Jan 2006"}
	clockLayouts = []string{"15:4:5", "15:4", "15:4:5PM", "15:4PM"}
)

// rewrites reduce the spellings of a date in upper case, in this order.
var rewrites = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`^(\d{8})T?(\d\d)(\d\d)(\d\d)`), "$1 $2:$3:$4"},
	{regexp.MustCompile(`(\d)(T|ST|ND|RD|TH)(\b|\d)`), "$1 $3"},
	{regexp.MustCompile(`(\s\d\d?:\d\d)\.\d+`), "$1"}, // Jekyll allows a fraction without seconds
	{regexp.MustCompile(`\b(AT|OF|T|(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*)\b|(星期|周|週)[一二三四五六日天]`), " "},
	{regexp.MustCompile(`\([^)]*\)$`), ""}, // the zone's name that JavaScript adds to an offset
	{regexp.MustCompile(`(JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)` +
		`(?:R?UARY|CH|IL|E|Y|UST|OBER|T?EMBER|T)?`), " $1 "},
}

var (
	unixSeconds = regexp.MustCompile(`^\d{9,10}(\.\d+)?$`)
	unixMillis  = regexp.MustCompile(`^\d{13}$`)
	// clockPattern finds the time of day, which may stand anywhere. It captures the half of the day in Chinese, the
	// time, the half in English, the offset's sign, hours and minutes, and the zone.
	clockPattern = regexp.MustCompile(`(上午|下午)?\s*(\d+[:时時点]\d\d?(?:[:分]\d\d?(?:[.,]\d+)?)?)[分秒]?` +
		`\s*(?:([AP])\.?M\b\.?)?\s*(?:(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?)?\s*(Z\b|UTC?\b|[A-Z]{1,3}[SDEMK]T\b)?`)
	clockSeparator = regexp.MustCompile(`[时時点分]`)
	daySeparator   = regexp.MustCompile(`[\s,./年月日号-]+`)
	halves         = map[string]string{"A": "AM", "上午": "AM", "P": "PM", "下午": "PM"}
)

// zoneHours holds common abbreviations that have one meaning. CST has three.
var zoneHours = map[string]int{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "HKT": 8, "JST": 9, "KST": 9,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// Parse reads a date with an optional time and zone. A date that names no zone is in the given one.
func Parse(s string, zone *time.Location, order Order) (time.Time, error) {
	s = strings.ToUpper(norm.NFKC.String(s))
	if unixSeconds.MatchString(s) || unixMillis.MatchString(s) {
		return parseUnix(s)
	}
	for _, rewrite := range rewrites {
		s = rewrite.from.ReplaceAllString(s, rewrite.to)
	}
	clock := clockPattern.FindStringSubmatch(s)
	if clock == nil {
		clock = clockPattern.FindStringSubmatch("0:00")
	} else {
		s = strings.Replace(s, clock[0], " ", 1)
	}
	day, err := parseDay(strings.TrimSpace(daySeparator.ReplaceAllString(s, " ")), order)
	if err != nil {
		return time.Time{}, err
	}
	t, err := withClock(day, clock, zone)
	if err == nil && !fits(t) {
		return time.Time{}, errors.New("lies outside the years 1 to 9999, in UTC")
	}
	return t, err
}

func parseUnix(s string) (time.Time, error) {
	if unixMillis.MatchString(s) {
		s = s[:10] + "." + s[10:]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	seconds, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return time.Time{}, errNoDate
	}
	rest, err := time.ParseDuration("0." + fraction + "s")
	return time.Unix(seconds, int64(rest)).UTC(), err
}

// parseAny tries every layout, and fails unless those that fit agree.
func parseAny(s string, layouts []string) (found time.Time, err error) {
	err = errNoDate
	for _, layout := range layouts {
		t, failure := time.Parse(layout, s)
		switch {
		case failure == nil && err == nil && !t.Equal(found):
			return time.Time{}, ErrAmbiguous
		case failure == nil:
			found, err = t, nil
		case err != nil && strings.HasSuffix(failure.Error(), "out of range") && strings.Count(s, " ") == 2:
			err = errNoSuchDay
		}
	}
	return found, err
}

func parseDay(s string, order Order) (time.Time, error) {
	var layouts []string
	if order != MonthFirst {
		layouts = append(layouts, "2 1 2006")
	}
	if order != DayFirst {
		layouts = append(layouts, "1 2 2006")
	}
	return parseAny(s, append(layouts, dayLayouts...))
}

// withClock puts a match of clockPattern on a day.
func withClock(day time.Time, match []string, zone *time.Location) (time.Time, error) {
	half, sign, abbreviation := halves[match[1]+match[3]], match[4], match[7]
	clock, err := parseAny(clockSeparator.ReplaceAllString(match[2], ":")+half, clockLayouts)
	if err != nil {
		return time.Time{}, errNoTime
	}
	in := func(zone *time.Location) time.Time {
		hour, minute, second := clock.Clock()
		return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, clock.Nanosecond(), zone)
	}
	if sign != "" {
		offset, err := time.Parse("-0700", fmt.Sprintf("%s%02s%02s", sign, match[5], match[6]))
		_, seconds := offset.Zone()
		if err != nil || max(seconds, -seconds) >= 15*60*60 {
			return time.Time{}, errNoTime
		}
		return in(time.FixedZone("", seconds)), nil
	}
	if own, _ := in(zone).Zone(); abbreviation == "" || abbreviation == own {
		return in(zone), nil
	}
	if hours, known := zoneHours[abbreviation]; known {
		return in(time.FixedZone(abbreviation, hours*60*60)), nil
	}
	return time.Time{}, fmt.Errorf("names the zone %s, which is unknown or ambiguous; write an offset such as +08:00",
		abbreviation)
}
