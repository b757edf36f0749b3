package db_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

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
