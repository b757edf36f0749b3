// Package broker carries events over a NATS JetStream stream. It promises
// nothing: a message may be lost or come twice, and the outbox makes up for both.
package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"plaza/internal/core/id"
	"plaza/internal/infra/timer"
)

// redialPause is the pause between attempts to connect.
const redialPause = time.Second

var errDown = errors.New("NATS is not connected")

// Broker is a site's stream, and the consumer that its workers share. Any
// failure ends the connection, and the next one makes again whatever is missing.
type Broker struct {
	address address
	log     *slog.Logger

	first   sync.Once
	session atomic.Pointer[session] // nil while NATS is down
	life    context.Context
	end     context.CancelFunc
	dialing sync.WaitGroup

	used                            atomic.Bool
	published, received, unreadable atomic.Int64
}

// New checks the URL. It connects at the first use, so a process that handles no events never does.
func New(url string, log *slog.Logger) (*Broker, error) {
	address, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	b := &Broker{address: address, log: log}
	b.life, b.end = context.WithCancel(context.Background())
	return b, nil
}

// Up reports whether the stream is worth trying. Only the first call waits for NATS.
func (b *Broker) Up() bool {
	b.first.Do(func() {
		defer b.used.Store(true)
		s, err := dial(b.life, b.address, b.log)
		if err != nil {
			b.recoverFrom(err)
			return
		}
		b.session.Store(s)
	})
	return b.session.Load() != nil
}

func (b *Broker) use(ctx context.Context, call func(context.Context, *session) error) error {
	b.Up()
	s := b.session.Load()
	if s == nil {
		return errDown
	}
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := call(limited, s)
	if err != nil && ctx.Err() == nil && b.session.CompareAndSwap(s, nil) {
		s.close()
		b.recoverFrom(err)
	}
	return err
}

// recoverFrom dials in the background until it succeeds, and logs each new cause once.
func (b *Broker) recoverFrom(cause error) {
	b.log.Warn("NATS failed, so events are handled without it", "error", cause)
	b.dialing.Go(func() {
		for timer.Sleep(b.life, redialPause) == nil {
			s, err := dial(b.life, b.address, b.log)
			if err == nil {
				b.session.Store(s)
				b.log.Info("NATS carries events again")
				return
			}
			if rootCause(err) != rootCause(cause) && b.life.Err() == nil {
				b.log.Warn("NATS is still unusable", "error", err)
			}
			cause = err
		}
	})
}

// rootCause leaves out what differs with each attempt, such as the local port.
func rootCause(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// Stats is what this process has seen of the stream.
type Stats struct {
	Used, Up                        bool
	Published, Received, Unreadable int64
}

// Stats never connects. A nil broker has not been used.
func (b *Broker) Stats() Stats {
	if b == nil {
		return Stats{}
	}
	return Stats{b.used.Load(), b.session.Load() != nil, b.published.Load(), b.received.Load(), b.unreadable.Load()}
}

// Close ends the connection, once nothing uses the broker any more. It does nothing to a nil one.
func (b *Broker) Close() {
	if b == nil {
		return
	}
	b.end()
	b.dialing.Wait()
	if s := b.session.Swap(nil); s != nil {
		s.close()
	}
}

// IDHeader holds an event's id. It is not Nats-Msg-Id, by which JetStream would
// swallow an event that is relayed again within two minutes.
const IDHeader = "Plaza-Event-Id"

// deliveryDelay is how long a message that was just published may take to reach the consumer.
const deliveryDelay = 50 * time.Millisecond

// Message is an event as it is published.
type Message struct {
	ID             id.ID
	Topic, Payload string
}

// Publish returns once the stream has every message. After an error it may have some.
func (b *Broker) Publish(ctx context.Context, messages []Message) error {
	return b.use(ctx, func(ctx context.Context, s *session) (err error) {
		acks := make([]jetstream.PubAckFuture, len(messages))
		for i, m := range messages {
			acks[i], err = s.js.PublishMsgAsync(&nats.Msg{
				Subject: b.address.prefix + "." + m.Topic,
				Header:  nats.Header{IDHeader: {strconv.FormatInt(int64(m.ID), 10)}},
				Data:    []byte(m.Payload),
			}, jetstream.WithRetryAttempts(0))
			if err != nil {
				return fmt.Errorf("publish: %w", err)
			}
		}
		for _, ack := range acks {
			select {
			case <-ack.Ok():
				b.published.Add(1)
			case err := <-ack.Err():
				return fmt.Errorf("publish: %w", err)
			case <-ctx.Done():
				return fmt.Errorf("publish: %w", ctx.Err())
			}
		}
		return nil
	})
}

// Receive returns the ids of up to limit events that wait for a worker, with or
// without an error. It waits a moment if there are fewer than expected.
//
// The messages are acknowledged at once: it is an event's row that says whether it is done.
func (b *Broker) Receive(ctx context.Context, expected, limit int) (ids []id.ID, err error) {
	seen := 0
	read := func(batch jetstream.MessageBatch, err error) error {
		if err != nil {
			return err
		}
		for m := range batch.Messages() {
			seen++
			if n, unreadable := strconv.ParseInt(m.Headers().Get(IDHeader), 10, 64); unreadable != nil || n <= 0 {
				b.unreadable.Add(1)
				err = m.Term()
			} else {
				b.received.Add(1)
				ids = append(ids, id.ID(n))
				err = m.Ack()
			}
			if err != nil {
				return err
			}
		}
		return batch.Error()
	}
	err = b.use(ctx, func(ctx context.Context, s *session) error {
		if err := read(s.consumer.FetchNoWait(limit)); err != nil {
			return fmt.Errorf("receive: %w", err)
		}
		if seen < expected {
			if err := read(s.consumer.Fetch(expected-seen, jetstream.FetchMaxWait(deliveryDelay))); err != nil {
				return fmt.Errorf("receive: %w", err)
			}
		}
		if seen == 0 {
			// A fetch also comes back empty from a server that hangs or has lost the consumer.
			if _, err := s.js.Consumer(ctx, b.address.prefix, Consumer); err != nil {
				return fmt.Errorf("look for the consumer: %w", err)
			}
		}
		return nil
	})
	if seen > len(ids) {
		b.log.Warn("messages without an event id were terminated", "count", seen-len(ids))
	}
	return ids, err
}
