package outbox

import (
	"context"
	"testing"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

type pong struct{}

func (pong) Topic() string { return "pong" }

func (n node) emitIn(ctx context.Context, e event.Event) error {
	return n.db.Write(ctx, func(tx *db.Tx) error { return n.Emit(ctx, tx, e) })
}

// occupy has every worker of a class hang on a pong until the test ends. It starts the node.
func (n node) occupy(class Class) {
	begun, proceed := make(chan struct{}, workers), make(chan struct{})
	Subscribe(n.Outbox, class, "hang", func(context.Context, []pong) error {
		begun <- struct{}{}
		<-proceed
		return nil
	})
	n.start()
	n.t.Cleanup(func() { close(proceed) })
	for range workers {
		n.must(n.emitIn(n.t.Context(), pong{}))
		receive(n.t, begun)
	}
}

func TestConcurrentHangingClassDelaysNoOther(t *testing.T) {
	for _, hanging := range classes {
		t.Run(string(hanging), func(t *testing.T) {
			t.Parallel()
			n := newSite(t).node()
			ran := make(chan Class, len(classes))
			for _, class := range classes {
				// A class that hangs has subscribed to the same event, unless it would be the first to get it.
				if class != hanging || hanging != Deadline {
					Subscribe(n.Outbox, class, string(class), func(context.Context, []ping) error {
						ran <- class
						return nil
					})
				}
			}
			n.occupy(hanging)
			n.emit(1)
			seen := map[Class]bool{hanging: true}
			for range len(classes) - 1 {
				seen[receive(t, ran)] = true
			}
			if len(seen) != len(classes) {
				t.Errorf("ran %v", seen)
			}
		})
	}
}

func TestConcurrentEventsOfBulkWorkDoNotQueueAheadOfMembers(t *testing.T) {
	n := newSite(t).node()
	handled := make(chan int, 2)
	Subscribe(n.Outbox, Notification, "a", func(_ context.Context, pings []ping) error {
		for _, p := range pings {
			handled <- p.N
		}
		return nil
	})
	n.occupy(Bulk)
	n.must(n.emitIn(InBulk(t.Context()), ping{1}))
	n.emit(2)
	if first := receive(t, handled); first != 2 {
		t.Errorf("event %d came first", first)
	}
}

func TestWhatABulkJobEmitsRunsInBulk(t *testing.T) {
	n := newSite(t).node()
	var ranIn Class
	Subscribe(n.Outbox, Bulk, "a", func(ctx context.Context, _ []pong) error { return n.emitIn(ctx, ping{1}) })
	Subscribe(n.Outbox, Notification, "a", func(ctx context.Context, _ []ping) error {
		ranIn = classOf(ctx)
		return nil
	})
	n.must(n.emitIn(t.Context(), pong{}))
	n.after(0)
	if ranIn != Bulk {
		t.Errorf("it ran in %q", ranIn)
	}
}

func TestARowWithoutAClassReachesEachConsumerOnce(t *testing.T) {
	n := newSite(t).node()
	runs := map[Class]int{}
	for _, class := range classes {
		Subscribe(n.Outbox, class, string(class), func(context.Context, []ping) error {
			runs[class]++
			return nil
		})
	}
	dbtest.Exec(t, n.db, `INSERT INTO outbox (id, topic, payload, run_at) VALUES (1, 'ping', '{}', 0)`)
	n.after(0)
	for _, class := range classes {
		if runs[class] != 1 {
			t.Errorf("%s ran %d times", class, runs[class])
		}
	}
	n.wantBacklog(0, 0)
}

func TestAnUnknownTopicIsLeftForAWorkerThatKnowsIt(t *testing.T) {
	s := newSite(t)
	older, newer := s.node(), s.node()
	runs := 0
	Subscribe(newer.Outbox, Notification, "a", func(context.Context, []pong) error {
		runs++
		return nil
	})
	newer.must(newer.emitIn(t.Context(), pong{}))
	older.after(time.Hour)
	older.wantBacklog(1, 0)
	if failures := older.failures(); len(failures) != 1 || failures[0].Attempts != 0 {
		t.Errorf("the operator sees %+v", failures)
	}
	newer.after(0)
	if runs != 1 {
		t.Errorf("%d runs", runs)
	}
	older.wantBacklog(0, 0)
}

func TestAnUnknownConsumerIsLeftForAWorkerThatKnowsIt(t *testing.T) {
	s := newSite(t)
	older, newer := s.node(), s.node()
	old, again, added := older.consumer("old"), newer.consumer("old"), newer.consumer("added")
	newer.emit(1)
	older.after(0)
	older.after(time.Hour)
	old.want(t, 1)
	newer.after(0)
	added.want(t, 1)
	again.want(t)
	newer.wantBacklog(0, 0)
}

func TestConcurrentLongBulkJobKeepsItsLeaseAndIsPutBackAtAStop(t *testing.T) {
	s := newSite(t)
	n, other := s.node(), s.node()
	begun := make(chan struct{})
	Subscribe(n.Outbox, Bulk, "a", func(ctx context.Context, _ []ping) error {
		close(begun)
		<-ctx.Done()
		return ctx.Err()
	})
	runs := 0
	Subscribe(other.Outbox, Bulk, "a", func(context.Context, []ping) error {
		runs++
		return nil
	})
	n.renewPeriod = time.Millisecond
	stop := n.start()
	n.emit(1)
	receive(t, begun)
	// In steps, since a leap past the lease would let the node's second worker take the job before any renewal.
	for range 4 {
		renewed := int(n.advance(lease / 2).Add(lease * 3 / 4).UnixMilli())
		for deadline := time.Now().Add(time.Minute); dbtest.Count(t, n.db, "SELECT run_at FROM outbox") <= renewed; {
			if time.Now().After(deadline) {
				t.Fatal("the lease was not renewed")
			}
		}
	}
	stop()
	if failures := n.failures(); len(failures) > 0 {
		t.Errorf("stopping counts as a failure: %+v", failures)
	}
	other.after(0)
	if runs != 1 {
		t.Errorf("%d runs after the stop", runs)
	}
}

func TestAJobThatIsGivenUpIsShownForAWeekAndNeverRunsAgain(t *testing.T) {
	n := newSite(t).node()
	c := n.consumer("a")
	c.refuse = always(RetryAfter(time.Minute, errDown))
	n.emit(1)
	for range 2 * maxAttempts {
		n.after(time.Minute)
	}
	n.wantBacklog(1, 0)

	c.refuse = always(GiveUp(errDown))
	n.after(time.Minute)
	n.wantBacklog(0, 0)
	_, err := n.Unpark(t.Context())
	n.must(err)
	n.after(givenUpShown)
	if failures := n.failures(); len(failures) != 1 || !failures[0].GivenUp || c.calls != 2*maxAttempts+1 {
		t.Errorf("%d calls, and the failures are %+v", c.calls, failures)
	}
	n.after(time.Second)
	if failures := n.failures(); len(failures) > 0 {
		t.Errorf("after a week: %+v", failures)
	}
}
