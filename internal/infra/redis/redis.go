// Package redis is the connection to Redis or Valkey, standalone or cluster,
// through which nodes share copies of what SQL holds and announce changes to each other.
//
// Nothing depends on it answering: a call fails at once while the server is down,
// and its caller turns to SQL or to its own memory. A caller whose update was lost
// calls InvalidateAll, which ends the epoch in which the copies are trusted.
package redis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/redis/rueidis"

	"plaza/internal/infra/db"
)

// ErrUnavailable is the answer to every call while the server does not answer.
var ErrUnavailable = errors.New("redis does not answer")

var validPrefix = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Client is one node's connection. A nil Client stands for a site without Redis.
// Listen and the hooks are called while the program is put together, before Start.
type Client struct {
	options rueidis.ClientOption
	prefix  string
	log     *slog.Logger

	session     atomic.Pointer[session] // nil while there is none
	listeners   map[string]func(message string)
	onReconnect []func()
	epoch       epoch

	stop    context.CancelFunc
	running sync.WaitGroup
}

// New checks the address, and returns a client that has not connected yet.
func New(address string, database *db.DB, log *slog.Logger) (*Client, error) {
	options, err := rueidis.ParseURL(address)
	if err != nil { // its own message can quote the password
		return nil, errors.New("it is not of the form redis://user:password@host:port")
	}
	prefix := "plaza"
	if u, err := url.Parse(address); err == nil && u.Query().Has("prefix") {
		prefix = u.Query().Get("prefix")
	}
	if !validPrefix.MatchString(prefix) {
		return nil, fmt.Errorf("the prefix %q must be 1 to 64 letters, digits, hyphens and underscores", prefix)
	}
	options.DisableCache, options.DisableRetry, options.AlwaysPipelining = true, true, true
	options.Dialer.Timeout, options.ConnWriteTimeout = pingTimeout, pingTimeout
	options.PipelineMultiplex = -1 // one connection to each server
	// This gives the subscription a connection of its own. On a shared one, Valkey 9.1
	// garbles the replies when a node's own long message comes back to it.
	options.AlwaysRESP2 = true
	options.ReadBufferEachConn, options.WriteBufferEachConn = 64<<10, 64<<10
	return &Client{
		options: options, prefix: prefix + ":", log: log, listeners: map[string]func(string){},
		epoch: epoch{db: database, me: rand.Int64(), wake: make(chan struct{}, 1)},
	}, nil
}

// Start connects, and keeps doing so until Close. It fails only if the server
// refuses the credentials, since a site must be able to start while Redis is down.
func (c *Client) Start(ctx context.Context) error {
	if c == nil {
		return nil
	}
	first, err := c.connect(ctx)
	if refusesCredentials(err) {
		return err
	} else if err != nil {
		c.log.Warn("starting without Redis, and trying again", "error", err)
	}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.running.Go(func() { c.stayConnected(ctx, first) })
	c.running.Go(func() { c.watchEviction(ctx) })
	if err := c.epoch.heartbeat(ctx); err != nil {
		return err
	}
	c.running.Go(func() { c.epoch.run(ctx, c.log) })
	return nil
}

// Close disconnects. It comes after the node's last write.
func (c *Client) Close() error {
	if c == nil || c.stop == nil {
		return nil
	}
	c.stop()
	c.running.Wait()
	return c.epoch.leave()
}

// Up reports whether the server is answering.
func (c *Client) Up() bool {
	s := c.session.Load()
	return s != nil && !s.failing.Load()
}

// Key returns this site's name for a key. Keys that one script uses together
// need the same {tag} in their names, or a cluster refuses it.
func (c *Client) Key(name string) string { return c.prefix + name }
