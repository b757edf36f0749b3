package when

import (
	"time"

	"plaza/internal/core/fault"
)

var errZone = fault.New(fault.Invalid, "unknown_time_zone", "Give the time zone by its name, such as Asia/Shanghai.").
	On("time_zone")

// Zone returns the time zone that a member has named, or UTC for none.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // which is the server's
		return nil, errZone
	}
	return zone, nil
}

var errYear = fault.New(fault.Invalid, "invalid_year", "The date must lie in the years 1 to 9999, in UTC.")

// Check refuses a time that could be stored but never sent again, since RFC 3339 has
// four digits for the year. An offset can carry a valid time past that once it is in UTC.
func Check(field string, t time.Time) error {
	if !fits(t) {
		return errYear.On(field)
	}
	return nil
}

func fits(t time.Time) bool { return t.UTC().Year() >= 1 && t.UTC().Year() <= 9999 }
