package db

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"plaza/internal/core/id"
)

// These reach into a DB for the tests, which are in a package of their own
// because dbtest imports this one.

const (
	MaxQueued     = maxQueued
	DeadlockTries = deadlockTries
	NodeLease     = nodeLease
)

// Queued counts the writes that wait for SQLite's writer.
func (db *DB) Queued() int { return len(db.engine.(*sqliteEngine).queue) }

// Closing reports whether Close has been called and waits for the writes.
func (db *DB) Closing() bool {
	free := db.writing.TryRLock()
	if free {
		db.writing.RUnlock()
	}
	return !free
}

// Renew does now what the node does every half minute.
func (db *DB) Renew(ctx context.Context) error { return db.node.renew(ctx) }

// Lease returns the node's lease.
func (db *DB) Lease() id.Lease { return db.node.lease }

// Crowding counts the writes that wait behind those running on a row, or gives -1 if none is running.
func (db *DB) Crowding(row any) int {
	cs := &db.engine.(*postgresEngine).crowds
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if waiting, served := cs.waiting[row]; served {
		return len(waiting)
	}
	return -1
}

// MigratePostgresTo gives an empty database an earlier schema.
func MigratePostgresTo(ctx context.Context, url string, version int64) error {
	files, err := translateMigrations(goose.DialectPostgres)
	if err != nil {
		return err
	}
	config, _, err := ParsePostgresURL(url)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDB(*config), files,
		goose.WithTableName("migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.UpTo(ctx, version)
	return errors.Join(err, provider.Close())
}
