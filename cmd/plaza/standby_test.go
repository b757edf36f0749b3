//go:build unix && e2e

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/wire"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// notes is a database with a table of numbers, which is read through Standby.
type notes struct {
	*db.DB

	t *testing.T
}

func openNotes(t *testing.T, primary, standbys string) *notes {
	t.Helper()
	n := &notes{DB: openWithStandbys(t, primary, standbys), t: t}
	dbtest.Exec(t, n.DB, "CREATE TABLE IF NOT EXISTS notes (n BIGINT PRIMARY KEY)")
	return n
}

// writeAndRead reports a note that cannot be read straight after its commit, and says whether a standby answered.
func (n *notes) writeAndRead() (byStandby bool) {
	n.t.Helper()
	ctx, note := n.t.Context(), rand.Int64()
	err := n.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.ExecContext(ctx, "INSERT INTO notes VALUES ($1)", note)
		return err
	})
	var found bool
	err = errors.Join(err, n.Standby().QueryRowContext(ctx,
		"SELECT pg_is_in_recovery(), EXISTS (SELECT FROM notes WHERE n = $1)", note).Scan(&byStandby, &found))
	if err != nil || !found {
		n.t.Errorf("note %d: found %t, by a standby %t, error %v", note, found, byStandby, err)
	}
	return byStandby
}

func (n *notes) awaitStandby() {
	n.t.Helper()
	eventually(n.t, "a standby to answer", n.writeAndRead)
}

// awaitPassedOver waits until the first standby is passed over for a reason.
func (n *notes) awaitPassedOver(reason string) {
	n.t.Helper()
	eventually(n.t, "the standby to be passed over with: "+reason, func() bool {
		return strings.Contains(fmt.Sprint(n.StandbyStats().Standbys[0].Err), reason)
	})
	apptest.Equal(n.t, "a standby answered", n.writeAndRead(), false)
}

func TestAStandbyAnswersOnlyWithEveryEarlierCommit(t *testing.T) {
	t.Parallel()
	primary := startPostgres(t)
	standby := startStandby(t, primary.url)
	line := wire.To(t, standby.url)
	line.Cut()
	n := openNotes(t, primary.url, line.URL)
	apptest.Equal(t, "a standby that is down from the start answered", n.writeAndRead(), false)
	line.Mend()
	n.awaitStandby()

	var byStandby, reads atomic.Int64
	eventually(t, "the standby to answer among constant writes", func() bool {
		apptest.Together(8, func(int) {
			for range 25 {
				if reads.Add(1); n.writeAndRead() {
					byStandby.Add(1)
				}
			}
		})
		return byStandby.Load() >= 150
	})
	t.Logf("the standby answered %d of %d reads that followed a write", byStandby.Load(), reads.Load())

	for name, trouble := range map[string]struct{ begin, end func() }{
		"paused":  {standby.pauseReplay, func() { standby.exec("SELECT pg_wal_replay_resume()") }},
		"hanging": {line.Stall, line.Mend},
		"cut off": {line.Cut, line.Mend},
	} {
		trouble.begin()
		apptest.Equal(t, "a standby that is "+name+" answered", n.writeAndRead(), false)
		eventually(t, "it to be passed over", func() bool { return n.StandbyStats().Standbys[0].Err != nil })
		trouble.end()
		n.awaitStandby()
	}

	// The standby has sent many rows by the time that it stops at the last.
	const stopping = `SELECT pg_is_in_recovery() FROM generate_series(1, 5000) i WHERE EXISTS (SELECT FROM notes)
		AND pg_sleep(CASE WHEN i = 5000 AND pg_is_in_recovery() THEN 600 ELSE 0 END) IS NOT NULL`
	primaryTakesOver := func() {
		rows, err := db.Column[bool](t.Context(), n.Standby(), stopping)
		apptest.Equal(t, "the error", err, nil)
		apptest.Equal(t, "rows from the primary", strings.Count(fmt.Sprint(rows), "false"), 5000)
		apptest.Equal(t, "rows", len(rows), 5000)
	}
	standby.configure("max_standby_streaming_delay = 0")
	n.awaitStandby()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for dbtest.Count(t, n.DB, "SELECT count(*) FROM notes WHERE n = 0") == 0 { // in case the standby just lags
			primaryTakesOver()
		}
	}()
	standby.await("EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep')")
	primary.exec("BEGIN; LOCK notes; INSERT INTO notes VALUES (0); COMMIT")
	<-done
	standby.await("(SELECT sum(confl_lock) FROM pg_stat_database_conflicts) > 0")

	n.awaitStandby()
	eventually(t, "a query that hangs to rest the standby", func() bool {
		primaryTakesOver()
		return strings.Contains(fmt.Sprint(n.StandbyStats().Standbys[0].Err), "took over")
	})
	apptest.Equal(t, "a resting standby answered", n.writeAndRead(), false)
}

