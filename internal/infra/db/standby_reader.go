package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/stdlib"

	"plaza/internal/infra/timer"
)

// standbyCheckInterval is how often each standby is examined, and so how soon one that has recovered is used again.
const standbyCheckInterval = 500 * time.Millisecond

var errNotExamined = errors.New("it has not been examined yet")

// Standby returns a Querier for lists, feeds, searches and statistics. Like the DB's own, it sees every commit made
// before the query was called, on any node. A standby answers if it can show that it has those, and else the primary.
//
// Showing it takes a small query on each server, so a lookup by key is cheaper through the DB itself.
func (db *DB) Standby() Querier {
	if db.standbys == nil {
		return db.Querier
	}
	return db.standbys
}

// StandbyStats tells of the standbys, and of who answered the queries that Standby was given.
type StandbyStats struct {
	Standbys             []StandbyStatus
	ByStandby, ByPrimary uint64
}

// StandbyStats returns no Standbys if none is set.
func (db *DB) StandbyStats() StandbyStats {
	if db.standbys == nil {
		return StandbyStats{}
	}
	return db.standbys.stats()
}

// standbyReader shares queries among the standbys that are current.
type standbyReader struct {
	Querier // the primary

	position positionReader
	standbys []*standby
	stored   *sql.DB
	stops    []func()

	turn, byStandby, byPrimary atomic.Uint64
}

// newStandbyReader does not connect yet.
func newStandbyReader(e *postgresEngine, url string, log *slog.Logger) (*standbyReader, error) {
	config, poolSize, err := ParsePostgresURL(url)
	if err != nil {
		return nil, fmt.Errorf("PLAZA_DATABASE_REPLICA_URL: %w", err)
	}
	config.Tracer = &e.statements
	config.ValidateConnect = nil // each read checks more than target_session_attrs can
	r := &standbyReader{
		Querier: e.readers, position: positionReader{primary: e.readers}, stored: sql.OpenDB(storedDriver{}),
	}
	for _, host := range splitHosts(withSettings(config, readOnlySession)) {
		r.standbys = append(r.standbys, &standby{
			pool: postgresPool(stdlib.GetConnector(*host), cmp.Or(poolSize, postgresPoolSize)), log: log,
			last: StandbyStatus{Address: hostAddress(host), Err: errNotExamined},
		})
	}
	return r, nil
}

// watch keeps each standby's status up to date until close.
func (r *standbyReader) watch(ctx context.Context) {
	for _, s := range r.standbys {
		r.stops = append(r.stops, timer.Every(ctx, standbyCheckInterval, func(ctx context.Context) {
			primary, err := r.position.read(ctx)
			if err == nil { // else the fault is not the standby's, and no read gets as far as it
				s.examine(ctx, primary)
			}
		}))
	}
}

func (r *standbyReader) close() (err error) {
	for _, stop := range r.stops {
		stop()
	}
	for _, s := range r.standbys {
		err = errors.Join(err, closePool(s.pool))
	}
	return errors.Join(err, r.stored.Close())
}

func (r *standbyReader) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if rows := r.read(ctx, query, args); rows != nil {
		r.byStandby.Add(1)
		return r.stored.QueryContext(ctx, "", rows)
	}
	r.byPrimary.Add(1)
	return r.Querier.QueryContext(ctx, query, args...)
}

func (r *standbyReader) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if rows := r.read(ctx, query, args); rows != nil {
		r.byStandby.Add(1)
		return r.stored.QueryRowContext(ctx, "", rows)
	}
	r.byPrimary.Add(1)
	return r.Querier.QueryRowContext(ctx, query, args...)
}

// read returns nil if the primary must answer. If the query itself is at fault, the primary then says so.
func (r *standbyReader) read(ctx context.Context, query string, args []any) *storedRows {
	var usable []*standby
	for _, s := range r.standbys {
		if s.status().Err == nil {
			usable = append(usable, s)
		}
	}
	if len(usable) == 0 {
		return nil
	}
	primary, err := r.position.read(ctx)
	if err != nil {
		return nil
	}
	rows, err := usable[r.turn.Add(1)%uint64(len(usable))].read(ctx, primary, query, args)
	if err != nil {
		return nil
	}
	return rows
}

func (r *standbyReader) stats() StandbyStats {
	stats := StandbyStats{ByStandby: r.byStandby.Load(), ByPrimary: r.byPrimary.Load()}
	for _, s := range r.standbys {
		stats.Standbys = append(stats.Standbys, s.status())
	}
	return stats
}

// InspectStandbys examines each standby once, as a server does, without opening the site.
func InspectStandbys(ctx context.Context, primaryURL, standbyURL string) (_ []StandbyStatus, err error) {
	e, err := newPostgres(primaryURL)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	r, err := newStandbyReader(e, standbyURL, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	err = e.readers.PingContext(ctx) // finding the primary may take longer than a position may
	if err != nil {
		return nil, e.explainError(err)
	}
	primary, err := r.position.read(ctx)
	if err != nil {
		return nil, err
	}
	var examining sync.WaitGroup
	for _, s := range r.standbys {
		examining.Go(func() { s.examine(ctx, primary) })
	}
	examining.Wait()
	return r.stats().Standbys, nil
}
