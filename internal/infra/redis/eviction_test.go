package redis_test

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"plaza/internal/infra/redis"
	"plaza/internal/infra/redis/redistest"
)

var fill = redis.NewScript(`redis.call('SET', KEYS[1], ARGV[1], 'EX', 600)`)

func TestAnEvictionEndsTheEpoch(t *testing.T) {
	program := os.Getenv("PLAZA_TEST_VALKEY")
	if program == "" {
		t.Skip("this test needs PLAZA_TEST_VALKEY; see scripts/services")
	}
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	address := "redis://" + free.Addr().String()
	server := exec.CommandContext(t.Context(), program, "--bind", "127.0.0.1", "--save", "", "--maxmemory", "8mb",
		"--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port), "--maxmemory-policy", "volatile-lru")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it reports the kill
	redistest.Await(t, "the policy", func() bool {
		policy, err := redis.Probe(t.Context(), address)
		return err == nil && policy == "volatile-lru"
	})

	node := redistest.NewSite(t, address).Node(nil)
	epoch := redistest.Agree(t, node)
	for i := range 200 {
		call := redis.Call{Keys: []string{node.Key(strconv.Itoa(i))}, Args: []string{strings.Repeat("x", 100_000)}}
		if _, err := node.Run(t.Context(), fill, call); err != nil {
			t.Fatal(err)
		}
	}
	awaitNewEra(t, node, epoch)
}
