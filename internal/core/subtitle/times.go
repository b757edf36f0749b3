package subtitle

import (
	"cmp"
	"fmt"
	"regexp"
	"time"
)

// clock is a time with or without hours and a fraction. Two digits after a third colon would be frames, at a rate
// that the file does not give.
const clock = `(?:(\d{1,3}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d{1,9})|:(\d{3}))?`

var (
	// times may be followed by a position, which is dropped: the site's players place the text themselves.
	times = regexp.MustCompile(`^` + clock + `\pZ*\s*(?:[-–—]+ ?>|→)\pZ*\s*` + clock + `(?:\s+\w+:\S+)*$`)
	// meantAsTimes also finds mistyped ones, which must not pass as the text of the cue before.
	meantAsTimes = regexp.MustCompile(
		`^-?\w+[:：]\S*\d\S*\pZ*\s*(?:[-–—]+ ?>|→)\pZ*\s*(?:-?\w+[:：.]|$)|-->\s*\d+:\d|^\d+:\d+:\d+[.,]\d+\W+\d+:\d`)
)

func readTimes(l line) (cue, error) {
	parts := times.FindStringSubmatch(l.text)
	if parts == nil {
		return cue{}, errTimes.With("line", l.number)
	}
	var ends [2]time.Duration
	for i, p := range [][]string{parts[1:6], parts[6:11]} {
		d, err := time.ParseDuration(fmt.Sprintf("0%sh%sm%s.%ss", p[0], p[1], p[2], cmp.Or(p[3], p[4], "0")))
		if err != nil {
			return cue{}, errTimes.With("line", l.number)
		}
		ends[i] = d
	}
	if ends[1] < ends[0] {
		return cue{}, errBackwards.With("line", l.number)
	}
	return cue{start: ends[0], end: ends[1]}, nil
}

func timestamp(d time.Duration) string {
	ms := d.Milliseconds()
	return fmt.Sprintf("%02d:%02d:%02d.%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000)
}
