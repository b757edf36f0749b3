package when

import (
	"strings"
	"testing"
	"time"
)

var shanghai = time.FixedZone("CST", 8*60*60)

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestDateSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-02T00:00:00+08:00": {
			"2024-01-02", "2024/1/2", "2024.01.02", "20240102", "Jan 2, 2024", "2 January 2024", "02-Jan-2024",
			"Tuesday, January 2nd, 2024", "2024年1月2日", "２０２４年０１月０２日 星期二", "2024-01-02 12:00 AM",
		},
		"2024-01-02T15:04:00+08:00": {
			"2024-1-2 15:04", "Jan 2, 2024 at 3:04 p.m.", "2024年1月2日 下午3:04", "2024年1月2日15时04分",
		},
		"2024-01-02T15:04:05+08:00": {
			"2024-01-02T15:04:05", "2024-01-02t07:04:05z", "2024-01-02 15:04:05 +0800", "2024-01-02 12:34:05+05:30",
			"2024-01-02 15:04:05+08", "2024-01-02 15:04:05 +0800 CST", "2024-01-02 15:04:05 CST",
			"2024-01-02 07:04:05 UTC",
			"Tue, 02 Jan 2024 07:04:05 GMT", "Mon, 01 Jan 2024 23:04:05 PST", "Tue Jan  2 02:04:05 -0500 2024",
			"Tue Jan 02 2024 15:04:05 GMT+0800 (China Standard Time)", "20240102T070405Z", "20240102150405",
			"1704179045",
		},
		"2024-01-02T15:04:05.25+08:00": {"2024-01-02T07:04:05.250Z", "1704179045.25", "1704179045250"},
		"2024-02-13T00:00:00+08:00":    {"13/02/2024", "2/13/2024", "13.2.2024"},
		"2024-02-02T00:00:00+08:00":    {"02/02/2024"},
		"2024-09-03T09:05:00+08:00":    {"Sept. 3rd, 2024 9:05", "03SEP2024 09:05 GMT+8", "3 of September 2024 01:05Z"},
	} {
		for _, s := range spellings {
			date, err := Parse(s, shanghai, "")
			if got := date.In(shanghai).Format(time.RFC3339Nano); err != nil || got != want {
				t.Errorf("%q: got %s, %v; want %s", s, got, err, want)
			}
		}
	}
}

func TestDateOrderSettlesAnAmbiguousDate(t *testing.T) {
	for order, want := range map[Order]string{DayFirst: "2024-02-01", MonthFirst: "2024-01-02"} {
		date, err := Parse("01/02/2024", time.UTC, order)
		if got := date.Format(time.DateOnly); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", order, got, err, want)
		}
	}
	_, err := Parse("13/02/2024", time.UTC, MonthFirst)
	wantError(t, err, "does not exist")
}

func TestDatesAreNeverGuessed(t *testing.T) {
	for s, words := range map[string]string{
		"01/02/2024":             "day or the month first",
		"1/2/24":                 "not a date",
		"2024":                   "not a date",
		"45293":                  "not a date",
		"May 2024":               "not a date",
		"2024-01-02 or so":       "not a date",
		"2023-02-29":             "day that does not exist",
		"2024-01-02 25:00":       "time that does not exist",
		"2024-01-02 10:00 +2500": "time that does not exist",
		"9999-12-31 23:59 -0800": "outside the years",
		"2024-01-02 10:00 CST":   "zone CST",
	} {
		_, err := Parse(s, time.UTC, "")
		wantError(t, err, words)
	}
}

func TestAFractionAfterTheMinutesIsPassedOver(t *testing.T) {
	got, err := Parse("2025-04-01 20:00.000000000 +08:00", time.UTC, "")
	if err != nil || !got.Equal(time.Date(2025, 4, 1, 12, 0, 0, 0, time.UTC)) {
		t.Errorf("got %v, %v", got, err)
	}
}