func TestAStandbyOfAnotherHistoryIsNeverRead(t *testing.T) {
	t.Parallel()
	old, stranger := startPostgres(t), startPostgres(t)
	old.exec("CREATE ROLE site LOGIN", "GRANT ALL ON SCHEMA public TO site", "CREATE SCHEMA other AUTHORIZATION site")
	promoted, left := startStandby(t, old.url), startStandby(t, old.url)
	asSite := func(d *daemon) string { return strings.Replace(d.url, "plaza@", "site@", 1) }
	doctor := func(standbys ...string) string {
		command := exec.Command("plaza", "doctor")
		command.Env = []string{
			"PLAZA_DATA=" + t.TempDir(), "PLAZA_FFMPEG=off", "PLAZA_LISTEN=127.0.0.1:0",
			"PLAZA_DATABASE_URL=" + asSite(old), "PLAZA_DATABASE_REPLICA_URL=" + allHosts(t, standbys...),
		}
		out, _ := command.CombinedOutput() // it fails if it finds a problem
		return strings.Join(strings.Fields(string(out)), " ")
	}

	n := openNotes(t, asSite(old), asSite(promoted))
	n.awaitPassedOver("pg_read_all_stats")
	apptest.Contains(t, doctor(asSite(promoted)), "GRANT pg_read_all_stats", true)
	old.exec("GRANT pg_read_all_stats TO site")
	n.awaitStandby()
	eventually(t, "the doctor to tell the standby from the primary", func() bool {
		said := doctor(asSite(promoted), asSite(old))
		return strings.Contains(said, promoted.port+" is current") && strings.Contains(said, old.port+" is a primary")
	})

	openNotes(t, stranger.url, left.url).awaitPassedOver("another cluster")
	openNotes(t, asSite(old), asSite(left)+"&search_path=other").awaitPassedOver("another database or schema")
	promoted.promote()
	apptest.Equal(t, "a promoted standby answered", n.writeAndRead(), false)
	n.awaitPassedOver("not a standby")
	old.exec("SELECT pg_switch_wal()", "CREATE TABLE diverged ()") // so that by its offset alone, left seems current
	left.await("to_regclass('diverged') IS NOT NULL")
	openNotes(t, asSite(promoted), asSite(left)).awaitPassedOver("another timeline")
}

func TestAPromotionIsFollowedAlthoughTheOldPrimaryFellSilent(t *testing.T) {
	t.Parallel()
	old := startPostgres(t)
	next, other := startStandby(t, old.url), startStandby(t, old.url)
	line := wire.To(t, old.url)
	all := allHosts(t, line.URL, next.url, other.url)
	n := openNotes(t, all, all)
	unlock, err := n.AcquireClusterLock(t.Context(), true)
	must(t, err)
	defer unlock()
	quiet := openWithStandbys(t, all, "") // it must close cleanly, although its idle reader has been cut
	must(t, quiet.Ping(t.Context()))
	ports := map[string]bool{}
	eventually(t, "both standbys to answer", func() bool {
		var port string
		must(t, n.Standby().QueryRowContext(t.Context(), "SELECT current_setting('port')").Scan(&port))
		ports[port] = true
		return ports[next.port] && ports[other.port]
	})

	line.Stall()
	old.stop(syscall.SIGINT) // which sends the standbys all that it wrote
	waiting := make(chan error, 1)
	go func() { waiting <- n.WritePriority(t.Context(), func(*db.Tx) error { return nil }) }()
	next.promote()
	other.configure("primary_conninfo = '" + next.url + "'")
	for _, database := range []*db.DB{n.DB, quiet} {
		eventually(t, "a write that cannot wait for the old primary", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 250*time.Millisecond)
			defer cancel()
			return database.Write(ctx, func(*db.Tx) error { return nil }) == nil
		})
	}
	if err := <-waiting; err != nil && !db.IsUnavailable(err) {
		t.Errorf("the write that was waiting for the old primary: %v", err)
	}
	next.await("EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory')")
	n.awaitStandby()
}
