package postgres

import (
	"context"

	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
)

// write runs fn while it holds the state's row. Writers take turns, so that the
// totals stay exact and no document is stored under an epoch that has ended.
func (x *Index) write(ctx context.Context, fn func(tx *db.Tx, epoch int64) error) error {
	return x.use(ctx, func() error {
		return x.db.Write(ctx, func(tx *db.Tx) error {
			var epoch int64
			err := tx.QueryRowContext(ctx,
				"UPDATE search_state SET edition = greatest(edition + 1, "+clock+") RETURNING epoch").Scan(&epoch)
			if err != nil {
				return err
			}
			return fn(tx, epoch)
		})
	})
}

// All parts of a statement see the table as it was, so "replaced" has the old lengths.
const put = `
WITH stored AS (
    INSERT INTO search_docs AS old (kind, epoch, edition, id, version, length, terms)
    SELECT $1, $2, (SELECT edition FROM search_state), id, version, length, terms::tsvector
    FROM unnest($3::bigint[], $4::bigint[], $5::bigint[], $6::text[]) AS d (id, version, length, terms)
    ON CONFLICT (id, kind) DO UPDATE
    SET epoch = excluded.epoch, version = excluded.version, length = excluded.length, terms = excluded.terms,
        edition = CASE WHEN excluded.version = old.version THEN old.edition ELSE excluded.edition END
    WHERE excluded.version > old.version OR excluded.epoch > old.epoch
    RETURNING id, length
), change AS (
    SELECT length, 1 AS sign FROM stored
    UNION ALL
    SELECT length, -1 FROM search_docs replaced WHERE kind = $1 AND id = ANY (ARRAY (SELECT id FROM stored))
)
UPDATE search_totals SET docs   = docs   + (SELECT coalesce(sum(sign), 0) FROM change c WHERE c.length > 0),
                         length = length + (SELECT coalesce(sum(sign * c.length), 0) FROM change c)
WHERE kind = $1`

// ON CONFLICT alone would lock, and so write, the row of every word that is known.
const putWords = `
INSERT INTO search_words SELECT word, $2 FROM unnest($1::bigint[]) AS word
WHERE (SELECT epoch FROM search_words WHERE fingerprint = word) IS DISTINCT FROM $2::bigint
ON CONFLICT (fingerprint) DO UPDATE SET epoch = excluded.epoch`

// Put implements index.Index.
func (x *Index) Put(ctx context.Context, kind index.Kind, docs []index.Doc) error {
	var ids, versions, lengths []int64
	var vectors []string
	for _, doc := range docs {
		terms, length := vector(kind, doc)
		ids, versions = append(ids, int64(doc.ID)), append(versions, doc.Version)
		lengths, vectors = append(lengths, length), append(vectors, terms)
	}
	words := index.Vocabulary(kind, docs)
	return x.write(ctx, func(tx *db.Tx, epoch int64) error {
		if _, err := tx.ExecContext(ctx, putWords, words, epoch); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, put, string(kind), epoch, ids, versions, lengths, vectors); err != nil {
			return err
		}
		// GIN's list of pending entries makes a batch cheap to add, but until it is
		// merged every search reads it whole, once for each term.
		_, err := tx.ExecContext(ctx, "SELECT gin_clean_pending_list('search_terms')")
		return err
	})
}

const sweep = `
WITH dropped AS (DELETE FROM search_docs WHERE epoch < $1 RETURNING kind, length),
     forgotten AS (DELETE FROM search_words WHERE epoch < $1)
UPDATE search_totals t SET docs = t.docs - d.docs, length = t.length - d.length
FROM (SELECT kind, count(*) AS docs, sum(length) AS length FROM dropped WHERE length > 0 GROUP BY kind) d
WHERE d.kind = t.kind`

// Rebuild implements index.Index.
func (x *Index) Rebuild(ctx context.Context, fill func() error) error {
	var (
		identity string
		epoch    int64
	)
	err := x.write(ctx, func(tx *db.Tx, _ int64) error {
		return tx.QueryRowContext(ctx, "UPDATE search_state SET epoch = epoch + 1 RETURNING identity::text, epoch").
			Scan(&identity, &epoch)
	})
	if err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return x.write(ctx, func(tx *db.Tx, _ int64) error {
		err := tx.QueryRowContext(ctx,
			"UPDATE search_state SET rebuilt = edition WHERE identity::text = $1 RETURNING TRUE", identity).
			Scan(new(bool))
		if err != nil {
			return db.OrAbsent(err, index.ErrReplaced)
		}
		_, err = tx.ExecContext(ctx, sweep, epoch)
		return err
	})
}

// State implements index.Index.
func (x *Index) State(ctx context.Context) (state index.State, err error) {
	err = x.use(ctx, func() error {
		// Naming the documents' table notices when only that was dropped.
		return x.db.QueryRowContext(ctx,
			"SELECT rebuilt > 0, edition FROM search_state WHERE 'search_docs'::text::regclass IS NOT NULL").
			Scan(&state.Complete, &state.Edition)
	})
	return state, err
}
