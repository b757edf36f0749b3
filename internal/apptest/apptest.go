// Package apptest starts the real application on a real database, so that a
// test can act through its routes as members do.
package apptest

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/lang"
	"plaza/internal/feature/feed"
	"plaza/internal/infra/blob/s3/s3test"
	"plaza/internal/infra/broker/brokertest"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/redis/redistest"
	"plaza/internal/ops"
)

// Site is a running site. At the end of its test it must have logged no error,
// every count must agree with its facts, and deleted members must be erased.
type Site struct {
	*app.Site

	Clock *dbtest.Clock

	t         testing.TB
	config    Config
	log       logBuffer
	transport *http.Transport
	serial    atomic.Int64 // numbers the members of a crowd
}

// Config is what a site starts with.
type Config struct {
	config.Settings
	config.ServerSettings

	Feeds     feed.Tuning
	Paused    bool
	Strings   fs.FS
	Extension app.Extension
	// Damaged skips the checks at the end, for a test that breaks things on purpose.
	Damaged bool
}

// Option changes a site's configuration.
type Option func(*Config)

// RateLimits switches the rate limits on.
func RateLimits(c *Config) { c.RateLimits = "on" }

// WithoutWorkers leaves events and schedules waiting until Drain is called.
func WithoutWorkers(c *Config) { c.Paused = true }

// WithWorkers undoes WithoutWorkers.
func WithWorkers(c *Config) { c.Paused = false }

// WebNode gives the site the web role, and skips the test without the servers which that needs.
func WebNode(t testing.TB) Option {
	return func(c *Config) {
		if c.DatabaseURL == "" || c.RedisURL == "" || c.S3URL == "" {
			t.Skip("this test needs PostgreSQL, Redis and S3; see scripts/services")
		}
		c.Role = "web"
	}
}

// Damaged allows logged errors and wrong counts.
func Damaged(c *Config) { c.Damaged = true }

// Start runs a new, empty site until the test ends.
func Start(t testing.TB, opts ...Option) *Site {
	t.Helper()
	debug.SetGCPercent(400) // tests have memory to spare, but not time
	s := &Site{Clock: new(dbtest.Clock), t: t, transport: &http.Transport{MaxIdleConnsPerHost: 64}, config: Config{
		Settings:       config.Settings{Data: dbtest.Folder(t), DatabaseURL: dbtest.URL(t), RemoteImages: "link"},
		ServerSettings: config.ServerSettings{Listen: "127.0.0.1:0", RateLimits: "off", Role: "all"},
	}}
	s.Clock.SkipNearHour()
	s.config.S3URL, s.config.Captcha = s3test.URL(), "off"
	s.config.NATSURL = brokertest.URL(t)
	s.config.RedisURL = redistest.URL()
	s.start(opts)
	t.Cleanup(s.finish)
	s.shareSigningKey()
	return s
}

// Restart stops the site and starts it on the same data. Its clients follow it
// to its new port.
func (s *Site) Restart(opts ...Option) {
	s.t.Helper()
	s.stop()
	s.start(opts)
}

// Drain runs every event and schedule that is due, and waits until searches show it.
func (s *Site) Drain() {
	s.t.Helper()
	s.drainOutbox()
	s.drainSearch()
}

func (s *Site) drainOutbox() {
	s.t.Helper()
	for {
		begun := s.Webhooks.Wait()
		if err := s.Outbox.Drain(context.Background()); err != nil {
			s.t.Errorf("drain the outbox: %v", err)
		}
		if s.Webhooks.Wait() == begun { // a turn leaves jobs behind, and jobs start turns
			return
		}
	}
}

// Log returns all that the site has logged, as text.
func (s *Site) Log() string { return s.log.String() }

// Exec runs one writing statement behind the site's back, and empties its caches.
func (s *Site) Exec(statement string, args ...any) {
	s.t.Helper()
	dbtest.Exec(s.t, s.DB, statement, args...)
	s.Caches.Flush()
}

// AwaitEpoch waits until the site trusts Redis again after emptying its caches, if it has one.
func (s *Site) AwaitEpoch() {
	s.t.Helper()
	for deadline := time.Now().Add(patience); s.Redis != nil; time.Sleep(time.Millisecond) {
		if _, trusted := s.Redis.Epoch(); trusted {
			return
		} else if time.Now().After(deadline) {
			s.t.Fatal("the site does not trust Redis")
		}
	}
}

// Rows counts what `SELECT count(*) FROM from` finds.
func (s *Site) Rows(from string, args ...any) int {
	s.t.Helper()
	return dbtest.Count(s.t, s.DB, "SELECT count(*) FROM "+from, args...)
}

// Strings returns the built-in catalogue, which is loaded once.
var Strings = sync.OnceValues(func() (*lang.Catalog, error) { return app.LoadStrings() })

func (s *Site) start(opts []Option) {
	s.t.Helper()
	for _, opt := range opts {
		opt(&s.config)
	}
	log := slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	catalog, err := Strings()
	if s.config.Strings != nil {
		catalog, err = app.LoadStrings(s.config.Strings)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.Site, err = app.Start(context.Background(), s.config.Settings, s.config.ServerSettings, app.Env{
		Log: log, Now: s.Clock.Now, Feeds: s.config.Feeds, Paused: s.config.Paused, NoSync: true,
		Strings: catalog, Extension: s.config.Extension, Archiver: ops.NewArchiver,
	})
	if err != nil {
		s.t.Fatalf("start the site: %v", err)
	}
}

func (s *Site) stop() {
	s.t.Helper()
	s.transport.CloseIdleConnections()
	if err := s.Stop(); err != nil {
		s.t.Errorf("stop the site: %v", err)
	}
}

func (s *Site) finish() {
	if s.Site == nil {
		return // a restart failed
	}
	if s.config.Damaged {
		s.stop()
		return
	}
	s.drainOutbox()
	mismatches, err := s.Checks.Run(context.Background())
	if len(mismatches) > 0 || err != nil {
		s.t.Errorf("check the counts: %v, %v", mismatches, err)
	}
	s.checkErasure()
	failures, err := s.Outbox.Failures(context.Background(), 10)
	// A test that moves the clock leaves letters that are out of date.
	failures = slices.DeleteFunc(failures, func(f outbox.Failure) bool { return f.GivenUp })
	if len(failures) > 0 || err != nil {
		s.t.Errorf("jobs failed: %+v, %v", failures, err)
	}
	s.stop()
	for line := range strings.Lines(s.Log()) {
		if strings.Contains(line, " level=ERROR ") {
			s.t.Errorf("the site logged: %s", line)
		}
	}
}

type logBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
