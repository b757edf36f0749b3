package outbox

import (
	"context"
	"testing"
	"time"
)

// scheduled starts a process, without workers, that runs a job every hour.
func (s *site) scheduled(run func() error) node {
	n := s.node()
	n.Every(Notification, "sweep", time.Hour, func(context.Context) error { return run() })
	n.must(n.storeSchedules(s.t.Context()))
	return n
}

func TestARestartNeitherHastensNorSkipsASchedule(t *testing.T) {
	s, runs := newSite(t), 0
	for _, restart := range []struct {
		after time.Duration
		runs  int
	}{{0, 1}, {time.Hour - time.Millisecond, 1}, {time.Millisecond, 2}, {100 * time.Hour, 3}} {
		n := s.scheduled(func() error { runs++; return nil })
		if n.after(restart.after); runs != restart.runs {
			t.Fatalf("%d runs after another %v, want %d", runs, restart.after, restart.runs)
		}
		n.must(n.db.Close())
	}
}

func TestConcurrentNodesRunAScheduleOnOneOfThem(t *testing.T) {
	s := newSite(t)
	begun, proceed := make(chan struct{}), make(chan struct{})
	busy := s.scheduled(func() error { close(begun); <-proceed; return nil })
	runs := 0
	idle := s.scheduled(func() error { runs++; return nil })

	stop := busy.start()
	receive(t, begun)
	idle.after(time.Second)
	close(proceed)
	stop()
	if idle.after(time.Hour - time.Millisecond); runs != 0 {
		t.Fatalf("the second node ran it %d times within the hour", runs)
	}
	if idle.after(time.Millisecond); runs != 1 {
		t.Errorf("the second node ran it %d times once the first had stopped", runs)
	}
}

func TestAFailingScheduleIsRetriedSoonAndNeverParked(t *testing.T) {
	runs, outcome := 0, errDown
	n := newSite(t).scheduled(func() error { runs++; return outcome })
	n.after(0)
	n.after(2 * time.Second)
	for range 2 * maxAttempts {
		n.after(time.Hour)
	}
	if failures := n.failures(); runs != 2+2*maxAttempts || len(failures) != 1 || failures[0].Parked {
		t.Errorf("%d runs, and the failures are %+v", runs, failures)
	}
	outcome = nil
	if n.after(time.Hour); len(n.failures()) != 0 {
		t.Errorf("after a good run the failures are %+v", n.failures())
	}
}
