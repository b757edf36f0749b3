package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/rueidis"

	"plaza/internal/infra/blob/s3"
)

// Cluster holds the URLs of the servers that several nodes need besides PostgreSQL.
type Cluster struct{ Redis, NATS, OpenSearch, S3 string }

// A room is what one benchmark has to itself on servers that others may be using.
type room struct {
	Cluster

	prefix string
}

func (c Cluster) newRoom() room {
	prefix := "bench-" + strings.ToLower(rand.Text())
	bucket, options, _ := strings.Cut(c.S3, "?")
	return room{prefix: prefix, Cluster: Cluster{
		Redis: withPrefix(c.Redis, prefix), NATS: withPrefix(c.NATS, prefix), OpenSearch: withPrefix(c.OpenSearch, prefix),
		S3: strings.TrimSuffix(strings.TrimSuffix(bucket, "/")+"/"+prefix+"?"+options, "?"),
	}}
}

// withPrefix replaces any prefix that the address has, which would be somebody's site.
func withPrefix(address, prefix string) string {
	server, query, _ := strings.Cut(address, "?")
	options := []string{"prefix=" + prefix}
	for option := range strings.SplitSeq(query, "&") {
		if option != "" && !strings.HasPrefix(option, "prefix=") {
			options = append(options, option)
		}
	}
	return server + "?" + strings.Join(options, "&")
}

func (r room) settings() []string {
	return []string{"PLAZA_REDIS_URL=" + r.Redis, "PLAZA_NATS_URL=" + r.NATS, "PLAZA_OPENSEARCH_URL=" + r.OpenSearch, "PLAZA_S3_URL=" + r.S3}
}

// clear takes no context, because it must also run after an interrupt.
func (r room) clear() (err error) {
	for server, empty := range map[string]func(context.Context) error{
		"Redis": r.deleteKeys, "NATS": r.deleteStream, "OpenSearch": r.deleteIndexes, "S3": r.deleteFiles,
	} {
		ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
		if failure := empty(ctx); failure != nil {
			err = errors.Join(err, fmt.Errorf("removing %s from %s: %w", r.prefix, server, failure))
		}
		cancel()
	}
	return err
}

func (r room) deleteKeys(ctx context.Context) error {
	options, err := rueidis.ParseURL(r.Redis)
	if err != nil {
		return errNotURL
	}
	options.DisableCache = true
	client, err := rueidis.NewClient(options)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, node := range client.Nodes() {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			found, err := node.Do(ctx, node.B().Scan().Cursor(cursor).Match(r.prefix+":*").Count(10_000).Build()).AsScanEntry()
			if err != nil {
				return err
			}
			for _, err := range rueidis.MDel(client, ctx, found.Elements) {
				if err != nil {
					return err
				}
			}
			cursor = found.Cursor
		}
	}
	return nil
}

func (r room) deleteStream(ctx context.Context) error {
	servers, _, _ := strings.Cut(r.NATS, "?")
	conn, err := nats.Connect(servers)
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		return errNotURL
	} else if err != nil {
		return err
	}
	defer conn.Close()
	streams, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	if err := streams.DeleteStream(ctx, r.prefix); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

func (r room) deleteIndexes(ctx context.Context) error {
	server, _, _ := strings.Cut(r.OpenSearch, "?")
	req, err := http.NewRequestWithContext(ctx, http.MethodDelete, strings.TrimSuffix(server, "/")+"/"+r.prefix+".*", nil)
	if err != nil {
		return errNotURL
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("got %s", resp.Status)
	}
	return nil
}

// deleteFiles finds only the one with which a node checks that the bucket is private: no workload uploads.
func (r room) deleteFiles(ctx context.Context) error {
	store, err := s3.Open(ctx, r.S3)
	if err != nil {
		return err
	}
	defer store.Close()
	files, err := store.List(ctx, "")
	for _, file := range files {
		err = errors.Join(err, store.Delete(ctx, file.Key))
	}
	return err
}
