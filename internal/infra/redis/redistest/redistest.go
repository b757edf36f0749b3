// Package redistest gives tests room of their own in a real Redis or Valkey.
package redistest

import (
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/redis"
)

// Lingering names the goroutine in which a cluster's client waits 5 s to close the connections that it has replaced.
// It ends by itself, so a check for leaks must pass over it.
const Lingering = "github.com/redis/rueidis.(*clusterClient)._refresh.func2"

// URL returns a new prefix in the server that PLAZA_REDIS_URL names, or nothing if that is unset.
func URL() string { return withPrefix(os.Getenv("PLAZA_REDIS_URL")) }

func withPrefix(address string) string {
	switch {
	case address == "":
		return ""
	case strings.Contains(address, "?"):
		return address + "&prefix=test-" + rand.Text()
	}
	return address + "?prefix=test-" + rand.Text()
}

// Site is what the nodes of one test share.
type Site struct {
	URL string
	DB  *db.DB

	t *testing.T
}

// NewSite returns an empty database beside the server at address.
func NewSite(t *testing.T, address string) *Site {
	t.Helper()
	return &Site{URL: withPrefix(address), DB: dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock))), t: t}
}

// Each runs a test on the single server, and on the cluster that PLAZA_TEST_REDIS_CLUSTER names.
func Each(t *testing.T, test func(*testing.T, *Site)) {
	t.Helper()
	for name, variable := range map[string]string{
		"standalone": "PLAZA_REDIS_URL", "cluster": "PLAZA_TEST_REDIS_CLUSTER",
	} {
		t.Run(name, func(t *testing.T) {
			if os.Getenv(variable) == "" {
				t.Skipf("this test needs %s; see scripts/services", variable)
			}
			test(t, NewSite(t, os.Getenv(variable)))
		})
	}
}

// Node connects one more node. What listens to it is put together by assemble.
func (s *Site) Node(assemble func(*redis.Client)) *redis.Client {
	s.t.Helper()
	return s.NodeAt(s.URL, assemble)
}

// NodeAt is Node through another address of the same server.
func (s *Site) NodeAt(address string, assemble func(*redis.Client)) *redis.Client {
	s.t.Helper()
	client, err := redis.New(address, s.DB, slog.New(slog.DiscardHandler))
	if err != nil {
		s.t.Fatal(err)
	}
	if assemble != nil {
		assemble(client)
	}
	s.t.Cleanup(func() {
		if err := client.Close(); err != nil {
			s.t.Error(err)
		}
	})
	if err := client.Start(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
	return client
}

// Agree waits until the nodes trust one era, and returns it.
func Agree(t *testing.T, nodes ...*redis.Client) (era string) {
	t.Helper()
	Await(t, "the nodes to agree on an era", func() bool {
		era, _ = nodes[0].Epoch()
		for _, node := range nodes {
			if own, ok := node.Epoch(); !ok || own != era {
				return false
			}
		}
		return true
	})
	return era
}

// Await waits until a condition holds.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

var command = redis.NewScript(`
	local reply = redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
	if type(reply) == 'string' then return {reply} end`)

// Do runs a command on one of the site's keys, behind the nodes' backs, and returns its text.
func Do(t *testing.T, node *redis.Client, verb, key string, args ...string) string {
	t.Helper()
	replies, err := node.Run(t.Context(), command, redis.Call{
		Keys: []string{node.Key(key)}, Args: append([]string{verb}, args...),
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(replies[0], "")
}
