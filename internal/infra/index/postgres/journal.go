package postgres

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
)

// Backlog is what a follower of the index has yet to do.
type Backlog struct {
	// Rebuilt is the edition in which the last rebuild ended, or 0 before the first.
	Rebuilt int64
	// Pending says that documents have changed, and Age how long ago the first did.
	Pending bool
	Age     time.Duration
}

// Backlog describes the changes that came after an edition.
func (x *Index) Backlog(ctx context.Context, after int64) (b Backlog, err error) {
	var micros int64
	err = x.use(ctx, func() error {
		return x.db.QueryRowContext(ctx, `
			SELECT rebuilt, first IS NOT NULL, coalesce(`+clock+` - first, 0)
			FROM search_state, (SELECT min(edition) AS first FROM search_docs WHERE edition > $1) changed`, after).
			Scan(&b.Rebuilt, &b.Pending, &micros)
	})
	b.Age = time.Duration(micros) * time.Microsecond
	return b, err
}

// Changes lists about n documents that changed after an edition, and the edition
// to go on from. Writers take turns, so no earlier edition can still commit.
func (x *Index) Changes(
	ctx context.Context, after int64, n int,
) (changed map[index.Kind][]id.ID, last int64, err error) {
	type change struct {
		kind    index.Kind
		doc     id.ID
		edition int64
	}
	var changes []change
	err = x.use(ctx, func() error {
		changes, err = db.Select(ctx, x.db, func(c *change) []any { return []any{&c.kind, &c.doc, &c.edition} }, `
			SELECT kind, id, edition FROM search_docs WHERE edition > $1
			ORDER BY edition FETCH FIRST ($2::bigint) ROWS WITH TIES`, after, n)
		return err
	})
	if err != nil {
		return nil, 0, fmt.Errorf("list the changed documents: %w", err)
	}
	changed, last = map[index.Kind][]id.ID{}, after
	for _, c := range changes {
		changed[c.kind] = append(changed[c.kind], c.doc)
		last = c.edition
	}
	return changed, last, nil
}

// Lease makes holder the index's one follower for a while, unless another is.
// The holder renews it in the same way, and gives it up with a span of 0.
func (x *Index) Lease(ctx context.Context, holder string, span time.Duration) (acquired bool, err error) {
	err = x.use(ctx, func() error {
		return x.db.Write(ctx, func(tx *db.Tx) error {
			acquired, err = db.Changed(tx.ExecContext(ctx,
				"UPDATE search_lease SET holder = $1, until = "+clock+" + $2 WHERE holder = $1 OR until <= "+clock,
				holder, span.Microseconds()))
			return err
		})
	})
	return acquired, err
}
