package broker

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"plaza/internal/core/id"
)

// IDHeader holds an event's id. It is not Nats-Msg-Id, by which JetStream would
// swallow an event that is relayed again within two minutes.
const IDHeader = "Plaza-Event-Id"

// straggle is how long a message that was just published may take to reach the consumer.
const straggle = 50 * time.Millisecond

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
			if err := read(s.consumer.Fetch(expected-seen, jetstream.FetchMaxWait(straggle))); err != nil {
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
