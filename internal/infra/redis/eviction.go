package redis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/redis/rueidis"
)

const (
	// NoEviction is the only maxmemory-policy under which the server drops no key before its time.
	NoEviction = "noeviction"

	evictionCheckInterval = time.Second
)

// eviction is what the servers, of which a cluster has several, say about dropping keys.
type eviction struct {
	policy string            // one that evicts, or else NoEviction
	counts map[string]string // of the keys that were evicted, by server
}

func readEviction(ctx context.Context, conn rueidis.Client) (eviction, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	found := eviction{policy: NoEviction, counts: map[string]string{}}
	for address, server := range conn.Nodes() {
		info, err := server.Do(ctx, server.B().Info().Build()).ToString()
		if err != nil {
			return found, fmt.Errorf("ask for INFO: %w", err)
		}
		for line := range strings.Lines(info) {
			switch name, value, _ := strings.Cut(strings.TrimSpace(line), ":"); {
			case name == "maxmemory_policy" && value != NoEviction:
				found.policy = value
			case name == "evicted_keys":
				found.counts[address] = value
			}
		}
	}
	return found, nil
}

// watchEviction ends the epoch whenever a server has evicted a key. It may have been the list of an author's readers,
// whose timelines would then miss posts. A server that hides INFO cannot be watched.
func (c *Client) watchEviction(ctx context.Context) {
	last, warned := eviction{policy: NoEviction}, false
	for tick := time.Tick(evictionCheckInterval); ; {
		if s := c.session.Load(); s != nil {
			now, err := readEviction(ctx, s)
			if _, refused := errors.AsType[*rueidis.RedisError](err); refused && !warned {
				warned = true
				c.log.Warn("cannot tell whether Redis evicts keys; set its maxmemory-policy to noeviction",
					"error", err)
			}
			if err == nil {
				c.compareEviction(last, now)
				last = now
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (c *Client) compareEviction(last, now eviction) {
	if now.policy != NoEviction && now.policy != last.policy {
		c.log.Warn("the Redis of PLAZA_REDIS_URL evicts keys when it is full, which empties the caches and resets "+
			"rate limits; set its maxmemory-policy to noeviction", "policy", now.policy)
	}
	for address, count := range now.counts {
		before, known := last.counts[address]
		if !known && count != "0" {
			c.InvalidateAll() // they may have been evicted since this node connected
		} else if known && count != before {
			c.log.Warn("Redis has evicted keys, so all that it holds is loaded again; give it more memory, and set " +
				"its maxmemory-policy to noeviction")
			c.InvalidateAll()
			return
		}
	}
}

var answer = NewScript(`return {'ok'}`)

// Probe connects and runs a script that stores nothing. It returns the server's maxmemory-policy, or nothing if the
// server does not tell.
func Probe(ctx context.Context, address string) (policy string, err error) {
	c, err := New(address, nil, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	conn, err := rueidis.NewClient(c.options)
	if conn != nil {
		defer conn.Close()
	}
	if err != nil {
		return "", err
	}
	_, err = (&session{Client: conn}).run(ctx, answer, []Call{{Keys: []string{c.Key("probe")}}})
	if err != nil {
		return "", fmt.Errorf("run a script: %w", err)
	}
	found, err := readEviction(ctx, conn)
	if _, refused := errors.AsType[*rueidis.RedisError](err); refused {
		return "", nil
	}
	return found.policy, err
}
