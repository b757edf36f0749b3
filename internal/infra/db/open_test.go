package db_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

func mustClose(t *testing.T, database *db.DB) {
	t.Helper()
	if err := database.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	opts := options(t)
	newer := dbtest.Open(t, opts)
	dbtest.Exec(t, newer, "INSERT INTO migrations (version_id, is_applied) VALUES (9999, TRUE)")
	state := func() []byte {
		var state []byte
		var err error
		if opts.URL == "" {
			state, err = os.ReadFile(filepath.Join(opts.Folder, db.FileName))
		} else {
			err = newer.QueryRowContext(t.Context(),
				"SELECT (SELECT count(*) FROM migrations) || ' ' || (SELECT count(*) FROM nodes)").Scan(&state)
		}
		if err != nil {
			t.Fatal(err)
		}
		return state
	}
	if opts.URL == "" {
		mustClose(t, newer)
	}

	before := state()
	if _, err := db.Open(t.Context(), opts); !errors.Is(err, db.ErrNewer) {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(before, state()) {
		t.Error("the database was changed")
	}
}

func TestAFileThatIsNoDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	opts := sqliteOptions(t)
	path, content := filepath.Join(opts.Folder, db.FileName), bytes.Repeat([]byte("someone's notes\n"), 100)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Open(t.Context(), opts); err == nil {
		t.Error("it opened")
	}
	if after, err := os.ReadFile(path); !bytes.Equal(after, content) || err != nil {
		t.Errorf("the file was changed: %v", err)
	}
}

// Each DB has connections and lock files of its own, as a process would.
func TestConcurrentOpensOfANewDatabaseMigrateOnceAndGetDistinctNumbers(t *testing.T) {
	opts := options(t)
	opened := make([]*db.DB, 4)
	var opening sync.WaitGroup
	for i := range opened {
		opening.Go(func() {
			database, err := db.Open(t.Context(), opts)
			if err != nil {
				t.Error(err)
				return
			}
			opened[i] = database
			t.Cleanup(func() { mustClose(t, database) })
		})
	}
	if opening.Wait(); t.Failed() {
		return
	}
	numbers := map[int64]bool{}
	for _, database := range opened {
		numbers[database.Lease().Node] = true
	}
	repeated := dbtest.Count(t, opened[0], "SELECT count(*) - count(DISTINCT version_id) FROM migrations")
	if len(numbers) != len(opened) || repeated != 0 {
		t.Errorf("the numbers are %v, and %d migrations ran again", numbers, repeated)
	}
}

func TestAClosedDatabaseIsWholeInItsOneFile(t *testing.T) {
	original, copied := sqliteOptions(t), sqliteOptions(t)
	database := withNotes(t, original)
	dbtest.Exec(t, database, "INSERT INTO notes (id) VALUES (1)")
	wantNotes(t, database, 1)
	mustClose(t, database)
	err := os.Rename(filepath.Join(original.Folder, db.FileName), filepath.Join(copied.Folder, db.FileName))
	if err != nil {
		t.Fatal(err)
	}
	wantNotes(t, dbtest.Open(t, copied), 1)
}

func TestTheDataFolderMayHaveAnyName(t *testing.T) {
	names := []string{"my site", "a#b", "广场", "100%25", "a&b=c"}
	if runtime.GOOS != "windows" {
		names = append(names, "what?mode=memory")
	}
	for _, name := range names {
		opts := sqliteOptions(t)
		parent := opts.Folder
		opts.Folder = filepath.Join(parent, name)
		database := withNotes(t, opts)
		dbtest.Exec(t, database, "INSERT INTO notes (id) VALUES (1)")
		mustClose(t, database)

		wantNotes(t, dbtest.Open(t, opts), 1)
		info, err := os.Stat(filepath.Join(opts.Folder, db.FileName))
		if err != nil || info.Size() == 0 {
			t.Errorf("%s holds no database: %v", name, err)
		}
		if beside, err := os.ReadDir(parent); len(beside) != 1 || err != nil {
			t.Errorf("%s left %v, %v", name, beside, err)
		}
	}
}

func TestOnlyItsOwnerCanReadTheDatabase(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	opts := sqliteOptions(t)
	withNotes(t, opts)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(filepath.Join(opts.Folder, db.FileName+suffix))
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}
