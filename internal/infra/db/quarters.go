package db

import (
	"context"
	"fmt"
	"time"
)

// quarteredTables have a part for each quarter on PostgreSQL. Migration 30 defines add_quarters, which makes them.
var quarteredTables = []string{"link_stats", "post_views", "post_referrers"}

// Partitioned reports whether clicks and views are kept in parts, some of which the operator may have detached.
func (db *DB) Partitioned() bool {
	_, postgres := db.engine.(*postgresEngine)
	return postgres
}

// AddQuarters makes the parts for this quarter and the next, and for rows that came before their quarter had one.
// The database must be Partitioned.
func (db *DB) AddQuarters(ctx context.Context) error {
	today := db.now().UTC().Format(time.DateOnly)
	for _, table := range quarteredTables {
		err := db.Write(ctx, func(tx *Tx) error {
			// While this waits for its lock, as it does during a pg_dump, every other use of the table waits behind it.
			if _, err := tx.ExecContext(ctx, "SET LOCAL lock_timeout = '2s'"); err != nil {
				return err
			}
			_, err := tx.ExecContext(ctx, "SELECT add_quarters($1, $2)", table, today)
			return err
		})
		if err != nil {
			return fmt.Errorf("add quarters to %s: %w", table, err)
		}
	}
	return nil
}
