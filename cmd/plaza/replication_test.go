//go:build unix && e2e

package main

import (
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// startStandby copies the PostgreSQL at a URL, and streams from it.
func startStandby(t *testing.T, primary string) *daemon {
	t.Helper()
	d, bin := newDaemon(t, "PLAZA_TEST_POSTGRES")
	out, err := d.prepare(filepath.Join(bin, "pg_basebackup"), "-D", "cluster", "-d", primary, "--write-recovery-conf",
		"--checkpoint=fast", "--no-sync", "--no-manifest").CombinedOutput()
	if err != nil {
		t.Fatalf("pg_basebackup: %v\n%s", err, out)
	}
	d.runPostgres(bin)
	d.await("EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming')")
	return d
}

// skipWithoutCluster saves starting servers for a test that would skip after that.
func skipWithoutCluster(t *testing.T) {
	t.Helper()
	if os.Getenv("PLAZA_REDIS_URL") == "" || os.Getenv("PLAZA_S3_URL") == "" {
		t.Skip("this test needs Redis and S3; see scripts/services")
	}
}

func (d *daemon) connected(use func(*pgx.Conn) error) {
	d.t.Helper()
	conn, err := pgx.Connect(d.t.Context(), d.url)
	must(d.t, err)
	must(d.t, use(conn))
	must(d.t, conn.Close(d.t.Context()))
}

// exec runs statements as PostgreSQL's superuser.
func (d *daemon) exec(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		d.connected(func(conn *pgx.Conn) error {
			_, err := conn.Exec(d.t.Context(), statement)
			return err
		})
	}
}

// await waits until an SQL condition holds.
func (d *daemon) await(condition string) {
	d.t.Helper()
	d.connected(func(conn *pgx.Conn) error {
		eventually(d.t, condition, func() (holds bool) {
			must(d.t, conn.QueryRow(d.t.Context(), "SELECT "+condition).Scan(&holds))
			return holds
		})
		return nil
	})
}

func (d *daemon) configure(setting string) {
	d.t.Helper()
	d.exec("ALTER SYSTEM SET "+setting, "SELECT pg_reload_conf()")
}

func (d *daemon) pauseReplay() {
	d.t.Helper()
	d.exec("SELECT pg_wal_replay_pause()")
	d.await("pg_get_wal_replay_pause_state() = 'paused'")
}

func (d *daemon) promote() {
	d.t.Helper()
	d.exec("SELECT pg_promote()")
}

// allHosts returns one URL that names the hosts of several.
func allHosts(t *testing.T, addresses ...string) string {
	t.Helper()
	var hosts []string
	for _, address := range addresses {
		u, err := url.Parse(address)
		must(t, err)
		hosts = append(hosts, u.Host)
	}
	return strings.Replace(addresses[0], hosts[0], strings.Join(hosts, ","), 1)
}

func openWithStandbys(t *testing.T, primary, standbys string) *db.DB {
	t.Helper()
	return dbtest.Open(t,
		db.Options{URL: primary, StandbyURL: standbys, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
}
