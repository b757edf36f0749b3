// Package feature holds what all features share. Each feature is a folder below this one.
package feature

import (
	"context"
	"embed"
	"fmt"

	"plaza/internal/core/audit"
	"plaza/internal/core/lang"
	"plaza/internal/core/page"
	"plaza/internal/feature/erasure"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// Strings holds the wording of every feature's mail, notifications and report targets, in its folder "strings".
//
//go:embed */strings/*.toml
var Strings embed.FS

// Deps is what every feature's constructor takes. The other features that it calls are arguments of their own.
type Deps struct {
	DB      *db.DB
	Outbox  *outbox.Outbox
	Caches  *cache.Group
	Limits  *limit.Limiter
	Cursors *page.Codec
	Live    *live.Hub
	Strings *lang.Catalog

	// A feature registers with these in its constructor.
	Takeout *takeout.Service
	Erasure *erasure.Registry
	Checks  *audit.Registry
}

// EachEvent makes an outbox handler of a function that takes one event at a time. It stops at the first error.
func EachEvent[E any](handle func(context.Context, E) error) func(context.Context, []E) error {
	return func(ctx context.Context, events []E) error {
		for _, e := range events {
			if err := handle(ctx, e); err != nil {
				return fmt.Errorf("handle %+v: %w", e, err)
			}
		}
		return nil
	}
}

// WriteEach handles some rows in one transaction.
func WriteEach[Row any](ctx context.Context, database *db.DB, rows []Row, write func(*db.Tx, Row) error) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		for _, row := range rows {
			if err := write(tx, row); err != nil {
				return err
			}
		}
		return nil
	})
}
