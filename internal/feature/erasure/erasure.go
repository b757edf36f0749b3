// Package erasure deletes what a deleted member leaves behind. Each feature registers how its own rows are erased.
package erasure

import (
	"context"
	"fmt"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// Step erases a few of a member's rows. It is called, in a new transaction each time, until it finds none.
type Step func(ctx context.Context, tx *db.Tx, member id.ID) (found int, err error)

// Registry knows what happens to each table when a member is deleted.
type Registry struct {
	db     *db.DB
	outbox *outbox.Outbox
	tables map[string]map[string]string // for each table, the condition of each retained column
}

// New returns an empty registry.
func New(database *db.DB, events *outbox.Outbox) *Registry {
	return &Registry{db: database, outbox: events, tables: map[string]map[string]string{}}
}

// Register runs step as a background job for each deleted member, after which no row of the tables refers to them.
// Waiting jobs are stored with the consumer's name, so that must not change.
func (r *Registry) Register(consumer string, step Step, tables ...string) {
	r.Erased(tables...)
	outbox.Subscribe(r.outbox, outbox.Bulk, consumer, func(ctx context.Context, deleted []event.MemberDeleted) error {
		for _, e := range deleted {
			err := r.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
				found, err := step(ctx, tx, e.Member)
				return int64(found), err
			})
			if err != nil {
				return fmt.Errorf("erase member %s: %w", e.Member, err)
			}
		}
		return nil
	})
}

// Erased declares tables that lose a deleted member's rows without a job of their own.
func (r *Registry) Erased(tables ...string) {
	for _, table := range tables {
		if r.tables[table] == nil {
			r.tables[table] = map[string]string{}
		}
	}
}

// Retained declares that a column may go on referring to a deleted member, in the rows that meet an SQL condition.
// Tests hold the erasure to that.
func (r *Registry) Retained(table, column, condition string) {
	r.Erased(table)
	r.tables[table][column] = condition
}

// Table reports whether a table is registered, and returns the condition of each of its retained columns.
func (r *Registry) Table(name string) (retained map[string]string, registered bool) {
	retained, registered = r.tables[name]
	return retained, registered
}
