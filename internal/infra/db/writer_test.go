package db_test

import (
	"context"
	"errors"
	"sync"
	"syscall"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// sqliteOptions is for what only SQLite does, whichever engine the suite uses.
func sqliteOptions(t *testing.T) db.Options {
	return db.Options{Folder: t.TempDir(), Now: new(dbtest.Clock).Now}
}

// line is a queue of writes behind one that holds up the writer.
type line struct {
	t        *testing.T
	database *db.DB
	gate     chan struct{}
	writes   sync.WaitGroup
	joined   int
}

func newLine(t *testing.T) *line {
	l := &line{t: t, database: withNotes(t, sqliteOptions(t)), gate: make(chan struct{})}
	holding := make(chan struct{})
	l.writes.Go(func() {
		// Its outcome is its batch's, which the tests learn from the others.
		_ = l.database.Write(t.Context(), func(*db.Tx) error { close(holding); <-l.gate; return nil })
	})
	<-holding
	return l
}

// join queues a write, whose outcome can be read after run.
func (l *line) join(ctx context.Context, fn func(*db.Tx) error) *error {
	outcome := new(error)
	l.writes.Go(func() { *outcome = l.database.Write(ctx, fn) })
	l.joined++
	await(l.t, func() bool { return l.database.Queued() == l.joined })
	return outcome
}

func (l *line) add(note id.ID, then func() error) *error {
	return l.join(l.t.Context(), func(tx *db.Tx) error { return errors.Join(addNote(l.t.Context(), tx, note), then()) })
}

func (l *line) run() {
	close(l.gate)
	l.writes.Wait()
}

func succeed() error { return nil }

func TestConcurrentWritesShareCommits(t *testing.T) {
	l := newLine(t)
	const writes = 100
	committedBefore := map[int]bool{} // differs between any two batches
	for note := range id.ID(writes) {
		l.add(note, func() error {
			var n int
			err := l.database.QueryRowContext(t.Context(), "SELECT count(*) FROM notes").Scan(&n)
			committedBefore[n] = true
			return err
		})
	}
	l.run()
	kept := dbtest.Count(t, l.database, "SELECT count(*) FROM notes")
	if kept != writes || len(committedBefore) > writes/2 {
		t.Errorf("%d writes were kept, in %d commits", kept, len(committedBefore))
	}
}

func TestConcurrentNeighboursAreNotSpoiledByABadWrite(t *testing.T) {
	l := newLine(t)
	leftInLine, leave := context.WithCancel(t.Context())
	leftMidway, leaveMidway := context.WithCancel(t.Context())

	first := l.add(1, succeed)
	refused := l.add(2, func() error { return errRefused })
	panicked := l.add(3, func() error { panic("bug") })
	duplicate := l.add(1, succeed)
	left := l.join(leftInLine, func(tx *db.Tx) error { return addNote(t.Context(), tx, 4) })
	begun := l.join(leftMidway, func(tx *db.Tx) error { leaveMidway(); return addNote(leftMidway, tx, 5) })
	last := l.add(6, succeed)
	leave()
	l.run()

	if err := errors.Join(*first, *begun, *last); err != nil {
		t.Error(err)
	}
	if !errors.Is(*refused, errRefused) || *panicked == nil || !db.IsDuplicate(*duplicate) ||
		!errors.Is(*left, context.Canceled) {
		t.Errorf("refused: %v\npanicked: %v\nduplicate: %v\nleft: %v", *refused, *panicked, *duplicate, *left)
	}
	wantNotes(t, l.database, 1, 5, 6)
}

func TestConcurrentWritesAreToldTheTruthWhenTheirCommitFails(t *testing.T) {
	l := newLine(t)
	outcomes := map[id.ID]*error{1: l.add(1, succeed)}
	spoiler := l.join(t.Context(), func(tx *db.Tx) error {
		tx.AfterCommit(func() { t.Error("AfterCommit ran") })
		_, deferring := tx.ExecContext(t.Context(), "PRAGMA defer_foreign_keys = ON")
		_, inserting := tx.ExecContext(t.Context(), "INSERT INTO notes (id, parent) VALUES (2, 99)")
		return errors.Join(deferring, inserting)
	})
	outcomes[3] = l.add(3, succeed)
	l.run()

	if *spoiler == nil {
		t.Error("a write that cannot commit succeeded")
	}
	dbtest.Exec(t, l.database, "INSERT INTO notes (id) VALUES (4)")
	acknowledged := []id.ID{4}
	for note, err := range outcomes {
		if *err == nil { // on a slow machine it had a batch of its own
			acknowledged = append(acknowledged, note)
		}
	}
	wantNotes(t, l.database, acknowledged...)
}

func TestConcurrentWritesLearnWhatEndedTheirTransaction(t *testing.T) {
	l := newLine(t)
	neighbour := l.add(1, succeed)
	l.join(t.Context(), func(tx *db.Tx) error { // as SQLite may when the disk is full
		_, err := tx.ExecContext(t.Context(), "ROLLBACK")
		return errors.Join(err, syscall.ENOSPC)
	})
	l.run()
	kept := dbtest.Count(t, l.database, "SELECT count(*) FROM notes") == 1
	if kept != (*neighbour == nil) || !kept && !db.IsFull(*neighbour) {
		t.Errorf("kept: %v, and told: %v", kept, *neighbour)
	}
}

func TestConcurrentWriteBeyondAFullQueueIsRefusedAsBusy(t *testing.T) {
	l := newLine(t)
	nothing := func(*db.Tx) error { return nil }
	var outcomes []*error
	for range db.MaxQueued {
		outcomes = append(outcomes, l.join(t.Context(), nothing))
	}
	err := l.database.Write(t.Context(), nothing)
	if !errors.Is(err, fault.ErrBusy) || fault.From(err).RetryAfter == 0 {
		t.Errorf("got %v", err)
	}
	l.run()
	for _, err := range outcomes {
		if *err != nil {
			t.Fatal(*err)
		}
	}
}

func TestSQLiteSyncsEveryCommit(t *testing.T) {
	database := dbtest.Open(t, sqliteOptions(t))
	for pragma, want := range map[string]string{
		"synchronous": "2" /* FULL */, "journal_mode": "wal", "foreign_keys": "1",
	} {
		var got string
		err := database.Write(t.Context(), func(tx *db.Tx) error {
			return tx.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got)
		})
		if got != want || err != nil {
			t.Errorf("%s is %q, %v; want %s", pragma, got, err, want)
		}
	}
}
