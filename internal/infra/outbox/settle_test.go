package outbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/db/dbtest"
)

const longestBackoff = maxBackoff * 5 / 4

func always(err error) func(ping) error { return func(ping) error { return err } }

func TestAFailingJobWaitsTwiceAsLongEachTimeAndIsThenParked(t *testing.T) {
	n := newSite(t).node()
	c := n.consumer("a")
	c.refuse = always(errDown)
	n.emit(1)
	n.after(0)
	for calls, wait := 1, time.Second; calls < maxAttempts; calls, wait = calls+1, min(2*wait, maxBackoff) {
		n.wantBacklog(1, 0)
		if n.after(wait - time.Millisecond); c.calls != calls {
			t.Fatalf("attempt %d came before %v", c.calls, wait)
		}
		if n.after(wait/4 + time.Millisecond); c.calls != calls+1 {
			t.Fatalf("attempt %d did not come after %v", calls+1, wait)
		}
	}
	c.refuse = nil
	n.after(100 * time.Hour)
	c.want(t)
	n.wantBacklog(0, 1)
	got := n.failures()[0]
	if want := (Failure{got.ID, "ping", "a", `{"N":1}`, maxAttempts, true, false, "down"}); got != want {
		t.Errorf("got %+v", got)
	}

	if unparked, err := n.Unpark(t.Context()); unparked != 1 || err != nil {
		t.Fatalf("unparked %d, %v", unparked, err)
	}
	n.after(0)
	c.want(t, 1)
	n.wantBacklog(0, 0)
}

func TestAFailingConsumerDoesNotRunTheOthersAgain(t *testing.T) {
	n := newSite(t).node()
	before, failing, behind := n.consumer("before"), n.consumer("failing"), n.consumer("behind")
	failing.refuse = always(errDown)
	n.emit(1)
	n.after(0)
	behind.want(t, 1)
	n.after(longestBackoff)
	failing.refuse = nil
	n.after(longestBackoff)
	for _, c := range []*consumer{before, failing, behind} {
		c.want(t, 1)
	}
	n.wantBacklog(0, 0)
}

func TestAPoisonEventHoldsUpNoOtherInItsBatch(t *testing.T) {
	n := newSite(t).node()
	c := n.consumer("a")
	c.refuse = func(p ping) error {
		switch p.N {
		case 20:
			return errors.New("unstorable \x00\xff " + strings.Repeat("long ", 10_000))
		case 21:
			panic("bug")
		}
		return nil
	}
	n.emit(upTo(23)...)
	dbtest.Exec(t, n.db, `UPDATE outbox SET payload = 'torn' WHERE payload = '{"N":22}'`)
	n.after(0)
	c.want(t, upTo(20)...)

	var causes []string
	for _, f := range n.failures() {
		causes = append(causes, strings.Fields(f.LastError)[0])
		if len(f.LastError) > 4000 {
			t.Errorf("an error of %d bytes was stored", len(f.LastError))
		}
	}
	if slices.Sort(causes); !slices.Equal(causes, []string{"panic:", "read", "unstorable"}) {
		t.Errorf("the failures are %q", causes)
	}
}

func TestJobsThatFailedTogetherDoNotAllComeBackTogether(t *testing.T) {
	n := newSite(t).node()
	n.consumer("a").refuse = always(errDown)
	n.emit(upTo(50)...)
	n.after(0)
	if times := dbtest.Count(t, n.db, "SELECT count(DISTINCT run_at) FROM outbox"); times < 10 {
		t.Errorf("50 jobs come back at %d times", times)
	}
}

// crash claims what is due and never settles it.
func (n node) crash() {
	n.t.Helper()
	if jobs, err := n.claim(n.t.Context(), Notification); len(jobs) == 0 || err != nil {
		n.t.Fatalf("claimed %d jobs, %v", len(jobs), err)
	}
}

func TestAnAbandonedJobIsTakenOverWhenItsLeaseEnds(t *testing.T) {
	s := newSite(t)
	dead, n := s.node(), s.node()
	c := n.consumer("a")
	dead.consumer("a")
	dead.emit(1)
	dead.crash()
	n.after(lease - time.Millisecond)
	c.want(t)
	n.wantBacklog(1, 0)
	n.after(time.Millisecond)
	c.want(t, 1)
}

func TestAJobThatKeepsKillingItsProcessIsParkedForEveryConsumer(t *testing.T) {
	n := newSite(t).node()
	a, b := n.consumer("a"), n.consumer("b")
	n.emit(1)
	for range maxAttempts {
		n.crash()
		n.advance(lease)
	}
	n.after(0)
	a.want(t)
	n.wantBacklog(0, 1)

	_, err := n.Unpark(t.Context())
	n.must(err)
	n.after(0)
	a.want(t, 1)
	b.want(t, 1)
}

func TestAHandlersTimeEndsWellBeforeItsLease(t *testing.T) {
	n := newSite(t).node()
	var left time.Duration
	Subscribe(n.Outbox, Notification, "a", func(ctx context.Context, _ []ping) error {
		deadline, _ := ctx.Deadline()
		left = time.Until(deadline)
		return nil
	})
	n.emit(1)
	if n.after(0); left <= 0 || left > lease-time.Second {
		t.Errorf("the handler had %v", left)
	}
}
