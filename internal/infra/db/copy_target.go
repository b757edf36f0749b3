package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// The reasons why a database cannot be copied into, or opened.
var (
	ErrOtherSite = errors.New("this database holds another site; name an empty one")
	ErrUsedSince = errors.New("the site has already moved to this database and been used there, so copying it again " +
		"would undo what happened since; name an empty one")
	ErrHalfMoved = errors.New(
		"plaza migrate-to has not finished copying the site into this database; run it again, or wait for it")
)

// A database has this table, and its one row, only if a site has begun to move in.
// It is whole once all has been verified, and used once it was opened after that.
const copyStateSchema = `CREATE TABLE IF NOT EXISTS arrival (
    site  TEXT    PRIMARY KEY,
    files TEXT    NOT NULL,
    whole BOOLEAN NOT NULL DEFAULT FALSE,
    used  BOOLEAN NOT NULL DEFAULT FALSE
)`

// CopyTarget is a PostgreSQL database that a site is moving into. While it is open no
// server runs there, and no other move.
type CopyTarget struct {
	// Files is what an earlier attempt of this site gave to Begin, if there was one.
	Files string

	engine *postgresEngine
	conn   *pgx.Conn // holds the cluster lock, so that losing the lock also ends the work
	site   string
}

// OpenCopyTarget reserves a database for the site with that identity, and changes nothing in it.
// The database must have no members, or an unused copy of the same site.
func OpenCopyTarget(ctx context.Context, url, site string) (*CopyTarget, error) {
	e, err := newPostgres(url)
	if err != nil {
		return nil, err
	}
	conn, err := e.lockClusterWithRetry(ctx, true)
	if err != nil {
		return nil, errors.Join(e.explainError(err), e.close())
	}
	a := &CopyTarget{engine: e, conn: conn, site: site}
	if err := a.inspect(ctx); err != nil {
		return nil, errors.Join(e.explainError(err), a.Close())
	}
	return a, nil
}

func (a *CopyTarget) inspect(ctx context.Context) error {
	var begun, migrated, used bool
	err := a.conn.QueryRow(ctx, "SELECT to_regclass('arrival') IS NOT NULL, to_regclass('members') IS NOT NULL").
		Scan(&begun, &migrated)
	if err != nil {
		return fmt.Errorf("look for a site's tables: %w", err)
	}
	switch {
	case begun:
		err = a.conn.QueryRow(ctx, "SELECT files, used FROM arrival WHERE site = $1", a.site).Scan(&a.Files, &used)
		if used {
			return ErrUsedSince
		}
		return OrAbsent(err, ErrOtherSite)
	case migrated:
		err = a.conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM members)").Scan(&used)
		if used {
			return ErrOtherSite
		}
	}
	return err
}

// Begin makes Open refuse the database until Finish, and notes where the site's files go.
func (a *CopyTarget) Begin(ctx context.Context, files string) error {
	err := pgx.BeginFunc(ctx, a.conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, copyStateSchema); err != nil {
			return err
		}
		noted, err := tx.Exec(ctx, `
			INSERT INTO arrival (site, files) VALUES ($1, $2)
			ON CONFLICT (site) DO UPDATE SET files = $2, whole = FALSE WHERE NOT arrival.used`, a.site, files)
		if err != nil {
			return fmt.Errorf("record the start of the copy: %w", err)
		}
		if noted.RowsAffected() == 0 {
			return ErrUsedSince
		}
		return nil
	})
	if err != nil {
		return a.engine.explainError(err)
	}
	if err := migratePostgres(ctx, a.engine.writers, false); err != nil {
		return a.engine.explainError(err)
	}
	return nil
}

// Finish lets the database be opened.
func (a *CopyTarget) Finish(ctx context.Context) error {
	_, err := a.conn.Exec(ctx, "UPDATE arrival SET whole = TRUE")
	return err
}

// Close gives up the reservation.
func (a *CopyTarget) Close() error {
	return errors.Join(a.conn.Close(context.Background()), a.engine.close())
}

// refuseHalfCopy refuses a half-copied database, and keeps a whole one from being copied over.
func refuseHalfCopy(ctx context.Context, pool *sql.DB) error {
	var begun, whole bool
	err := pool.QueryRowContext(ctx, "SELECT to_regclass('arrival') IS NOT NULL").Scan(&begun)
	if err != nil || !begun {
		return err
	}
	err = pool.QueryRowContext(ctx, "UPDATE arrival SET used = whole RETURNING whole").Scan(&whole)
	if err != nil || whole {
		return err
	}
	return ErrHalfMoved
}
