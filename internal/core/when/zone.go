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
