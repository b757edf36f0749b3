package bench

import (
	"context"
	"strings"
	"testing"
	"time"
)

// connected returns a site that has no server of its own.
func connected(t *testing.T, s *site) *site {
	s.dir, s.client = t.TempDir(), newClient(time.Second)
	s.ctx, s.cancel = context.WithCancelCause(t.Context())
	t.Cleanup(func() {
		for _, cleanup := range s.cleanups {
			cleanup()
		}
	})
	return s
}

func TestNumbersAreReadFromTheirOwnLine(t *testing.T) {
	const text = "# HELP pending Events.\npending_age 7\npending 1.2e+06\n" +
		"count{route=\"GET /\"} 3\nRssAnon:\t  2048 kB\n"
	for name, want := range map[string]float64{
		"pending": 1_200_000, `count{route="GET /"}`: 3, "RssAnon:": 2048, "VmSwap:": 0, "pend": 0,
	} {
		if got, found := numberAfter([]byte(text), name); got != want || found != (want != 0) {
			t.Errorf("%s: got %v, %v", name, got, found)
		}
	}
}

func TestAFailureInOneGoroutineEndsTheOthersAndTheRun(t *testing.T) {
	s := connected(t, &site{})
	err := catch(func() {
		s.during(func() { s.sleep(time.Hour) }, loop{do: func(int) { fatalf("a wrong reply") }})
		t.Error("the run went on")
	})
	if err == nil || !strings.Contains(err.Error(), "a wrong reply") {
		t.Errorf("got %v", err)
	}
}
