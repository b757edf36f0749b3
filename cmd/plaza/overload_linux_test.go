//go:build e2e

package main

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// places is how many requests a server works on at once.
const places = 1024

// caller is one connection, on which a test decides each byte.
type caller struct {
	net.Conn

	replies *bufio.Reader
}

// call connects with buffers as small as a poor network's. Loopback's own would swallow any reply.
func (s *server) call(t *testing.T) *caller {
	t.Helper()
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) {
			must(t, syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1400))
			must(t, syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 16<<10))
		})
	}}
	conn, err := dialer.DialContext(t.Context(), "tcp", s.address())
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return &caller{conn, bufio.NewReaderSize(conn, 512)}
}

// begin sends the head of a request. A failure shows when the reply is read.
func (c *caller) begin(as *apptest.Client, method, path, headers string) {
	fmt.Fprintf(c, "%s /api/v1%s HTTP/1.1\r\nHost: plaza\r\nAuthorization: Bearer %s\r\n%s\r\n", method, path,
		as.Tokens.Access, headers)
}

// outcome reads a reply, and returns its status with any Retry-After, or else what went wrong.
func (c *caller) outcome() string {
	reply, err := http.ReadResponse(c.replies, nil)
	if err == nil {
		defer reply.Body.Close()
		_, err = io.Copy(io.Discard, reply.Body)
	}
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(reply.StatusCode, " ", reply.Header.Get("Retry-After")))
}

// recovers hangs up on a server, which must have kept to its memory and must let go of all it held.
func (s *server) recovers(t *testing.T, callers []*caller) {
	t.Helper()
	const megabytes = 300
	for _, c := range callers {
		must(t, c.Close())
	}
	eventually(t, "the goroutines to end", func() bool { return s.number(t, "go_goroutines") < 100 })
	apptest.Equal(t, "requests in flight", s.metric(t, "plaza_http_requests_in_flight"), "0")
	peak := s.megabytes(t, "VmHWM")
	if t.Logf("the resident peak was %.0f MB", peak); peak > megabytes {
		t.Errorf("that is over %d MB", megabytes)
	}
}

// stallWrites holds SQLite's lock from outside the server, as a disk that cannot keep up would.
func (e *embedded) stallWrites() (resume func()) {
	database := dbtest.Open(e.t, db.Options{Folder: e.config.Data, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	held, release := make(chan struct{}), make(chan struct{})
	var holding sync.WaitGroup
	holding.Go(func() {
		apptest.Equal(e.t, "stall",
			database.Write(e.t.Context(), func(*db.Tx) error { close(held); <-release; return nil }), nil)
	})
	<-held
	resume = sync.OnceFunc(func() { close(release); holding.Wait() })
	e.t.Cleanup(resume)
	return resume
}

func TestTwoThousandConnectionsAreShedAndTheServerRecovers(t *testing.T) {
	t.Parallel()
	const connections, rounds = 2000, 3
	site := newEmbedded(t)
	author, crowd := site.Member("amy"), site.Crowd(20)
	p := author.Publish("Viral")
	s := site.launch()
	callers := make([]*caller, connections)
	for i := range callers {
		callers[i] = s.call(t)
	}
	var served, shed, saved atomic.Int64
	ask := func(i int, method, path, body, success string) bool {
		callers[i].begin(crowd[i%len(crowd)], method, path, fmt.Sprintf("Content-Length: %d\r\n", len(body)))
		fmt.Fprint(callers[i], body)
		if outcome := callers[i].outcome(); outcome != success {
			apptest.Equal(t, "refusal", outcome, "503 1")
			shed.Add(1)
			return false
		}
		served.Add(1)
		return true
	}
	comment := func(i int) {
		if ask(i, "POST", p.Path()+"/comments", fmt.Sprintf(`{"body": "Comment %d"}`, i), "201") {
			saved.Add(1)
		}
	}

	resume := site.stallWrites()
	var rush sync.WaitGroup
	rush.Go(func() { apptest.Together(connections, comment) })
	eventually(t, "all who have no place to be refused", func() bool { return shed.Load() >= connections-places })
	author.Via(s.address()).At("GET", "/healthz", nil).Want(http.StatusOK)
	resume()
	rush.Wait()
	t.Logf("with writes stalled, %d were served and %d refused", served.Swap(0), shed.Swap(0))

	apptest.Together(connections, func(i int) {
		for round := range rounds {
			ask(i, toggle[round%2 == 1], p.Path()+"/like", "", "200")
			ask(i, "GET", p.Path(), "", "200")
		}
	})
	t.Logf("at full speed, %d were served and %d refused", served.Load(), shed.Load())

	s.recovers(t, callers)
	author = author.Via(s.address())
	author.Comment(p, "Calm again")
	apptest.Equal(t, "comments", author.Read(p).Counts.Comments, int(saved.Load())+1)
	site.retire(s)
}

func TestSlowClientsKeepNobodyOut(t *testing.T) {
	t.Parallel()
	const many, heavy = places + 76, 100
	site := newEmbedded(t)
	amy := site.Member("amy")
	long := amy.Publish("Long", apptest.JSON{"body": strings.Repeat("很长的文章", 39_000)}) // its reply has over a megabyte
	s := site.launch()
	amy = amy.Via(s.address())
	var callers []*caller
	slowly := func(n int, begin func(*caller)) {
		t.Helper()
		for range n {
			callers = append(callers, s.call(t))
			begin(callers[len(callers)-1])
		}
		eventually(t, "no request to hold a place", func() bool {
			return s.metric(t, "plaza_http_requests_in_flight") == "0"
		})
		amy.Read(long)
		amy.Publish("Quick", apptest.JSON{"body": strings.Repeat("word ", 10_000)})
	}
	announce := func(c *caller, size int) {
		c.begin(amy, "POST", "/posts", fmt.Sprintf("Expect: 100-continue\r\nContent-Length: %d\r\n", size))
		apptest.Equal(t, "the handler reads", c.outcome(), "100")
	}

	slowly(many, func(c *caller) { fmt.Fprint(c, "GET / HTTP/1.1\r\nHost: pla") })
	const body = `{"title": "Slow", "body": "Some words."}`
	slowly(many, func(c *caller) { announce(c, len(body)); fmt.Fprint(c, body[:9]) })
	oldest, patient := callers[many], callers[many+1]
	fmt.Fprint(patient, body[9:])
	apptest.Equal(t, "a slow request while there is room", patient.outcome(), "201")

	most := strings.Repeat(" ", 3<<20)
	slowly(heavy, func(c *caller) { announce(c, len(most)+1); fmt.Fprint(c, most) })
	apptest.Equal(t, "the slowest request once there is none", oldest.outcome(), "503 1")
	slowly(heavy, func(c *caller) {
		c.begin(amy, "GET", long.Path(), "")
		_, err := c.replies.Peek(1)
		must(t, err)
	})
	apptest.Equal(t, "the first slow reader", callers[len(callers)-heavy].outcome(), io.ErrUnexpectedEOF.Error())
	apptest.Equal(t, "the last slow reader", callers[len(callers)-1].outcome(), "200")

	s.recovers(t, callers)
	site.retire(s)
}
