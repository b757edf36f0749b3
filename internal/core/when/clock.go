package when

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

var clockPattern = regexp.MustCompile(`(?P<half>上午|下午)?\s*` +
	`(?P<hour>\d+)[:时時点](?P<minute>\d\d?)(?:[:分](?P<second>\d\d?)(?P<fraction>[.,]\d+)?)?[分秒]?` +
	`\s*(?:(?P<meridiem>[AP])\.?M\b\.?)?` +
	`\s*(?:(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?` +
	`\s*(?P<zone>Z\b|UTC?\b|[A-Z]{1,3}[SDEMK]T\b)?`)

// clock is the time of day in a date. Its zero value is midnight in no zone.
type clock struct {
	hour, minute, second, nanosecond int

	offset *time.Location
	zone   string // an abbreviation
}

// cutClock takes the time of day out of a date in upper case.
func cutClock(s string) (c clock, rest string, err error) {
	at := clockPattern.FindStringIndex(s)
	if at == nil {
		return clock{}, s, nil
	}
	m := clockPattern.FindStringSubmatch(s)
	part := func(name string) string { return m[clockPattern.SubexpIndex(name)] }

	c = clock{
		hour: number(part("hour")), minute: number(part("minute")), second: number(part("second")),
		nanosecond: nanoseconds(part("fraction")), zone: part("zone"),
	}
	switch half := part("half") + part("meridiem"); {
	case (half == "P" || half == "下午") && c.hour < 12:
		c.hour += 12
	case (half == "A" || half == "上午") && c.hour == 12:
		c.hour = 0
	}
	hours, minutes := number(part("hours")), number(part("minutes"))
	if len(part("hour")) > 2 || c.hour > 23 || c.minute > 59 || c.second > 59 || hours > 14 || minutes > 59 {
		return clock{}, "", errors.New("names a time that does not exist")
	}
	if sign := part("sign"); sign != "" {
		c.offset = time.FixedZone("", number(sign+"1")*(hours*60+minutes)*60)
	}
	return c, s[:at[0]] + " " + s[at[1]:], nil
}

// zoneHours holds common abbreviations that have one meaning. CST has three.
var zoneHours = map[string]int{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "HKT": 8, "JST": 9, "KST": 9,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// on returns this time on a day.
func (c clock) on(year int, month time.Month, day int, fallback *time.Location) (time.Time, error) {
	in := func(zone *time.Location) time.Time {
		return time.Date(year, month, day, c.hour, c.minute, c.second, c.nanosecond, zone)
	}
	if c.offset != nil {
		return in(c.offset), nil
	}
	if own, _ := in(fallback).Zone(); c.zone == "" || c.zone == own {
		return in(fallback), nil
	}
	if hours, known := zoneHours[c.zone]; known {
		return in(time.FixedZone(c.zone, hours*60*60)), nil
	}
	return time.Time{}, fmt.Errorf("names the zone %s, which is unknown or ambiguous; write an offset such as +08:00", c.zone)
}
