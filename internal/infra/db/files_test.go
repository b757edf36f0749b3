package db_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

func TestTheMainFileOfAQuietDatabaseIsWhole(t *testing.T) {
	t.Parallel()
	opts := sqliteOptions(t)
	database := dbtest.Open(t, opts)
	dbtest.Exec(t, database, "CREATE TABLE late AS SELECT 'written a moment ago' AS body")
	var content []byte
	for deadline := time.Now().Add(30 * time.Second); !bytes.Contains(content, []byte("written a moment ago")); {
		if time.Now().After(deadline) {
			t.Fatal("the write is still only in the WAL")
		}
		time.Sleep(250 * time.Millisecond)
		err := database.Write(t.Context(), func(*db.Tx) (err error) { // so that no checkpoint is under way
			content, err = os.ReadFile(filepath.Join(opts.Folder, db.FileName))
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	copied := sqliteOptions(t)
	err := os.WriteFile(filepath.Join(copied.Folder, db.FileName), content, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	if rows := dbtest.Count(t, dbtest.Open(t, copied), "SELECT count(*) FROM late"); rows != 1 {
		t.Errorf("the copy has %d rows", rows)
	}
}

func TestCommitsAskForAFullSync(t *testing.T) {
	database := dbtest.Open(t, sqliteOptions(t))
	for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
		var on bool
		err := database.Write(t.Context(), func(tx *db.Tx) error {
			return tx.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&on)
		})
		if !on || err != nil {
			t.Errorf("%s is %v: %v", pragma, on, err)
		}
	}
}
