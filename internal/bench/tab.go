package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// A tab is one socket, which notes when each message arrives.
type tab struct {
	member   int
	username string
	conn     *websocket.Conn

	mu      sync.Mutex
	arrived map[int]time.Time // by the number that begins the body
	err     error             // why it stopped reading
}

type tabs []*tab

// openTabs returns once each socket has had its first frame. Close the tabs even if it fails.
func (r *rig) openTabs(ctx context.Context, sockets []int) (all tabs, err error) {
	for i, n := range sockets {
		for range n {
			all = append(all, &tab{member: i, username: r.site.members[i].username, arrived: map[int]time.Time{}})
		}
	}
	return all, inParallel(ctx, len(all), parallelism, func(ctx context.Context, i int) (err error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		t := all[i]
		//nolint:bodyclose // the connection owns the body
		t.conn, _, err = websocket.Dial(ctx, "ws://"+r.server.api.addr+"/api/v1/live", &websocket.DialOptions{
			HTTPClient: r.server.api.http, HTTPHeader: http.Header{"Authorization": {"Bearer " + r.site.members[t.member].AccessToken}},
		})
		if err == nil {
			_, _, err = t.conn.Read(ctx)
		}
		if err != nil {
			return fmt.Errorf("opening socket %d of %d (`ulimit -Hn` must allow them all): %w", i+1, len(all), err)
		}
		go t.read(context.WithoutCancel(ctx))
		return nil
	})
}

func (t *tab) read(ctx context.Context) {
	var err error
	for err == nil {
		var frame []byte
		if _, frame, err = t.conn.Read(ctx); err == nil {
			err = t.note(frame, time.Now())
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = fmt.Errorf("a socket of %s: %w", t.username, err)
}

func (t *tab) note(raw []byte, at time.Time) error {
	if bytes.HasPrefix(raw, []byte(`{"type":"badges"`)) {
		return nil
	}
	var frame struct {
		Type string `json:"type"`
		Data struct {
			Body string `json:"body"`
		} `json:"data"`
	}
	if err := json.Unmarshal(raw, &frame); err != nil || frame.Type != "message" {
		return err
	}
	number, _, _ := strings.Cut(frame.Data.Body, " ")
	n, err := strconv.Atoi(number)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, again := t.arrived[n]; again {
		return fmt.Errorf("message %d arrived twice", n)
	}
	t.arrived[n] = at
	return nil
}

// await returns when message n arrived.
func (t *tab) await(ctx context.Context, n int) (time.Time, error) {
	for began := time.Now(); time.Since(began) < requestTimeout; {
		t.mu.Lock()
		at, err := t.arrived[n], t.err
		t.mu.Unlock()
		if err != nil || !at.IsZero() {
			return at, err
		}
		if err := sleep(ctx, drainPoll); err != nil {
			return at, err
		}
	}
	return time.Time{}, fmt.Errorf("message %d never reached a socket of %s", n, t.username)
}

// check fails unless every socket is still open.
func (all tabs) check() (err error) {
	for i := 0; i < len(all) && err == nil; i++ {
		all[i].mu.Lock()
		err = all[i].err
		all[i].mu.Unlock()
	}
	return err
}

func (all tabs) close() {
	for _, t := range all {
		if t.conn != nil {
			_ = t.conn.CloseNow() // it can only be closed already
		}
	}
}
