package db

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer refuses a database whose schema this version does not know.
var ErrNewer = errors.New("this database was written by a newer version of Plaza; upgrade Plaza to open it")

// ErrOlder refuses to upgrade a database for a command that is to change nothing.
var ErrOlder = errors.New("this site has to be upgraded first; start its server once")

// postgresOnly is the line of a migration at which SQLite stops reading.
const postgresOnly = "-- The rest is for PostgreSQL only."

// sqliteDialect is all that differs in the lines that both engines read. Only an
// INTEGER PRIMARY KEY is SQLite's row id, which saves a second tree per table,
// and SQLite compares text by its bytes without being told.
var sqliteDialect = strings.NewReplacer(
	"BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY",
	"/* WITHOUT ROWID */", "WITHOUT ROWID",
	"BYTEA", "BLOB",
	`COLLATE "C"`, "",
)

// migrate is called under a lock that keeps other processes from migrating. It calls
// before, unless that is nil, with the version of a database that it is about to upgrade.
func migrate(ctx context.Context, dialect goose.Dialect, conn *sql.DB, before func(version int64) error) error {
	files, err := translateMigrations(dialect)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, conn, files, goose.WithTableName("migrations"),
		goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("read the schema's version: %w", err)
	case found > known:
		return fmt.Errorf("%w (its schema is %d, and this version knows %d)", ErrNewer, found, known)
	case found < known:
		if found > 0 && before != nil {
			if err := before(found); err != nil {
				return err
			}
		}
		_, err = provider.Up(ctx)
	}
	return err
}

func translateMigrations(dialect goose.Dialect) (fs.FS, error) {
	entries, err := migrations.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for _, entry := range entries {
		source, err := migrations.ReadFile("migrations/" + entry.Name())
		if err != nil {
			return nil, err
		}
		if dialect == goose.DialectSQLite3 {
			shared, _, _ := strings.Cut(string(source), postgresOnly)
			source = []byte(sqliteDialect.Replace(shared))
		}
		files[entry.Name()] = &fstest.MapFile{Data: source}
	}
	return files, nil
}
