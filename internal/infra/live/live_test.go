package live_test

import (
	"errors"
	"slices"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/infra/live"
)

// reader stalls in each delivery until the test takes its hints.
type reader struct {
	live.Connection

	entered chan struct{}
	hints   chan []live.Hint
	ended   chan live.CloseReason
}

func join(t *testing.T, hub *live.Hub) *reader {
	t.Helper()
	r := &reader{entered: make(chan struct{}), hints: make(chan []live.Hint), ended: make(chan live.CloseReason, 1)}
	r.Connection = live.Connection{
		Member: 1, End: func(why live.CloseReason) { r.ended <- why },
		Deliver: func(hints []live.Hint) {
			r.entered <- struct{}{}
			r.hints <- hints
		},
	}
	if err := hub.Join(&r.Connection); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *reader) next() []live.Hint {
	<-r.entered
	return <-r.hints
}

func message(n int) live.Hint { return live.Hint{Topic: live.Message, ID: id.ID(n)} }

func TestSlowReaderIsDroppedWithoutDelayingOthers(t *testing.T) {
	hub := &live.Hub{}
	slow, quick := join(t, hub), join(t, hub)
	for n := range live.MaxWaiting + 2 {
		if hub.Len() != 2 {
			t.Fatalf("dropped after only %d hints", n)
		}
		hub.Send(1, message(n))
		if n == 0 {
			<-slow.entered
		}
		if got := quick.next(); !slices.Equal(got, []live.Hint{message(n)}) {
			t.Fatalf("hint %d came as %v", n, got)
		}
	}
	if why := <-slow.ended; why != live.TooSlow || hub.Len() != 1 {
		t.Errorf("ended for %v, leaving %d", why, hub.Len())
	}
	<-slow.hints
	hub.Close()
}

func TestWaitingHintsKeepTheirOrderAndComeOnce(t *testing.T) {
	hub := &live.Hub{}
	r := join(t, hub)
	hub.Send(1, message(1))
	<-r.entered
	for _, n := range []int{3, 2, 3} {
		hub.Send(1, message(n))
	}
	hub.Send(2, message(4))
	<-r.hints
	if got := r.next(); !slices.Equal(got, []live.Hint{message(3), message(2)}) {
		t.Errorf("got %v", got)
	}
}

func TestClosedHubEndsEveryConnectionAndTakesNoMore(t *testing.T) {
	hub := &live.Hub{}
	readers := []*reader{join(t, hub), join(t, hub), join(t, hub)}
	hub.Close()
	for _, r := range readers {
		if why := <-r.ended; why != live.ShuttingDown {
			t.Errorf("ended for %v", why)
		}
		hub.Leave(&r.Connection)
	}
	if err := hub.Join(&live.Connection{Member: 1}); !errors.Is(err, fault.ErrBusy) || hub.Len() != 0 {
		t.Errorf("joining: %v, with %d connections", err, hub.Len())
	}
}
