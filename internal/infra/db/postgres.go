package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	deadlockTries = 6
	writeTimeout  = 30 * time.Second
)

type postgresEngine struct {
	config           *pgx.ConnConfig
	poolSize         int // 0 unless the URL gives it
	readers, writers *sql.DB
	spare            *sql.DB // one connection, for WritePriority
	finder           primaryFinder
	crowds           rowBatcher
	statements       statementCounter
}

func openPostgres(ctx context.Context, opts Options) (engine, error) {
	e, err := newPostgres(opts.URL)
	if err != nil {
		return nil, err
	}
	if _, err := e.fitPools(ctx); err != nil {
		return nil, errors.Join(e.explainError(err), e.close())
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
	config, poolSize, err := ParsePostgresURL(url)
	if err != nil {
		return nil, err
	}
	e := &postgresEngine{config: config, poolSize: poolSize, crowds: rowBatcher{waiting: map[any][]*call{}}}
	config.Tracer = &e.statements
	if config.ValidateConnect == nil && len(splitHosts(config)) > 1 { // or the finder would settle on a standby
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	reading := primaryConnector{&e.finder, withSettings(config, readOnlySession)}
	writing := primaryConnector{&e.finder, config}
	size := cmp.Or(poolSize, postgresPoolSize)
	e.readers, e.writers, e.spare = postgresPool(reading, size), postgresPool(writing, size), postgresPool(writing, 1)
	return e, nil
}

// fitPools makes the pools smaller behind a pooler, unless the URL gives their size.
func (e *postgresEngine) fitPools(ctx context.Context) (pooled bool, err error) {
	conn, err := e.writers.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	err = conn.Raw(func(raw any) (err error) {
		pooled, err = behindPooler(ctx, raw.(*stdlib.Conn).Conn())
		return err
	})
	if pooled && e.poolSize == 0 {
		e.readers.SetMaxOpenConns(pooledPoolSize)
		e.writers.SetMaxOpenConns(pooledPoolSize)
	}
	return pooled, err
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
	return migrate(ctx, goose.DialectPostgres, pool, func(int64) error {
		if keepSchema {
			return ErrOlder
		}
		return nil
	})
}

func postgresPool(connector driver.Connector, size int) *sql.DB {
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxIdleTime(5 * time.Minute)
	return pool
}

func (e *postgresEngine) reader() Querier    { return e.readers }
func (e *postgresEngine) skipLocked() string { return "FOR UPDATE SKIP LOCKED" }
func (e *postgresEngine) close() error {
	return errors.Join(closePool(e.readers), closePool(e.writers), closePool(e.spare))
}

// closePool does not mind an idle connection that was cut, or whose server has gone.
func closePool(pool *sql.DB) error {
	err := pool.Close()
	if IsUnavailable(err) || errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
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
