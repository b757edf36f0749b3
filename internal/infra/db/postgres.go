package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	// Readers and writers have a pool each, so that writers queueing for one hot
	// row cannot starve the readers.
	postgresPoolSize = 10
	deadlockTries    = 6
	writeTimeout     = 30 * time.Second
)

type postgresEngine struct {
	config           *pgx.ConnConfig
	readers, writers *sql.DB
	spare            *sql.DB // one connection, for WritePriority
	crowds           rowBatcher
	statements       statementCounter
}

func openPostgres(ctx context.Context, opts Options) (engine, error) {
	e, err := newPostgres(opts.URL)
	if err != nil {
		return nil, err
	}
	if err := migratePostgres(ctx, e.writers, opts.KeepSchema); err != nil {
		return nil, errors.Join(e.explainError(err), e.close())
	}
	if opts.Copying {
		return e, nil
	}
	if err := refuseHalfCopy(ctx, e.writers); err != nil {
		return nil, errors.Join(e.explainError(err), e.close())
	}
	return e, nil
}

// newPostgres does not connect yet.
func newPostgres(url string) (*postgresEngine, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not of the form postgres://user:password@host:port/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	e := &postgresEngine{config: config, crowds: rowBatcher{waiting: map[any][]*call{}}}
	config.Tracer = &e.statements
	readOnly := config.Copy()
	readOnly.RuntimeParams["default_transaction_read_only"] = "on"
	e.readers, e.writers = postgresPool(readOnly), postgresPool(config)
	e.spare = postgresPool(config)
	e.spare.SetMaxOpenConns(1)
	return e, nil
}

func (e *postgresEngine) explainError(err error) error {
	return fmt.Errorf("PostgreSQL at %s:%d: %w", e.config.Host, e.config.Port, err)
}

// migratePostgres makes nodes that start together take turns. goose's own lock
// would not cover reading the version, and is one for all of a database's schemas.
func migratePostgres(ctx context.Context, pool *sql.DB, keepSchema bool) (err error) {
	lock, err := pool.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Rollback()) }()
	_, err = lock.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtext('plaza migrations ' || current_schema()))")
	if err != nil {
		return err
	}
	return migrate(ctx, goose.DialectPostgres, pool, strings.NewReplacer(), func(int64) error {
		if keepSchema {
			return ErrOlder
		}
		return nil
	})
}

func postgresPool(config *pgx.ConnConfig) *sql.DB {
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(postgresPoolSize)
	pool.SetMaxIdleConns(postgresPoolSize)
	pool.SetConnMaxIdleTime(5 * time.Minute)
	return pool
}

func (e *postgresEngine) reader() Querier    { return e.readers }
func (e *postgresEngine) skipLocked() string { return "FOR UPDATE SKIP LOCKED" }
func (e *postgresEngine) close() error {
	return errors.Join(e.readers.Close(), e.writers.Close(), e.spare.Close())
}

func (e *postgresEngine) transact(ctx context.Context, fn func(Querier) error) error {
	return transactIn(ctx, e.writers, fn)
}

func transactIn(ctx context.Context, pool *sql.DB, fn func(Querier) error) error {
	for try := 1; ; try++ {
		err := attempt(ctx, pool, fn)
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || !isRetryable(pgErr) || try == deadlockTries {
			return err
		}
		time.Sleep(rand.N(time.Millisecond << try))
	}
}

func isRetryable(err *pgconn.PgError) bool {
	const deadlock, serializationFailure = "40P01", "40001"
	return err.Code == deadlock || err.Code == serializationFailure
}

func attempt(ctx context.Context, pool *sql.DB, fn func(Querier) error) error {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()

	// The commit outlives a caller who leaves, or nobody would know its outcome
	// and the caches would not be invalidated.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := runRecovered(fn, tx); err != nil {
		if failed := tx.Rollback(); failed != nil {
			return errors.Join(err, failed)
		}
		return err
	}
	return tx.Commit()
}
