package db_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

func postgresWithNotes(t *testing.T) *db.DB {
	opts := options(t)
	if opts.URL == "" {
		t.Skip("set PLAZA_DATABASE_URL to test PostgreSQL")
	}
	return withNotes(t, opts)
}

func TestConcurrentDeadlockIsRetriedAndTakesEffectOnce(t *testing.T) {
	database := postgresWithNotes(t)
	dbtest.Exec(t, database, "INSERT INTO notes (id) VALUES (1), (2)")
	var runs, afterCommits atomic.Int64
	var holding, writers sync.WaitGroup
	holding.Add(2)
	for _, order := range [][2]int{{1, 2}, {2, 1}} {
		meet := sync.OnceFunc(func() { holding.Done(); holding.Wait() })
		writers.Go(func() {
			err := database.Write(t.Context(), func(tx *db.Tx) error {
				runs.Add(1)
				tx.AfterCommit(func() { afterCommits.Add(1) })
				_, first := tx.ExecContext(t.Context(), "UPDATE notes SET n = n + 1 WHERE id = $1", order[0])
				meet()
				_, second := tx.ExecContext(t.Context(), "UPDATE notes SET n = n + 1 WHERE id = $1", order[1])
				return errors.Join(first, second)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	twice := dbtest.Count(t, database, "SELECT count(*) FROM notes WHERE n = 2")
	if twice != 2 || runs.Load() < 3 || afterCommits.Load() != 2 {
		t.Errorf("%d notes were changed twice, by %d runs, with %d calls after commit", twice, runs.Load(),
			afterCommits.Load())
	}
}

func TestOnlyDeadlocksAreRetriedAndNotForEver(t *testing.T) {
	database := postgresWithNotes(t)
	for condition, want := range map[string]int{"deadlock_detected": db.DeadlockTries, "unique_violation": 1} {
		runs := 0
		err := database.Write(t.Context(), func(tx *db.Tx) error {
			runs++
			_, err := tx.ExecContext(t.Context(), "DO $$ BEGIN RAISE "+condition+"; END $$")
			return err
		})
		if runs != want || err == nil {
			t.Errorf("%s: %d runs, %v", condition, runs, err)
		}
	}
}

func TestAMalformedURLIsRefusedWithoutQuotingItsPassword(t *testing.T) {
	_, err := db.Open(t.Context(), db.Options{URL: "postgres://plaza:hunter2@[unclosed/plaza"})
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestTheURLMayAskForAServerThatWrites(t *testing.T) {
	opts := options(t)
	if opts.URL == "" {
		t.Skip("set PLAZA_DATABASE_URL to test PostgreSQL")
	}
	opts.URL += "&target_session_attrs=read-write&statement_timeout=45s"
	database := withNotes(t, opts)
	dbtest.Exec(t, database, "INSERT INTO notes (id) VALUES (1)")
	if dbtest.Count(t, database, "SELECT count(*) FROM notes WHERE current_setting('statement_timeout') = '45s'") != 1 {
		t.Error("a reader lacks the note, or the URL's setting")
	}
	if _, err := database.ExecContext(t.Context(), "DELETE FROM notes"); err == nil {
		t.Error("a reader could write")
	}
}

func TestABusyServerLeavesRoomForACommandInPgBouncersDefaultPool(t *testing.T) {
	opts := options(t)
	if opts.URL == "" || os.Getenv("PLAZA_TEST_PGBOUNCER") == "" {
		t.Skip("this test needs PLAZA_DATABASE_URL and PLAZA_TEST_PGBOUNCER; see scripts/services")
	}
	pooler, _, _ := strings.Cut(os.Getenv("PLAZA_TEST_PGBOUNCER"), "/postgres?")
	_, query, _ := strings.Cut(opts.URL, "?")
	opts.URL = pooler + "/defaults?" + query
	server := dbtest.Open(t, opts)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	unlock, err := server.AcquireClusterLock(ctx, false)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()

	hold := func(q db.Querier) error {
		_, err := q.ExecContext(ctx, "SELECT pg_sleep(0.05)")
		return err
	}
	failures := make([]error, 30)
	var busy sync.WaitGroup
	for i := range len(failures) / 2 {
		busy.Go(func() { failures[2*i] = hold(server) })
		busy.Go(func() { failures[2*i+1] = server.Write(ctx, func(tx *db.Tx) error { return hold(tx) }) })
	}
	busy.Wait()
	command, err := db.Open(ctx, opts)
	if err != nil {
		t.Fatal(err)
	}
	heartbeat := server.WritePriority(ctx, func(tx *db.Tx) error { return hold(tx) })
	if err := errors.Join(errors.Join(failures...), heartbeat, hold(command), command.Close()); err != nil {
		t.Error(err)
	}
}
