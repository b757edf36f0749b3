package mail

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

var rateUnits = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}

// ParseRate reads a rate such as 10/s or 500/h, and returns the time from one mail to the next. That is 0 for "off"
// and for no rate.
func ParseRate(rate string) (interval time.Duration, err error) {
	if rate == "" || rate == "off" {
		return 0, nil
	}
	number, unit, _ := strings.Cut(strings.ReplaceAll(rate, " ", ""), "/")
	count, err := strconv.ParseUint(number, 10, 24)
	if err != nil || count == 0 || rateUnits[unit] == 0 {
		return 0, errors.New("it must be a number of mails per s, m, h or d, such as 10/s or 500/h, or off")
	}
	return rateUnits[unit] / time.Duration(count), nil
}
