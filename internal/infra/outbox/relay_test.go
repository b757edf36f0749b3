//go:build unix

package outbox

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"plaza/internal/infra/broker"
	"plaza/internal/infra/broker/brokertest"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// onOwnServer returns a site whose NATS the test may break.
func onOwnServer(t *testing.T) (*site, *brokertest.Server) {
	t.Parallel()
	server := brokertest.Start(t)
	s := newSite(t)
	s.nats = server.URL
	return s, server
}

func (n node) until(what string, holds func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatalf("waited in vain until %s", what)
		}
	}
}

// publish relays what is due, and does not go on to receive it.
func (n node) publish() []broker.Message {
	n.t.Helper()
	n.until("NATS is up", n.broker.Up)
	messages, _, err := n.markRelayed(n.t.Context(), Notification)
	n.must(err)
	n.must(n.broker.Publish(n.t.Context(), messages))
	return messages
}

// stepUntil works like a worker. Unlike Drain, it never reaches past the stream for a relayed row.
func (n node) stepUntil(what string, holds func() bool) {
	n.t.Helper()
	n.until(what, func() bool {
		_, err := n.step(n.t.Context(), Notification)
		n.must(err)
		return holds()
	})
}

func (n node) idle() bool {
	pending, _, err := n.Backlog(n.t.Context())
	n.must(err)
	return pending == 0
}

// carry proves that one more event goes through the stream.
func (n node) carry(number int) {
	n.t.Helper()
	n.stepUntil("NATS is up", n.broker.Up)
	before := n.broker.Stats()
	n.emit(number)
	n.stepUntil("the event is done", n.idle)
	if after := n.broker.Stats(); after.Published != before.Published+1 || after.Received <= before.Received {
		n.t.Errorf("the event went around the stream: %+v, then %+v", before, after)
	}
}

func TestWhatOneNodeRelaysAnotherHandles(t *testing.T) {
	s, _ := onOwnServer(t)
	relay, n := s.node(), s.node()
	c := n.consumer("a")
	relay.emit(1, 2, 3)
	relay.publish()
	n.wantBacklog(3, 0)
	n.stepUntil("all is done", n.idle)
	c.want(t, 1, 2, 3)
}

type private struct{}

func (private) Topic() string { return "private" }

func TestSchedulesRetriesAndUnlistedTopicsStayOutOfTheStream(t *testing.T) {
	s, _ := onOwnServer(t)
	runs := 0
	n := s.scheduled(func() error { runs++; return nil })
	Subscribe(n.Outbox, Notification, "a", func(context.Context, []private) error { runs++; return nil })
	c := n.consumer("a")
	c.refuse = always(errDown)
	n.emit(1)
	n.must(n.db.Write(t.Context(), func(tx *db.Tx) error { return n.Emit(t.Context(), tx, private{}) }))
	if n.after(0); runs != 2 {
		t.Errorf("%d runs", runs)
	}
	for range maxAttempts {
		n.after(longestBackoff)
	}
	n.wantBacklog(0, 1)
	c.refuse = nil
	_, err := n.Unpark(t.Context())
	n.must(err)
	n.after(0)
	c.want(t, 1)
	if stats := n.broker.Stats(); stats.Published != 1 {
		t.Errorf("%+v", stats)
	}
}

func TestEventsAreHandledWhileNATSIsOutAndCarriedOnceItIsBack(t *testing.T) {
	for name, outage := range map[string][2]func(*brokertest.Server){
		"down":    {(*brokertest.Server).Kill, (*brokertest.Server).Restart},
		"hanging": {(*brokertest.Server).Hang, (*brokertest.Server).Resume},
	} {
		t.Run(name+" from the start", func(t *testing.T) {
			s, server := onOwnServer(t)
			outage[0](server)
			n := s.node()
			c := n.consumer("a")
			n.emit(1)
			n.stepUntil("all is done", n.idle)
			outage[1](server)
			n.carry(2)
			c.want(t, 1, 2)
		})
		t.Run(name+" under way", func(t *testing.T) {
			s, server := onOwnServer(t)
			n := s.node()
			c := n.consumer("a")
			n.emit(1)
			n.publish()
			outage[0](server)
			n.emit(2)
			n.stepUntil("the new event is done", func() bool { return len(c.handled) > 0 })
			c.want(t, 2)
			n.advance(overdue)
			n.stepUntil("the stranded event is done", n.idle)
			if n.broker.Up() {
				t.Error("NATS counts as up")
			}
			outage[1](server)
			n.carry(3)
			n.after(time.Hour)
			c.want(t, 1, 2, 3)
		})
	}
}

