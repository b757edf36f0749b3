package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
)

// Inspection is a look at a database that writes nothing to it, and so neither makes nor migrates it.
type Inspection struct {
	*sql.DB

	// Schema is 0 if no site has been made. Known is the one that this version migrates to.
	Schema, Known int
	// Pooled says that a pooler such as PgBouncer stands in between.
	Pooled bool
}

// ErrReadOnly marks a PostgreSQL server that takes no writes.
var ErrReadOnly = errors.New("the server is a standby, or read-only for this user")

// Inspect connects to PostgreSQL or, without a URL, to the SQLite database that exists in a folder.
func Inspect(ctx context.Context, url, folder string) (*Inspection, error) {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // the pattern is valid
	in := new(Inspection)
	_, err := fmt.Sscanf(names[len(names)-1], "migrations/%d_", &in.Known)
	if err != nil {
		return nil, fmt.Errorf("read the last migration's number: %w", err)
	}
	if url == "" {
		in.DB, err = openFolder(folder, "query_only(ON)")
		if err != nil {
			return nil, err
		}
		err = in.readSchema(ctx, "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'migrations')")
	} else {
		e, parseErr := newPostgres(url)
		if parseErr != nil {
			return nil, parseErr
		}
		in.DB = e.readers
		err = errors.Join(in.examinePostgres(ctx, e), e.writers.Close(), e.spare.Close())
	}
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

func (in *Inspection) examinePostgres(ctx context.Context, e *postgresEngine) (err error) {
	in.Pooled, err = e.fitPools(ctx)
	if err != nil {
		return e.explainError(err)
	}
	var readOnly bool
	err = e.writers.QueryRowContext(ctx, "SELECT current_setting('transaction_read_only') = 'on'").Scan(&readOnly)
	if err != nil {
		return e.explainError(err)
	}
	if readOnly {
		return e.explainError(ErrReadOnly)
	}
	return in.readSchema(ctx, "SELECT to_regclass('migrations') IS NOT NULL")
}

func (in *Inspection) readSchema(ctx context.Context, isMigrated string) error {
	var migrated bool
	err := in.QueryRowContext(ctx, isMigrated).Scan(&migrated)
	if err == nil && migrated {
		err = in.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM migrations").Scan(&in.Schema)
	}
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	return nil
}
