package outbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"plaza/internal/infra/broker"
	"plaza/internal/infra/broker/brokertest"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errDown = errors.New("down")

type ping struct{ N int }

func (ping) Topic() string { return "ping" }

// site is a database on a clock that moves only when a test advances it. With
// PLAZA_NATS_URL set it has a stream too, so the suite runs on either transport.
type site struct {
	t    *testing.T
	opts db.Options
	nats string

	mu  sync.Mutex
	now time.Time
}

func newSite(t *testing.T) *site {
	s := &site{t: t, opts: dbtest.Options(t, new(dbtest.Clock)), nats: brokertest.URL(t), now: time.Now()}
	s.opts.Now = func() time.Time { return s.advance(0) }
	return s
}

func (s *site) advance(d time.Duration) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = s.now.Add(d)
	return s.now
}

// node is one process of a site.
type node struct {
	*Outbox
	*site
}

func (s *site) node() node {
	n := node{New(dbtest.Open(s.t, s.opts), slog.New(slog.DiscardHandler)), s}
	if s.nats != "" {
		b, err := broker.New(s.nats, n.log)
		n.must(err)
		s.t.Cleanup(b.Close)
		n.Relay(b, ping{})
	}
	return n
}

func (n node) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n node) emit(numbers ...int) {
	n.t.Helper()
	n.must(n.db.Write(n.t.Context(), func(tx *db.Tx) (err error) {
		for _, number := range numbers {
			err = errors.Join(err, n.Emit(n.t.Context(), tx, ping{number}))
		}
		return err
	}))
}

// after moves the clock and handles all that is then due.
func (n node) after(d time.Duration) {
	n.t.Helper()
	n.advance(d)
	n.must(n.Drain(n.t.Context()))
}

func (n node) start() (stop func()) {
	stop, err := n.Start(n.t.Context())
	n.must(err)
	n.t.Cleanup(stop)
	return stop
}

func (n node) wantBacklog(wantPending, wantParked int64) {
	n.t.Helper()
	if pending, parked, err := n.Backlog(n.t.Context()); pending != wantPending || parked != wantParked || err != nil {
		n.t.Errorf("%d pending and %d parked, %v; want %d and %d", pending, parked, err, wantPending, wantParked)
	}
}

func (n node) failures() []Failure {
	failures, err := n.Failures(n.t.Context(), 1000)
	n.must(err)
	return failures
}

// consumer records the batches that it accepts. It is for Drain, not for workers.
type consumer struct {
	refuse  func(ping) error
	calls   int
	handled []int
}

func (n node) consumer(name string) *consumer {
	c := &consumer{}
	Subscribe(n.Outbox, Notification, name, func(_ context.Context, pings []ping) error {
		c.calls++
		var numbers []int
		for _, p := range pings {
			if c.refuse != nil {
				if err := c.refuse(p); err != nil {
					return err
				}
			}
			numbers = append(numbers, p.N)
		}
		c.handled = append(c.handled, numbers...)
		return nil
	})
	return c
}

func (c *consumer) want(t *testing.T, want ...int) {
	t.Helper()
	if slices.Sort(c.handled); !slices.Equal(c.handled, want) {
		t.Errorf("handled %v, want %v", c.handled, want)
	}
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func TestEveryConsumerGetsEachEventOnceInBatches(t *testing.T) {
	n := newSite(t).node()
	consumers := []*consumer{n.consumer("a"), n.consumer("b")}
	n.emit(upTo(batchSize + 1)...)
	n.wantBacklog(batchSize+1, 0)
	n.after(0)
	n.after(time.Hour)
	for _, c := range consumers {
		if c.want(t, upTo(batchSize+1)...); c.calls != 2 {
			t.Errorf("%d calls", c.calls)
		}
	}
	n.wantBacklog(0, 0)
}

func TestARolledBackEventNeverArrives(t *testing.T) {
	n := newSite(t).node()
	c := n.consumer("a")
	err := n.db.Write(t.Context(), func(tx *db.Tx) error {
		return errors.Join(n.Emit(t.Context(), tx, ping{1}), errDown)
	})
	if !errors.Is(err, errDown) {
		t.Fatal(err)
	}
	n.emit(2)
	n.after(time.Hour)
	c.want(t, 2)
}

func TestADeadlineSurvivesARestartAndComesNoEarlier(t *testing.T) {
	s := newSite(t)
	first := s.node()
	first.must(first.db.Write(t.Context(), func(tx *db.Tx) error {
		return first.EmitAt(t.Context(), tx, ping{1}, first.db.Now().Add(time.Hour))
	}))
	first.must(first.db.Close())

	n := s.node()
	c := n.consumer("a")
	n.after(time.Hour - time.Millisecond)
	c.want(t)
	n.wantBacklog(0, 0)
	n.after(time.Millisecond)
	c.want(t, 1)
}

func TestConcurrentNodesShareTheEventsWithoutRepeats(t *testing.T) {
	s := newSite(t)
	const events = 4 * batchSize
	handled := make(chan int, 2*events)
	nodes := []node{s.node(), s.node()}
	nodes[0].emit(upTo(events)[:events/2]...)
	var stops []func()
	for _, n := range nodes {
		Subscribe(n.Outbox, Notification, "a", func(_ context.Context, pings []ping) error {
			for _, p := range pings {
				handled <- p.N
			}
			return nil
		})
		stops = append(stops, n.start())
	}
	for i, some := range slices.Collect(slices.Chunk(upTo(events)[events/2:], 100)) {
		nodes[i%2].emit(some...)
	}

	all := &consumer{}
	for range events {
		all.handled = append(all.handled, receive(t, handled))
	}
	for _, stop := range stops {
		stop()
	}
	if all.want(t, upTo(events)...); len(handled) > 0 {
		t.Errorf("%d events came again", len(handled))
	}
	nodes[0].wantBacklog(0, 0)
}

func TestConcurrentStopFinishesTheBatchInHand(t *testing.T) {
	s := newSite(t)
	n, command := s.node(), s.node()
	begun, proceed := make(chan struct{}), make(chan struct{})
	Subscribe(n.Outbox, Notification, "a", func(ctx context.Context, _ []ping) error {
		close(begun)
		<-proceed
		return ctx.Err()
	})
	stop := n.start()
	command.emit(1) // only polling can find it
	receive(t, begun)
	go close(proceed)
	stop()
	n.wantBacklog(0, 0)
}
