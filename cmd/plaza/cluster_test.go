//go:build unix && e2e

package main

import (
	"io"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/wire"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/outbox"
)

// cluster is two web nodes and a worker, each a process of its own. Its site
// makes the members before they start, and checks the data after they have stopped.
type cluster struct {
	*apptest.Site

	a, b, worker *node

	t      *testing.T
	config apptest.Config
	sql    *db.DB
	alarm  string // what no node may log
}

type node struct {
	*server

	redis *wire.Wire
}

func newCluster(t *testing.T, opts ...apptest.Option) *cluster {
	t.Helper()
	c := &cluster{t: t, alarm: "level=ERROR"}
	c.Site = apptest.Start(t,
		slices.Concat([]apptest.Option{apptest.WebNode(t), apptest.Searching(t)}, opts, []apptest.Option{
			func(config *apptest.Config) { config.BaseURL = "http://plaza.test"; c.config = *config },
		})...)
	return c
}

// environment gives a process the settings of a test's site.
func environment(c apptest.Config) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "PLAZA_LISTEN=127.0.0.1:0", "PLAZA_METRICS_LISTEN=127.0.0.1:0",
		"PLAZA_CAPTCHA=off", "PLAZA_DATA=" + c.Data,
		"PLAZA_BASE_URL=" + c.BaseURL, "PLAZA_RATE_LIMITS=" + c.RateLimits, "PLAZA_DATABASE_URL=" + c.DatabaseURL,
		"PLAZA_DATABASE_REPLICA_URL=" + c.DatabaseReplicaURL, "PLAZA_S3_URL=" + c.S3URL,
		"PLAZA_REDIS_URL=" + c.RedisURL, "PLAZA_NATS_URL=" + c.NATSURL, "PLAZA_OPENSEARCH_URL=" + c.OpenSearchURL,
		"PLAZA_STRIPE_URL=" + c.StripeURL, "PLAZA_STRIPE_KEY=" + c.StripeKey,
		"PLAZA_STRIPE_WEBHOOK_SECRET=" + c.StripeWebhookSecret,
		"PLAZA_FETCH_ALLOW=" + strings.Join(c.FetchAllow, ","),
	}
}

// launch replaces the site by the three processes.
func (c *cluster) launch() {
	c.t.Helper()
	must(c.t, c.Stop())
	c.sql = dbtest.Open(c.t, db.Options{URL: c.config.DatabaseURL, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	c.t.Cleanup(func() { c.Restart(apptest.WithoutWorkers) })
	c.worker, c.a, c.b = c.start("worker"), c.start("web"), c.start("web")
}

func (c *cluster) start(role string) *node {
	c.t.Helper()
	config, line := c.config, wire.To(c.t, c.config.RedisURL)
	config.Data, config.RedisURL = c.t.TempDir(), line.URL
	s, err := startServer(config.Data, environment(config), "--role", role)
	must(c.t, err)
	c.t.Cleanup(func() {
		if s.cmd.ProcessState == nil {
			must(c.t, s.terminate())
			must(c.t, s.wait())
		}
		for line := range strings.Lines(s.log.String()) {
			if strings.Contains(line, c.alarm) {
				c.t.Errorf("the %s node logged: %s", role, line)
			}
		}
	})
	return &node{server: s, redis: line}
}

// crash returns when the process is gone.
func (n *node) crash() {
	n.kill()
	_ = n.wait() // it reports the kill
}

// serving returns a member's client for this node.
func (n *node) serving(member *apptest.Client) *apptest.Client { return member.Via(n.address()) }

// metric returns the value of a series, or "" if there is none.
func (s *server) metric(t *testing.T, series string) string {
	t.Helper()
	response, err := http.Get(s.told("metrics are at "))
	must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(t, err)
	return strings.TrimPrefix(regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(series)+` .*`).FindString(string(page)),
		series+" ")
}

func (c *cluster) rows(from string) int {
	c.t.Helper()
	return dbtest.Count(c.t, c.sql, "SELECT count(*) FROM "+from)
}

// settle waits until the workers have done every job.
func (c *cluster) settle() {
	c.t.Helper()
	jobs := outbox.New(c.sql, slog.New(slog.DiscardHandler))
	eventually(c.t, "the outbox to drain", func() bool {
		pending, _, err := jobs.Backlog(c.t.Context())
		return pending == 0 && err == nil
	})
}

// awaitRedis waits until every node has, or has lost, Redis.
func (c *cluster) awaitRedis(up string) {
	c.t.Helper()
	for _, n := range []*node{c.a, c.b, c.worker} {
		eventually(c.t, "plaza_redis_up to be "+up, func() bool { return n.metric(c.t, "plaza_redis_up") == up })
	}
}
