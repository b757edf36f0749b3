package db_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errRefused = errors.New("refused")

func options(t *testing.T) db.Options { return dbtest.Options(t, new(dbtest.Clock)) }

// withNotes opens a database that has a table to play with.
func withNotes(t *testing.T, opts db.Options) *db.DB {
	database := dbtest.Open(t, opts)
	dbtest.Exec(t, database, `CREATE TABLE notes (
		id     BIGINT PRIMARY KEY,
		n      BIGINT NOT NULL DEFAULT 0,
		name   TEXT UNIQUE,
		parent BIGINT REFERENCES notes (id))`)
	return database
}

func addNote(ctx context.Context, tx *db.Tx, note id.ID) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO notes (id) VALUES ($1)", note)
	return err
}

func wantNotes(t *testing.T, database *db.DB, want ...id.ID) {
	t.Helper()
	all := dbtest.Count(t, database, "SELECT count(*) FROM notes")
	wanted := dbtest.Count(t, database,
		"SELECT count(*) FROM notes WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each($1) j)", db.IDs(want))
	if all != len(want) || wanted != len(want) {
		t.Errorf("there are %d notes, %d of them among %v", all, wanted, want)
	}
}

// await spins until another goroutine has reached a point that gives no signal.
func await(t *testing.T, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

func TestAWriteThatFailsOrPanicsKeepsNothing(t *testing.T) {
	database := withNotes(t, options(t))
	for name, end := range map[string]func(*db.Tx) error{
		"error":         func(*db.Tx) error { return errRefused },
		"panic":         func(*db.Tx) error { panic("bug") },
		"bad statement": func(tx *db.Tx) error { return addNote(t.Context(), tx, 1) },
	} {
		err := database.Write(t.Context(), func(tx *db.Tx) error {
			tx.AfterCommit(func() { t.Errorf("%s: AfterCommit ran", name) })
			return errors.Join(addNote(t.Context(), tx, 1), end(tx))
		})
		if err == nil {
			t.Errorf("%s: the write succeeded", name)
		}
		wantNotes(t, database)
	}
}

func TestAfterCommitRunsBetweenTheCommitAndTheReturn(t *testing.T) {
	database := withNotes(t, options(t))
	ran := false
	err := database.Write(t.Context(), func(tx *db.Tx) error {
		tx.AfterCommit(func() { ran = true; wantNotes(t, database, 1) })
		return addNote(t.Context(), tx, 1)
	})
	if !ran || err != nil {
		t.Errorf("ran: %t, %v", ran, err)
	}
}

func TestACallerWhoLeftBeforehandWritesNothing(t *testing.T) {
	database := withNotes(t, options(t))
	ctx, leave := context.WithCancel(t.Context())
	leave()
	err := database.Write(ctx, func(tx *db.Tx) error { return addNote(t.Context(), tx, 1) })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantNotes(t, database)
}

func TestACallerWhoLeavesBeforeTheCommitStillLearnsOfIt(t *testing.T) {
	database := withNotes(t, options(t))
	ctx, leave := context.WithCancel(t.Context())
	corrected := false
	err := database.Write(ctx, func(tx *db.Tx) error {
		defer leave()
		tx.AfterCommit(func() { corrected = true })
		return addNote(ctx, tx, 1)
	})
	if !corrected || err != nil {
		t.Errorf("AfterCommit ran: %t, %v", corrected, err)
	}
	wantNotes(t, database, 1)
}

func TestReadersCannotWrite(t *testing.T) {
	database := withNotes(t, options(t))
	_, direct := database.ExecContext(t.Context(), "INSERT INTO notes (id) VALUES (1)")
	disguised := database.QueryRowContext(t.Context(), "INSERT INTO notes (id) VALUES (2) RETURNING id").
		Scan(new(id.ID))
	if direct == nil || disguised == nil {
		t.Errorf("got %v and %v", direct, disguised)
	}
	wantNotes(t, database)
}

func TestKeysAreEnforcedAndDuplicatesRecognised(t *testing.T) {
	database := withNotes(t, options(t))
	dbtest.Exec(t, database, "INSERT INTO notes (id, name) VALUES (1, 'a')")
	for values, duplicate := range map[string]bool{"1, 'b', NULL": true, "2, 'a', NULL": true, "2, 'b', 99": false} {
		err := database.Write(t.Context(), func(tx *db.Tx) error {
			_, err := tx.ExecContext(t.Context(), "INSERT INTO notes (id, name, parent) VALUES ("+values+")")
			return err
		})
		if err == nil || db.IsDuplicate(err) != duplicate {
			t.Errorf("%s: %v", values, err)
		}
	}
	err := database.QueryRowContext(t.Context(), "SELECT id FROM notes WHERE id = 2").Scan(new(id.ID))
	if !errors.Is(db.OrAbsent(err, errRefused), errRefused) {
		t.Errorf("got %v", err)
	}
}

func TestIDsBindEveryIDExactly(t *testing.T) {
	database := withNotes(t, options(t))
	stored := db.IDs{-5, 1, 1<<53 + 1, math.MaxInt64}
	for _, note := range append(db.IDs{1 << 53, 2}, stored...) {
		dbtest.Exec(t, database, "INSERT INTO notes (id) VALUES ($1)", note)
	}
	absent := make(db.IDs, 40_000) // more than either engine takes as parameters
	for i := range absent {
		absent[i] = id.ID(100 + i)
	}
	const remove = "DELETE FROM notes WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each($1) j)"
	dbtest.Exec(t, database, remove, db.IDs(nil))
	dbtest.Exec(t, database, remove, slices.Concat(absent, stored, stored))
	wantNotes(t, database, 1<<53, 2)
}

func TestParametersBindByNumberNotByPlace(t *testing.T) {
	database := dbtest.Open(t, options(t))
	got := dbtest.Count(t, database, "SELECT CAST($2 AS BIGINT) - CAST($1 AS BIGINT) + CAST($2 AS BIGINT)", 1, 10)
	if got != 19 {
		t.Errorf("got %d", got)
	}
}

func TestConcurrentWritesFromTwoProcessesAreAllKept(t *testing.T) {
	opts := options(t)
	processes := []*db.DB{withNotes(t, opts), dbtest.Open(t, opts)}
	dbtest.Exec(t, processes[0], "INSERT INTO notes (id) VALUES (1)")
	const writes = 100
	var writers sync.WaitGroup
	for i := range writes {
		writers.Go(func() {
			err := processes[i%2].Write(t.Context(), func(tx *db.Tx) error {
				_, err := tx.ExecContext(t.Context(), "UPDATE notes SET n = n + 1 WHERE id = 1")
				return errors.Join(err, addNote(t.Context(), tx, tx.NewID()))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n := dbtest.Count(t, processes[0], "SELECT max(n) + count(*) - 1 FROM notes"); n != 2*writes {
		t.Errorf("%d of %d changes were kept", n, 2*writes)
	}
}

func TestConcurrentCloseFinishesTheWriteUnderWayAndRefusesTheNext(t *testing.T) {
	opts := options(t)
	database := withNotes(t, opts)
	closed := make(chan error)
	err := database.Write(t.Context(), func(tx *db.Tx) error {
		go func() { closed <- database.Close() }()
		for !database.Closing() {
			runtime.Gosched()
		}
		return addNote(t.Context(), tx, 1)
	})
	if err := errors.Join(err, <-closed); err != nil {
		t.Fatal(err)
	}
	if err := database.Write(t.Context(), func(tx *db.Tx) error { return addNote(t.Context(), tx, 2) }); err == nil {
		t.Error("a closed database took a write")
	}
	wantNotes(t, dbtest.Open(t, opts), 1)
}

func TestWriteUntilDoneRepeatsUntilNothingChangesOrAStepFails(t *testing.T) {
	database := dbtest.Open(t, options(t))
	for _, last := range []error{nil, errRefused} {
		steps := 0
		err := database.WriteUntilDone(t.Context(), func(*db.Tx) (int64, error) {
			if steps++; steps == 3 {
				return 0, last
			}
			return 1, nil
		})
		if steps != 3 || !errors.Is(err, last) {
			t.Errorf("%d steps, %v", steps, err)
		}
	}
}

func ExampleIDs() {
	fmt.Println(db.IDs{1, 3}.Value())
	// Output: {"1":0,"3":0} <nil>
}
