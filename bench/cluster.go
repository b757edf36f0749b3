package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/rueidis"

	"plaza/internal/infra/blob/s3"
)

// services are the servers that a cluster needs besides PostgreSQL. Others may be using them, so a benchmark keeps to
// a prefix of its own, and removes what lies under it.
var services = []struct {
	variable   string
	withPrefix func(address, prefix string) string
	remove     func(ctx context.Context, address, prefix string)
}{
	{"PLAZA_REDIS_URL", prefixInQuery, deleteKeys},
	{"PLAZA_NATS_URL", prefixInQuery, deleteStream},
	{"PLAZA_OPENSEARCH_URL", prefixInQuery, deleteIndexes},
	{"PLAZA_S3_URL", prefixInPath, deleteFiles},
}

func (s *site) clusterSettings() (settings []string) {
	prefix := "bench-" + strings.ToLower(rand.Text())
	for _, service := range services {
		address := service.withPrefix(serviceURL(service.variable), prefix)
		settings = append(settings, service.variable+"="+address)
		s.cleanup(func() {
			ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
			defer cancel()
			service.remove(ctx, address, prefix)
		})
	}
	return settings
}

// prefixInQuery replaces any prefix that the address has, which would be somebody's site.
func prefixInQuery(address, prefix string) string {
	server, query, _ := strings.Cut(address, "?")
	options := []string{"prefix=" + prefix}
	for option := range strings.SplitSeq(query, "&") {
		if option != "" && !strings.HasPrefix(option, "prefix=") {
			options = append(options, option)
		}
	}
	return server + "?" + strings.Join(options, "&")
}

func prefixInPath(address, prefix string) string {
	bucket, options, _ := strings.Cut(address, "?")
	return strings.TrimSuffix(strings.TrimSuffix(bucket, "/")+"/"+prefix+"?"+options, "?")
}

func deleteKeys(ctx context.Context, address, prefix string) {
	options, err := rueidis.ParseURL(address)
	checkURL(err, "Redis")
	options.DisableCache = true
	client, err := rueidis.NewClient(options)
	check(err, "connecting to Redis")
	defer client.Close()
	for _, node := range client.Nodes() {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			scan := node.B().Scan().Cursor(cursor).Match(prefix + ":*").Count(10_000).Build()
			found, err := node.Do(ctx, scan).AsScanEntry()
			check(err, "listing keys in Redis")
			for _, err := range rueidis.MDel(client, ctx, found.Elements) {
				check(err, "deleting a key in Redis")
			}
			cursor = found.Cursor
		}
	}
}

func deleteStream(ctx context.Context, address, prefix string) {
	servers, _, _ := strings.Cut(address, "?")
	conn, err := nats.Connect(servers)
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		checkURL(err, "NATS")
	}
	check(err, "connecting to NATS")
	defer conn.Close()
	streams, err := jetstream.New(conn)
	check(err, "connecting to JetStream")
	if err := streams.DeleteStream(ctx, prefix); !errors.Is(err, jetstream.ErrStreamNotFound) {
		check(err, "deleting the stream in NATS")
	}
}

func deleteIndexes(ctx context.Context, address, prefix string) {
	server, _, _ := strings.Cut(address, "?")
	req, err := http.NewRequestWithContext(ctx, http.MethodDelete, strings.TrimSuffix(server, "/")+"/"+prefix+".*", nil)
	checkURL(err, "OpenSearch")
	resp, err := http.DefaultClient.Do(req)
	check(err, "deleting the indexes in OpenSearch")
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		fatalf("deleting the indexes in OpenSearch: got %s", resp.Status)
	}
}

// deleteFiles finds only the one with which a node checks that the bucket is private: no workload uploads.
func deleteFiles(ctx context.Context, address, _ string) {
	store, err := s3.Open(ctx, address)
	check(err, "connecting to S3")
	defer store.Close()
	files, err := store.List(ctx, "")
	check(err, "listing files in S3")
	for _, file := range files {
		check(store.Delete(ctx, file.Key), "deleting a file in S3")
	}
}

// startBalancer hands connections to the web nodes in turn. One wrk can then drive them all
// from one plan, which keeps the buyers on every node at the same drop.
func (s *site) startBalancer(nodes ...string) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err, "starting the balancer")
	s.cleanup(func() { check(listener.Close(), "stopping the balancer") })
	go func() {
		for n := 0; ; n++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(client, nodes[n%len(nodes)])
		}
	}()
	return listener.Addr().String()
}

// forward ends when either side hangs up. It reports nothing: its client sees any failure as a broken connection.
func forward(client net.Conn, addr string) {
	defer client.Close()
	node, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		defer node.Close()
		_, _ = io.Copy(node, client)
	}()
	_, _ = io.Copy(client, node)
}