func TestWhatAWipeTookIsRelayedAgainAtNoCostInAttempts(t *testing.T) {
	for name, wipe := range map[string]func(node, *brokertest.Server){
		"server": func(_ node, s *brokertest.Server) { s.Wipe() },
		"stream": func(n node, s *brokertest.Server) { n.must(s.Client().DeleteStream(t.Context(), "plaza")) },
		"consumer": func(n node, s *brokertest.Server) {
			n.must(s.Client().DeleteConsumer(t.Context(), "plaza", broker.Consumer))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, server := onOwnServer(t)
			n := s.node()
			c := n.consumer("a")
			c.refuse = func(p ping) error { return map[int]error{3: errDown}[p.N] }
			n.emit(1, 2, 3)
			n.publish()
			wipe(n, server)
			n.stepUntil("the loss is noticed", func() bool { return !n.broker.Up() })
			n.until("NATS is up", n.broker.Up)
			n.wantBacklog(3, 0)

			n.advance(overdue)
			n.stepUntil("all has come", func() bool { return len(c.handled) == 2 && len(n.failures()) == 1 })
			c.want(t, 1, 2)
			stats, attempts := n.broker.Stats(), n.failures()[0].Attempts
			if stats.Published != 6 || stats.Received != 3 || attempts != 1 {
				t.Errorf("%+v, and %d attempts", stats, attempts)
			}
		})
	}
}

func TestAStreamThatNeverDeliversIsPassedBy(t *testing.T) {
	s, _ := onOwnServer(t)
	n := s.node()
	c := n.consumer("a")
	n.emit(1)
	for range maxRelays { // each time, a worker receives it and dies
		n.publish()
		n.until("the message comes", func() bool {
			ids, err := n.broker.Receive(t.Context(), 1, 1)
			n.must(err)
			return len(ids) == 1
		})
		n.advance(overdue)
	}
	n.stepUntil("all is done", n.idle)
	if c.want(t, 1); n.broker.Stats().Published != maxRelays {
		t.Errorf("%+v", n.broker.Stats())
	}
}

func TestDrainDoesNotWaitForALostMessage(t *testing.T) {
	s, _ := onOwnServer(t)
	n := s.node()
	c := n.consumer("a")
	n.emit(1)
	_, _, err := n.markRelayed(t.Context(), Notification)
	n.must(err)
	n.after(0)
	c.want(t, 1)
}

func TestADuplicateOfATakenOrSettledEventIsDropped(t *testing.T) {
	s, _ := onOwnServer(t)
	dead, n := s.node(), s.node()
	dead.consumer("a")
	c := n.consumer("a")
	n.emit(1)
	messages := n.publish()
	dead.until("the job is taken", func() bool {
		jobs, _, err := dead.exchange(t.Context(), Notification)
		dead.must(err)
		return len(jobs) == 1
	})
	repeat := func(times int64) {
		n.must(n.broker.Publish(t.Context(), messages))
		n.stepUntil("the duplicate has come", func() bool { return n.broker.Stats().Received == times })
	}
	repeat(1)
	c.want(t)
	n.after(lease)
	c.want(t, 1)
	repeat(2)
	c.want(t, 1)
}

func TestAStrayMessageRunsNothingAndHoldsUpNothing(t *testing.T) {
	s, server := onOwnServer(t)
	n := s.node()
	c := n.consumer("a")
	n.carry(1)
	n.must(n.db.Write(t.Context(), func(tx *db.Tx) error {
		return n.EmitAt(t.Context(), tx, ping{9}, n.db.Now().Add(time.Hour))
	}))
	notDue := strconv.Itoa(dbtest.Count(t, n.db, "SELECT id FROM outbox"))

	js := server.Client()
	for _, ids := range [][]string{nil, {"torn"}, {"-5"}, {"12345"}, {notDue}} {
		_, err := js.PublishMsg(t.Context(), &nats.Msg{
			Subject: "plaza.ping", Header: nats.Header{broker.IDHeader: ids}, Data: []byte(`{"N":7}`),
		})
		n.must(err)
	}
	n.carry(2)
	if c.want(t, 1, 2); n.broker.Stats().Unreadable != 3 {
		t.Errorf("%+v", n.broker.Stats())
	}
	n.until("no message waits or will come again", func() bool {
		workers, err := js.Consumer(t.Context(), "plaza", broker.Consumer)
		n.must(err)
		return workers.CachedInfo().NumPending == 0 && workers.CachedInfo().NumAckPending == 0
	})
}

func TestTheStreamIsBoundedAndKeepsAnOperatorsBounds(t *testing.T) {
	s, server := onOwnServer(t)
	first, js := s.node(), server.Client()
	config := func() jetstream.StreamConfig {
		stream, err := js.Stream(t.Context(), "plaza")
		first.must(err)
		return stream.CachedInfo().Config
	}
	if _, err := js.Stream(t.Context(), "plaza"); !errors.Is(err, jetstream.ErrStreamNotFound) {
		t.Errorf("before any use: %v", err)
	}
	first.carry(1)
	made := config()
	if made.MaxBytes != 256<<20 || made.MaxAge != 24*time.Hour || made.Discard != jetstream.DiscardOld {
		t.Errorf("%+v", made)
	}
	made.MaxAge = time.Hour
	_, err := js.UpdateStream(t.Context(), made)
	first.must(err)
	if s.node().carry(2); config().MaxAge != time.Hour {
		t.Errorf("%+v", config())
	}
}
