// Package postgres is the search index in PostgreSQL. Its full-text search finds
// the candidates, and BM25 ranks them here, because ts_rank ignores how rare a
// term is. The tables are not among the migrations, since they may be dropped.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"plaza/internal/infra/db"
)

// layout counts the changes to the schema below.
const layout = 4

// clock is the server's time in microseconds. Editions keep up with it, so one
// also says when it was made.
const clock = "(extract(epoch FROM clock_timestamp()) * 1e6)::bigint"

// Each rebuild has a higher epoch than the last, and each document bears that
// of the time it was stored, and the edition that gave it its version. A removed
// document has a length of 0.
//
// The functions exist to fix their plans. Left to its estimates, PostgreSQL
// often reads every document's terms rather than the index.
const schema = `
DROP FUNCTION IF EXISTS search_count, search_newest;
DROP TABLE IF EXISTS search_state, search_lease, search_totals, search_docs, search_words;

CREATE TABLE search_state (
    layout   BIGINT  NOT NULL,
    format   BIGINT  NOT NULL,
    identity UUID    NOT NULL DEFAULT gen_random_uuid(),
    edition  BIGINT  NOT NULL DEFAULT ` + clock + `,
    epoch    BIGINT  NOT NULL DEFAULT 0,
    rebuilt  BIGINT  NOT NULL DEFAULT 0
);
CREATE TABLE search_lease (holder TEXT NOT NULL, until BIGINT NOT NULL);
INSERT INTO search_lease VALUES ('', 0);
CREATE TABLE search_totals (kind TEXT PRIMARY KEY, docs BIGINT NOT NULL DEFAULT 0, length BIGINT NOT NULL DEFAULT 0);
INSERT INTO search_totals (kind) VALUES ('posts'), ('people');
CREATE TABLE search_words (fingerprint BIGINT PRIMARY KEY, epoch BIGINT NOT NULL);
CREATE TABLE search_docs (
    id      BIGINT   NOT NULL,
    kind    TEXT     NOT NULL,
    version BIGINT   NOT NULL,
    epoch   BIGINT   NOT NULL,
    edition BIGINT   NOT NULL,
    length  BIGINT   NOT NULL,
    terms   TSVECTOR NOT NULL,
    PRIMARY KEY (id, kind)
);
ALTER TABLE search_docs ALTER terms SET STORAGE EXTERNAL;
CREATE INDEX search_terms ON search_docs USING GIN (terms);
CREATE INDEX search_changes ON search_docs (edition);

CREATE FUNCTION search_count(query TSQUERY, most BIGINT) RETURNS BIGINT
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN (SELECT count(*) FROM (SELECT FROM search_docs WHERE terms @@ query LIMIT most) found);
END $$;

CREATE FUNCTION search_newest(query TSQUERY, most BIGINT) RETURNS SETOF search_docs
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM search_docs WHERE terms @@ query ORDER BY id + 0 DESC LIMIT most;
END $$;`

// Index implements index.Index.
type Index struct {
	db      *db.DB
	format  int
	checked atomic.Bool // the tables have been seen, in a format that will do
}

// New returns the index in a PostgreSQL database, without looking at it yet.
// Tables that were written with an older format are discarded.
func New(database *db.DB, format int) *Index { return &Index{db: database, format: format} }

// Close implements index.Index. The database belongs to the caller.
func (x *Index) Close() error { return nil }

// use runs fn once the tables exist, and again if they have been dropped.
func (x *Index) use(ctx context.Context, fn func() error) error {
	if x.checked.Load() {
		if err := fn(); !isMissing(err) {
			return err
		}
	}
	if err := x.db.Write(ctx, func(tx *db.Tx) error { return x.ensure(ctx, tx) }); err != nil {
		return err
	}
	x.checked.Store(true)
	return fn()
}

// ensure leaves a newer format alone, or during an upgrade the nodes would
// keep discarding each other's work.
func (x *Index) ensure(ctx context.Context, tx *db.Tx) error {
	_, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtext('plaza search ' || current_schema()))")
	if err != nil {
		return err
	}
	var usable bool
	err = tx.QueryRowContext(ctx, `
		SELECT num_nulls(to_regclass('search_state'), to_regclass('search_lease'), to_regclass('search_totals'),
		                 to_regclass('search_docs'), to_regclass('search_terms'), to_regclass('search_words'),
		                 to_regproc('search_count'), to_regproc('search_newest')) = 0`).
		Scan(&usable)
	if err != nil {
		return fmt.Errorf("look for the search tables: %w", err)
	}
	if usable {
		err = tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM search_state WHERE layout >= $1 AND format >= $2)",
			layout, x.format).Scan(&usable)
	}
	if usable || err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, schema); err != nil {
		return fmt.Errorf("create the search tables: %w", err)
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO search_state (layout, format) VALUES ($1, $2)", layout, x.format)
	return err
}

func isMissing(err error) bool {
	const undefinedTable, undefinedFunction = "42P01", "42883"
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (e.Code == undefinedTable || e.Code == undefinedFunction) || db.IsAbsent(err)
}
