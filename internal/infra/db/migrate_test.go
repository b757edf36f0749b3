package db

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
)

// schemaOf opens a SQLite file as the migrations see it.
func schemaOf(t *testing.T, path string) *goose.Provider {
	t.Helper()
	conn, err := sql.Open("sqlite", dsn(path))
	if err != nil {
		t.Fatal(err)
	}
	files, err := translateMigrations(goose.DialectSQLite3)
	if err != nil {
		t.Fatal(err)
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, conn, files, goose.WithTableName("migrations"),
		goose.WithDisableGlobalRegistry(true))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := provider.Close(); err != nil {
			t.Error(err)
		}
	})
	return provider
}

func TestAnUpgradeKeepsOneCopyOfTheOldDatabase(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, FileName)
	if _, err := schemaOf(t, path).UpTo(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		database, err := Open(t.Context(), Options{Folder: folder, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		if err := database.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if copies, _ := filepath.Glob(path + ".schema-*"); len(copies) != 1 {
		t.Fatalf("the copies are %v, want one", copies)
	}
	if found, _, err := schemaOf(t, path+".schema-2").GetVersions(t.Context()); found != 2 || err != nil {
		t.Errorf("the copy has schema %d (%v), want 2", found, err)
	}
	if found, known, err := schemaOf(t, path).GetVersions(t.Context()); found != known || err != nil {
		t.Errorf("the database has schema %d (%v), want %d", found, err, known)
	}
}
