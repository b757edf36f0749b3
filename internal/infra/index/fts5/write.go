package fts5

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
)

// write runs fn in a transaction. It is never interrupted: a batch is short,
// and SQLite would roll it back behind database/sql's back.
func (x *Index) write(ctx context.Context, fn func(*sql.Tx) error) error {
	return x.use(ctx, func(f *file) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		tx, err := f.writer.Begin()
		if err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE state SET edition = edition + 1"); err != nil {
			return errors.Join(fmt.Errorf("advance the index's edition: %w", err), tx.Rollback())
		}
		if err := fn(tx); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		return tx.Commit()
	})
}

// Put implements index.Index.
func (x *Index) Put(ctx context.Context, kind index.Kind, docs []index.Doc) error {
	// FTS5 starts a new segment whenever an id is lower than the one before.
	docs = slices.SortedFunc(slices.Values(docs), func(a, b index.Doc) int { return cmp.Compare(a.ID, b.ID) })
	words, err := json.Marshal(index.Vocabulary(kind, docs))
	if err != nil {
		return err
	}
	return x.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			INSERT INTO words SELECT value, (SELECT epoch FROM state) FROM json_each(?) WHERE TRUE
			ON CONFLICT DO UPDATE SET epoch = excluded.epoch WHERE excluded.epoch > epoch`, string(words))
		if err != nil {
			return err
		}
		current, err := recordVersions(tx, kind, docs)
		if err != nil {
			return err
		}
		return store(tx, kind, current)
	})
}

// recordVersions records the versions of docs, and returns those that are not outdated.
func recordVersions(tx *sql.Tx, kind index.Kind, docs []index.Doc) (current []index.Doc, err error) {
	record, err := tx.Prepare(`
		INSERT INTO versions VALUES (?, ?, ?, (SELECT epoch FROM state))
		ON CONFLICT DO UPDATE SET version = excluded.version, epoch = excluded.epoch
		WHERE excluded.version > version OR excluded.epoch > epoch`)
	if err != nil {
		return nil, err
	}
	defer record.Close()
	for _, doc := range docs {
		newer, err := db.Changed(record.Exec(string(kind), int64(doc.ID), doc.Version))
		if err != nil {
			return nil, err
		}
		if newer {
			current = append(current, doc)
		}
	}
	return current, nil
}

func store(tx *sql.Tx, kind index.Kind, docs []index.Doc) error {
	replace, err := tx.Prepare(fmt.Sprintf(
		"REPLACE INTO %s (rowid, title, tags, summary, body, labels) VALUES (?, ?, ?, ?, ?, ?)", kind))
	if err != nil {
		return err
	}
	defer replace.Close()
	for _, doc := range docs {
		if doc.Empty() {
			_, err = tx.Exec(fmt.Sprintf("DELETE FROM %s WHERE rowid = ?", kind), int64(doc.ID))
		} else {
			_, err = replace.Exec(int64(doc.ID), doc.Title, doc.Tags, doc.Summary, doc.Body, doc.Labels)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Rebuild implements index.Index.
func (x *Index) Rebuild(ctx context.Context, fill func() error) error {
	var made, epoch int64
	err := x.write(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow("UPDATE state SET epoch = epoch + 1 RETURNING made_at, epoch").Scan(&made, &epoch)
	})
	if err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return x.write(ctx, func(tx *sql.Tx) error {
		same, err := db.Changed(tx.Exec("UPDATE state SET complete = TRUE WHERE made_at = ?", made))
		if err != nil {
			return fmt.Errorf("mark the index as complete: %w", err)
		}
		if !same {
			return index.ErrReplaced
		}
		_, err = tx.Exec(`
			DELETE FROM posts  WHERE rowid IN (SELECT id FROM versions WHERE kind = 'posts'  AND epoch < ?1);
			DELETE FROM people WHERE rowid IN (SELECT id FROM versions WHERE kind = 'people' AND epoch < ?1);
			DELETE FROM words WHERE epoch < ?1;
			DELETE FROM versions WHERE epoch < ?1`, epoch)
		return err
	})
}

// State implements index.Index.
func (x *Index) State(ctx context.Context) (state index.State, err error) {
	err = x.use(ctx, func(f *file) error { return f.state.QueryRow().Scan(&state.Complete, &state.Edition) })
	return state, err
}
