package dbtest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"plaza/internal/infra/db"
)

// Folder returns a data folder for one test. On SQLite it holds a copy of a migrated database, because
// migrating takes longer than most tests do.
func Folder(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	if OnPostgres() {
		return folder
	}
	content, err := template()
	if err != nil {
		t.Fatalf("migrate the template database: %v", err)
	}
	if err := os.WriteFile(filepath.Join(folder, db.FileName), content, 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

var template = sync.OnceValues(func() (content []byte, err error) {
	folder, err := os.MkdirTemp("", "plaza-template-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	ctx := context.Background()
	database, err := db.Open(ctx, db.Options{Folder: folder, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	if err := database.Close(); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, db.FileName)
	if err := deleteLeases(ctx, path); err != nil {
		return nil, fmt.Errorf("delete the node's lease: %w", err)
	}
	return os.ReadFile(path)
})

func deleteLeases(ctx context.Context, path string) error {
	conn, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "DELETE FROM nodes")
	return errors.Join(err, conn.Close())
}
