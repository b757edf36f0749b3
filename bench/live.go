package bench

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	socketsEach      = 10 // on average
	membersPerTalker = 5
	messageRate      = 1000 // a second
	sendsAtOnce      = 256
	liveTarget       = 50 // ms at p99
)

// spread gives the first members, who talk in pairs, one or two sockets, and the others the rest.
func spread(members int) (talkers int, sockets []int) {
	talkers, sockets = members/membersPerTalker/2*2, make([]int, members)
	left := socketsEach * members
	for i := range sockets {
		sockets[i] = left / (members - i)
		if i < talkers {
			sockets[i] = 1 + i%2
		}
		left -= sockets[i]
	}
	return talkers, sockets
}

// A socket notes when each message arrives.
type socket struct {
	member  int
	arrived sync.Map // from the number that begins a message's body to a time
}

func (k *socket) note(frame []byte) {
	if bytes.HasPrefix(frame, []byte(`{"type":"badges"`)) {
		return
	}
	at := time.Now()
	got := decode[struct {
		Type string
		Data struct{ Body string }
	}](frame)
	if got.Type != "message" {
		return
	}
	var n int
	_, err := fmt.Sscan(got.Data.Body, &n)
	check(err, "reading a message's number")
	if _, again := k.arrived.LoadOrStore(n, at); again {
		fatalf("message %d arrived twice", n)
	}
}

// openSockets returns once each has had its first frame. The run fails if one is closed.
func (s *site) openSockets(counts []int) (all []*socket) {
	for member, count := range counts {
		for range count {
			all = append(all, &socket{member: member})
		}
	}
	slog.Info("opening sockets", "count", len(all))
	s.parallel(len(all), parallelism, func(i int) {
		options := &websocket.DialOptions{HTTPClient: s.client, HTTPHeader: s.members[all[i].member].header}
		//nolint:bodyclose // the connection owns the body
		conn, _, err := websocket.Dial(s.ctx, "ws://"+s.addr+"/api/v1/live", options)
		check(err, fmt.Sprintf("opening socket %d of %d (`ulimit -Hn` must allow them all)", i+1, len(all)))
		_, _, err = conn.Read(s.ctx)
		check(err, "reading a socket's first frame")
		go s.guard(func() { // it ends when the server stops
			for {
				_, frame, err := conn.Read(context.Background())
				check(err, "reading from a socket")
				all[i].note(frame)
			}
		})
	})
	return all
}

// measureLive sends message n from talker n to the other of that pair.
func measureLive(s *site, r *report) {
	talkers, counts := spread(s.Members)
	s.parallel(talkers, parallelism, func(i int) { s.follow(s.members[i], s.members[i^1]) })
	s.rest()
	s.renewTokens()
	sockets := s.openSockets(counts)
	idle := s.megabytes("VmRSS")

	// Collecting the clients' garbage would count as the server's delay, so it is made rare.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	runtime.GC()
	messages, began := int(s.Duration.Seconds())*messageRate, time.Now()
	due := func(n int) time.Time { return began.Add(time.Duration(n) * time.Second / messageRate) }
	s.profiled("live", func() {
		s.parallel(messages, sendsAtOnce, func(n int) { // by the clock, whether or not earlier ones have been answered
			s.sleep(time.Until(due(n)))
			from, to := s.members[n%talkers], s.members[(n%talkers)^1]
			message := object{"body": fmt.Sprint(n, " ", from.remark), "client_key": fmt.Sprint(n)}
			s.do(from, "POST /api/v1/conversations/"+to.username+"/messages", message, http.StatusCreated)
		})
	})
	r.printf("%d sockets, of %d members who talk in pairs (one or two each) and %d who are idle.",
		len(sockets), talkers, s.Members-talkers)
	r.printf("%d messages in %.1f s; each arrived once on every socket of its two people.",
		messages, time.Since(began).Seconds())

	var delays timings
	for _, k := range sockets {
		for n := 0; k.member < talkers && n < messages; n++ {
			if from := n % talkers; k.member == from || k.member == from^1 {
				s.await("a message to reach a socket", 30*time.Second, pollPause, func() bool {
					at, arrived := k.arrived.Load(n)
					if arrived && k.member != from { // from when it was due, so a stalled sender hides no delay
						delays = append(delays, millis(at.(time.Time).Sub(due(n))))
					}
					return arrived
				})
			}
		}
	}
	r.row("Send to receive", delays.percentile(.99) >= liveTarget, ": p50 %.1f ms, p99 %.1f ms (target: under %d).",
		delays.percentile(.5), delays.percentile(.99), liveTarget)
	peak := s.megabytes("VmHWM")
	r.row("Resident memory", peak >= memoryTarget,
		": %.0f MB with the sockets open, %.0f MB at the peak (target: under %d).", idle, peak, memoryTarget)
}
