package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// MaxBytes and MaxAge bound the stream, which drops its oldest messages.
	MaxBytes = 256 << 20
	MaxAge   = 24 * time.Hour
	// Consumer is the durable consumer that all workers share.
	Consumer = "workers"

	// callTimeout is how long NATS may take over anything before it counts as down.
	callTimeout = 2 * time.Second
)

// session is a connection on which the stream and the consumer were found or made.
type session struct {
	js       jetstream.JetStream
	consumer jetstream.Consumer
}

func dial(ctx context.Context, a address, log *slog.Logger) (*session, error) {
	// The client's own reconnection would buffer messages, and would not notice a wipe.
	conn, err := nats.Connect(a.servers, nats.Name("plaza"), nats.NoReconnect(), nats.IgnoreDiscoveredServers(),
		nats.Timeout(callTimeout), nats.FlusherTimeout(callTimeout),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			log.Warn("NATS complains", "error", err)
		}))
	if err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("open JetStream: %w", err)
	}
	s := &session{js: js}
	if err := s.prepare(ctx, a); err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

// prepare leaves a stream that exists as it is, so that an operator can change its bounds.
func (s *session) prepare(ctx context.Context, a address) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stream, err := s.js.Stream(ctx, a.prefix)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: a.prefix, Subjects: []string{a.prefix + ".>"}, Replicas: a.replicas,
			Retention: jetstream.LimitsPolicy, // a work queue would allow no second consumer
			MaxBytes:  MaxBytes, MaxAge: MaxAge, Discard: jetstream.DiscardOld,
		})
	}
	if err != nil {
		return fmt.Errorf("open the JetStream stream %s: %w", a.prefix, err)
	}
	s.consumer, err = stream.Consumer(ctx, Consumer)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		s.consumer, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable:       Consumer,
			DeliverPolicy: jetstream.DeliverNewPolicy, // what is older is done, or will be relayed again
			AckPolicy:     jetstream.AckExplicitPolicy, AckWait: 30 * time.Second, MaxDeliver: 3, MaxAckPending: 20_000,
		})
	}
	if err != nil {
		return fmt.Errorf("open the consumer %s of the stream %s: %w", Consumer, a.prefix, err)
	}
	return nil
}

// Probe connects and asks for JetStream. It makes no stream.
func Probe(ctx context.Context, url string) error {
	a, err := parseAddress(url)
	if err != nil {
		return err
	}
	conn, err := nats.Connect(a.servers, nats.Name("plaza"), nats.NoReconnect(), nats.Timeout(callTimeout))
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return fmt.Errorf("open JetStream: %w", err)
	}
	if _, err := js.AccountInfo(ctx); err != nil {
		return fmt.Errorf("ask JetStream: %w", err)
	}
	return nil
}

func (s *session) close() { s.js.Conn().Close() }
