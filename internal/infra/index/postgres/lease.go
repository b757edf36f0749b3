package postgres

import (
	"context"
	"time"

	"plaza/internal/infra/db"
)

// Lease makes holder the index's one follower for a while, unless another is.
// The holder renews it in the same way, and gives it up with a span of 0.
func (x *Index) Lease(ctx context.Context, holder string, span time.Duration) (held bool, err error) {
	err = x.use(ctx, func() error {
		return x.db.Write(ctx, func(tx *db.Tx) error {
			held, err = db.Changed(tx.ExecContext(ctx,
				"UPDATE search_lease SET holder = $1, until = "+clock+" + $2 WHERE holder = $1 OR until <= "+clock,
				holder, span.Microseconds()))
			return err
		})
	})
	return held, err
}
