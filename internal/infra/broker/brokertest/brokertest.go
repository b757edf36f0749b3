// Package brokertest gives a test a stream of its own on the NATS that
// PLAZA_NATS_URL names, or a whole server of its own to break.
package brokertest

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// URL returns an address with a prefix of its own, whose stream is removed
// after the test, or "" when the suite runs without NATS.
func URL(t testing.TB) string {
	t.Helper()
	server, _, _ := strings.Cut(os.Getenv("PLAZA_NATS_URL"), "?")
	if server == "" {
		return ""
	}
	prefix := "test_" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		js := connect(t, server)
		defer js.Conn().Close()
		err := js.DeleteStream(context.Background(), prefix)
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			t.Errorf("remove the stream: %v", err)
		}
	})
	return server + "?prefix=" + prefix
}

func connect(t testing.TB, server string) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(server, nats.NoReconnect(), nats.Timeout(time.Minute))
	if err != nil {
		t.Fatalf("connect to NATS: %v", err)
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	return js
}
