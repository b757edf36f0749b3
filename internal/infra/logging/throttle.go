// Package logging keeps the log readable while something keeps failing.
package logging

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	// One warning or error is logged at most maxLines times in each period.
	maxLines  = 10
	period    = time.Minute
	maxCauses = 1000
)

type throttle struct {
	slog.Handler

	causes *causes
}

type causes struct {
	mu   sync.Mutex
	seen map[cause]counter
}

type cause struct{ message, reason string }

type counter struct {
	since time.Time
	lines int
}

// Throttle keeps one cause, such as a full disk, from flooding the log. The first line
// of the next period says how many were skipped.
func Throttle(log *slog.Logger) *slog.Logger {
	return slog.New(throttle{log.Handler(), &causes{seen: map[cause]counter{}}})
}

func (q throttle) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn {
		allowed, skipped := q.causes.count(causeOf(r), r.Time)
		if !allowed {
			return nil
		}
		if skipped > 0 {
			r = r.Clone()
			r.AddAttrs(slog.Int("skipped", skipped))
		}
	}
	return q.Handler.Handle(ctx, r)
}

func (q throttle) WithAttrs(attrs []slog.Attr) slog.Handler {
	return throttle{q.Handler.WithAttrs(attrs), q.causes}
}

func (q throttle) WithGroup(name string) slog.Handler {
	return throttle{q.Handler.WithGroup(name), q.causes}
}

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

func (cs *causes) count(c cause, now time.Time) (allowed bool, skipped int) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	t, known := cs.seen[c]
	if !known && len(cs.seen) >= maxCauses {
		clear(cs.seen)
	}
	if now.Sub(t.since) >= period {
		t, skipped = counter{since: now}, t.lines-maxLines
	}
	t.lines++
	cs.seen[c] = t
	return t.lines <= maxLines, skipped
}
