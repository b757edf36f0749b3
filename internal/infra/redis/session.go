package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
)

const (
	// pingInterval is how often a node sends itself a message, to see that the server takes
	// writes and that messages arrive.
	pingInterval = 250 * time.Millisecond
	// pingTimeout is how long none may come back before the node connects afresh.
	pingTimeout = 3 * time.Second
)

var (
	publish  = NewScript(`redis.call('PUBLISH', ARGV[1], ARGV[2])`)
	sendPing = NewScript(`redis.call('SET', KEYS[1], '', 'PX', 1000) redis.call('PUBLISH', KEYS[1], '')`)
)

// session is a connection and a subscription. It misses no message while it lasts.
type session struct {
	rueidis.Client

	name string // marks its own messages
	// failing says that a call has failed since the last ping.
	failing atomic.Bool
	pinged  chan struct{}
	ended   chan error
}

// Listen has handler called with what other nodes publish on a channel, in order. It must be quick.
func (c *Client) Listen(channel string, handler func(message string)) {
	c.listeners[c.Key(channel)] = handler
}

// OnReconnect has f called whenever this node listens again after it may have missed messages.
func (c *Client) OnReconnect(f func()) { c.onReconnect = append(c.onReconnect, f) }

// Publish sends a message to the other nodes that are listening now.
func (c *Client) Publish(ctx context.Context, channel, message string) error {
	s := c.session.Load()
	if s == nil {
		return ErrUnavailable
	}
	// A key, though unused, spreads the channels over a cluster and keeps each one in order.
	_, err := c.Run(ctx, publish, Call{
		Keys: []string{c.Key(channel)}, Args: []string{c.Key(channel), s.name + message},
	})
	return err
}

// connect returns once messages are seen to arrive.
func (c *Client) connect(ctx context.Context) (*session, error) {
	options := c.options
	options.InitAddress = slices.Clone(options.InitAddress)
	conn, err := rueidis.NewClient(options)
	if err != nil {
		if conn != nil {
			conn.Close()
		}
		return nil, err
	}
	s := &session{Client: conn, name: rand.Text(), pinged: make(chan struct{}, 1), ended: make(chan error, 1)}
	subscribe := conn.B().Subscribe().Channel(append(slices.Collect(maps.Keys(c.listeners)), c.Key(s.name))...).Build()
	c.running.Go(func() {
		dispatch := func(m rueidis.PubSubMessage) { c.dispatch(s, m) }
		s.ended <- conn.Receive(context.WithoutCancel(ctx), subscribe, dispatch)
	})
	if err := c.awaitPing(ctx, s); err != nil {
		conn.Close()
		return nil, err
	}
	// The server may have come back with less than it had, or with an old snapshot.
	c.InvalidateAll()
	c.session.Store(s)
	return s, nil
}

func (c *Client) dispatch(s *session, m rueidis.PubSubMessage) {
	if handler := c.listeners[m.Channel]; handler == nil {
		select {
		case s.pinged <- struct{}{}:
		default:
		}
	} else if len(m.Message) >= len(s.name) && !strings.HasPrefix(m.Message, s.name) {
		handler(m.Message[len(s.name):])
	}
}

// awaitPing sends pings until one comes back.
func (c *Client) awaitPing(ctx context.Context, s *session) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	for wait := time.Millisecond; ; wait = min(4*wait, pingInterval) {
		_, err := s.run(ctx, sendPing, []Call{{Keys: []string{c.Key(s.name)}}})
		if refusesCredentials(err) {
			return err
		}
		select {
		case <-s.pinged:
			if err == nil {
				return nil
			}
		case end := <-s.ended:
			return errors.Join(errors.New("the subscription ended"), end)
		case <-ctx.Done():
			return errors.Join(ErrUnavailable, err)
		case <-time.After(wait):
		}
	}
}

func (c *Client) stayConnected(ctx context.Context, s *session) {
	for tick := time.Tick(pingInterval); ; {
		select {
		case <-ctx.Done():
			c.session.Store(nil)
			if s != nil {
				s.Close()
			}
			return
		case <-tick:
		}
		if s == nil {
			s = c.reconnect(ctx)
		} else if err := c.awaitPing(ctx, s); err == nil {
			s.failing.Store(false)
		} else if ctx.Err() == nil {
			c.log.Warn("going on without Redis, and trying again", "error", err)
			c.session.Store(nil)
			s.Close()
			s = nil
		}
	}
}

func (c *Client) reconnect(ctx context.Context) *session {
	s, err := c.connect(ctx)
	if err != nil {
		c.log.Debug("Redis is still down", "error", err)
		return nil
	}
	c.log.Info("Redis is back")
	for _, f := range c.onReconnect {
		f()
	}
	return s
}

func refusesCredentials(err error) bool {
	return err != nil &&
		slices.ContainsFunc([]string{"WRONGPASS", "NOAUTH", "NOPERM"}, func(code string) bool {
			return strings.Contains(err.Error(), code)
		})
}
