package postgres

import (
	"context"
	"time"

	"plaza/internal/core/id"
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
	err = x.use(ctx, func() error {
		rows, err := x.db.QueryContext(ctx, `
			SELECT kind, id, edition FROM search_docs WHERE edition > $1 ORDER BY edition FETCH FIRST ($2::bigint) ROWS WITH TIES`, after, n)
		if err != nil {
			return err
		}
		defer rows.Close()
		for changed, last = map[index.Kind][]id.ID{}, after; rows.Next(); {
			var (
				kind index.Kind
				doc  int64
			)
			if err := rows.Scan(&kind, &doc, &last); err != nil {
				return err
			}
			changed[kind] = append(changed[kind], id.ID(doc))
		}
		return rows.Err()
	})
	return changed, last, err
}
