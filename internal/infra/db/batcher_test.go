package db_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

func TestConcurrentWritesOnOneRowShareCommitsAndFailAlone(t *testing.T) {
	t.Parallel()
	if !dbtest.OnPostgres() {
		t.Skip("all of SQLite's writes share their commits")
	}
	database := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock)))
	dbtest.Exec(t, database, "CREATE TABLE crowd (n BIGINT CHECK (n <> 5), tx BIGINT DEFAULT txid_current())")
	refused, release := errors.New("refused"), make(chan struct{})
	var writing sync.WaitGroup
	for n := range 20 {
		writing.Go(func() {
			err := database.WriteOn(t.Context(), "row", func(tx *db.Tx) error {
				<-release
				_, err := tx.ExecContext(t.Context(), "INSERT INTO crowd (n) VALUES ($1)", n)
				switch n {
				case 10:
					return refused
				case 15:
					panic("one call's bug")
				}
				return err
			})
			if failed := err != nil; failed != (n%5 == 0 && n > 0) || errors.Is(err, refused) != (n == 10) {
				t.Errorf("write %d: %v", n, err)
			}
		})
		for database.Crowding("row") != n { // the first is running, and the others queue in order
			time.Sleep(time.Millisecond)
		}
	}
	close(release)
	writing.Wait()
	// The first alone, and then the four stretches between the failures.
	rows, commits := dbtest.Count(t, database, "SELECT count(*) FROM crowd"), dbtest.Count(t, database,
		"SELECT count(DISTINCT tx) FROM crowd")
	if rows != 17 || commits != 5 {
		t.Errorf("%d rows in %d commits", rows, commits)
	}
}

func TestConcurrentWriteWhoseCallerHasLeftSpoilsNoBatch(t *testing.T) {
	t.Parallel()
	if !dbtest.OnPostgres() {
		t.Skip("SQLite has one queue for all rows")
	}
	database := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock)))
	left, leave := context.WithCancel(t.Context())
	release, runs := make(chan struct{}), [4]int{}
	var writing sync.WaitGroup
	for n, ctx := range []context.Context{t.Context(), t.Context(), left, t.Context()} {
		writing.Go(func() {
			err := database.WriteOn(ctx, "row", func(*db.Tx) error { <-release; runs[n]++; return ctx.Err() })
			if !errors.Is(err, ctx.Err()) {
				t.Errorf("write %d: %v", n, err)
			}
		})
		for database.Crowding("row") != n {
			time.Sleep(time.Millisecond)
		}
	}
	leave()
	close(release)
	if writing.Wait(); runs != [4]int{1, 1, 0, 1} {
		t.Errorf("the writes ran %v times", runs)
	}
}

func TestAServerThatMustBeAloneSharesItsDatabaseWithNone(t *testing.T) {
	t.Parallel()
	if !dbtest.OnPostgres() {
		t.Skip("SQLite's folder has a lock of its own")
	}
	database := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock)))
	for _, c := range []struct{ first, second, admitted bool }{
		{false, false, true}, {true, false, false}, {false, true, false},
	} {
		leave, err := database.AcquireClusterLock(t.Context(), c.first)
		if err != nil {
			t.Fatal(err)
		}
		leaveToo, err := database.AcquireClusterLock(t.Context(), c.second)
		if (err == nil) != c.admitted || err != nil && !errors.Is(err, db.ErrClusterLocked) {
			t.Errorf("%+v: %v", c, err)
		} else if err == nil {
			leaveToo()
		}
		leave()
	}
}

func TestAHeartbeatPassesWritersThatHoldEveryConnection(t *testing.T) {
	if !dbtest.OnPostgres() {
		t.Skip("SQLite has one writer")
	}
	const pool = 10
	opts := dbtest.Options(t, new(dbtest.Clock))
	opts.URL += "&pool_size=10" // also behind a pooler
	database := dbtest.Open(t, opts)
	holding, release := make(chan struct{}, 2*pool), make(chan struct{})
	var writing sync.WaitGroup
	defer writing.Wait()
	defer close(release)
	for range 2 * pool {
		writing.Go(func() {
			err := database.Write(t.Context(), func(*db.Tx) error { holding <- struct{}{}; <-release; return nil })
			if err != nil {
				t.Error(err)
			}
		})
	}
	for range pool {
		<-holding
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := database.WritePriority(ctx, func(*db.Tx) error { return nil }); err != nil {
		t.Error(err)
	}
}
