package app

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	// repeats of one warning or error are logged in each quietPeriod.
	repeats     = 10
	quietPeriod = time.Minute
	maxCauses   = 1000
)

// quiet keeps one cause, such as a full disk, from flooding the log. The first line
// of the next period says how many were skipped.
type quiet struct {
	slog.Handler

	causes *causes
}

type causes struct {
	mu   sync.Mutex
	seen map[cause]tally
}

type cause struct{ message, reason string }

type tally struct {
	since time.Time
	lines int
}

func quieted(log *slog.Logger) *slog.Logger {
	return slog.New(quiet{log.Handler(), &causes{seen: map[cause]tally{}}})
}

func (q quiet) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn {
		admitted, skipped := q.causes.count(causeOf(r), r.Time)
		if !admitted {
			return nil
		}
		if skipped > 0 {
			r = r.Clone()
			r.AddAttrs(slog.Int("skipped", skipped))
		}
	}
	return q.Handler.Handle(ctx, r)
}

func (q quiet) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quiet{q.Handler.WithAttrs(attrs), q.causes}
}

func (q quiet) WithGroup(name string) slog.Handler { return quiet{q.Handler.WithGroup(name), q.causes} }

// causeOf takes the end of an error, since what precedes that names files and rows.
func causeOf(r slog.Record) cause {
	c := cause{message: r.Message}
	for attr := range r.Attrs {
		if attr.Key == "error" {
			c.reason = attr.Value.String()
			c.reason = c.reason[strings.LastIndex(c.reason, ": ")+1:]
		}
	}
	return c
}

func (cs *causes) count(c cause, now time.Time) (admitted bool, skipped int) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	t, known := cs.seen[c]
	if !known && len(cs.seen) >= maxCauses {
		clear(cs.seen)
	}
	if now.Sub(t.since) >= quietPeriod {
		t, skipped = tally{since: now}, t.lines-repeats
	}
	t.lines++
	cs.seen[c] = t
	return t.lines <= repeats, skipped
}
