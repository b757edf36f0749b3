package mail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/id"
)

const (
	// sendTimeout covers a mail up to the end of its content.
	sendTimeout = time.Minute
	// verdictTimeout is how long the server may then take to accept it (RFC 5321, 4.5.3.2.6). It may have delivered
	// the mail already, so giving up sooner sends duplicates.
	verdictTimeout = 10 * time.Minute
	// idleTimeout is how long a connection waits for another mail.
	idleTimeout = 15 * time.Second
)

var errNoUTF8 = errors.New("the server lacks SMTPUTF8, which this address needs")

// Options say who a site's mail is from.
type Options struct {
	From email.Address
	Host string // the site's own, with which it greets the server
	DKIM *DKIM  // may be nil
}

// SMTP sends mail to a server over connections that it keeps for a while. A caller never waits for another's
// connection, so there are as many as there are callers at once.
type SMTP struct {
	server    Server
	opts      Options
	mechanism atomic.Pointer[string] // the last that logged in

	closed context.Context // ends with Close
	cancel context.CancelFunc

	mu   sync.Mutex
	idle []*connection
}

// NewSMTP returns a sender that connects when it first has a mail.
func NewSMTP(server Server, opts Options) *SMTP {
	s := &SMTP{server: server, opts: opts}
	s.closed, s.cancel = context.WithCancel(context.Background())
	return s
}

// Close hangs up, also on mail that is under way. It may be called twice, and on nil.
func (s *SMTP) Close() {
	if s == nil {
		return
	}
	s.cancel()
	for c := s.takeIdle(); c != nil; c = s.takeIdle() {
		c.quit()
	}
}

// Send implements Sender.
func (s *SMTP) Send(ctx context.Context, messageID id.ID, msg Message) error {
	e, err := msg.email(messageID)
	if err != nil {
		return err
	}
	err = s.Deliver(ctx, e)
	if failure, refused := errors.AsType[*SendError](err); refused && failure.final() {
		return fmt.Errorf("%w: %w", errPermanent, failure)
	}
	return err
}

// Deliver hands a mail to the server. If the server does not take it, the error is a *SendError. Once the content is
// on its way, Deliver waits for the server's verdict even if ctx ends.
func (s *SMTP) Deliver(ctx context.Context, e Email) error {
	content, err := e.encode(s.opts.From)
	if err == nil && s.opts.DKIM != nil {
		content, err = s.opts.DKIM.sign(s.opts.From, content)
	}
	if err != nil {
		return err
	}
	c := s.takeIdle()
	if c != nil {
		failure := s.transact(ctx, c, e.To, content)
		if failure == nil || !failure.stale() {
			return orNil(failure)
		}
	}
	c, failure := s.dial(ctx)
	if failure != nil {
		return failure
	}
	return orNil(s.transact(ctx, c, e.To, content))
}

// Probe connects, logs in and names the sender. It sends nothing.
func (s *SMTP) Probe(ctx context.Context) error {
	c, failure := s.dial(ctx)
	if failure != nil {
		return failure
	}
	defer c.quit()
	c.SkipSMTPUTF8(!s.opts.From.NeedsUTF8())
	if err := c.Mail("<" + s.opts.From.ASCII() + ">"); err != nil {
		return failed(namingSender, err)
	}
	return nil
}

// From returns the sender's address.
func (s *SMTP) From() email.Address { return s.opts.From }

// orNil keeps a nil pointer from becoming an error.
func orNil(failure *SendError) error {
	if failure == nil {
		return nil
	}
	return failure
}

// transact sends one mail, and then keeps the connection if it is still good.
func (s *SMTP) transact(ctx context.Context, c *connection, to email.Address, content []byte) *SendError {
	defer context.AfterFunc(s.closed, c.hangUp)()
	failure := s.envelope(ctx, c, to)
	if failure == nil {
		failure = c.data(content)
	}
	if failure == nil || failure.Cause != Setup && failure.code != 0 && c.reset() {
		s.keep(c)
	} else {
		c.hangUp()
	}
	return failure
}

func (s *SMTP) envelope(ctx context.Context, c *connection, to email.Address) *SendError {
	defer context.AfterFunc(ctx, c.hangUp)()
	needsUTF8 := to.NeedsUTF8() || s.opts.From.NeedsUTF8()
	if offered, _ := c.Extension("SMTPUTF8"); to.NeedsUTF8() && !offered {
		return &SendError{Cause: Rejected, Reply: errNoUTF8.Error(), step: namingAddress, err: errNoUTF8}
	}
	c.SkipSMTPUTF8(!needsUTF8) // asking for it needlessly bounces mail at the next server that lacks it
	err := c.socket.SetDeadline(time.Now().Add(sendTimeout))
	if err == nil {
		err = c.Mail("<" + s.opts.From.ASCII() + ">")
	}
	if err != nil {
		return failed(namingSender, err)
	}
	err = c.Rcpt("<" + to.ASCII() + ">")
	if err != nil {
		return failed(namingAddress, err)
	}
	return nil
}

func (c *connection) data(content []byte) *SendError {
	w, err := c.Data()
	if err != nil {
		return failed(sendingData, err)
	}
	_, err = w.Write(content)
	if err != nil {
		return failed(sendingData, err)
	}
	err = c.socket.SetDeadline(time.Now().Add(verdictTimeout))
	if err != nil {
		return failed(sendingData, err)
	}
	err = w.Close()
	if err != nil {
		return failed(sendingData, err)
	}
	return nil
}

// reset ends a refused mail, and reports whether the server is ready for the next.
func (c *connection) reset() bool {
	return c.socket.SetDeadline(time.Now().Add(dialTimeout)) == nil && c.Reset() == nil
}

// takeIdle returns the connection that was used last, or nil.
func (s *SMTP) takeIdle() *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return nil
	}
	c := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	c.expiry.Stop()
	return c
}

func (s *SMTP) keep(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed.Err() != nil {
		c.hangUp()
		return
	}
	s.idle = append(s.idle, c)
	c.expiry = time.AfterFunc(idleTimeout, func() {
		if s.removeIdle(c) {
			c.quit()
		}
	})
}

// removeIdle reports false if a caller has just taken the connection.
func (s *SMTP) removeIdle(c *connection) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.idle, c)
	if i >= 0 {
		s.idle = slices.Delete(s.idle, i, i+1)
	}
	return i >= 0
}
