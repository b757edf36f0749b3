package db

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"plaza/internal/infra/timer"
)

// ErrClusterLocked says that another server holds the cluster lock in a conflicting mode.
var ErrClusterLocked = errors.New("another server is using this database")

// clusterLockWait lets a server that is just stopping get out of the way.
const clusterLockWait = time.Second

// AcquireClusterLock takes an advisory lock on a PostgreSQL database until unlock is called, or the process
// ends. Servers share the lock, except that one which must be alone takes it exclusively.
// SQLite needs no such lock, since its folder is locked.
func (db *DB) AcquireClusterLock(ctx context.Context, alone bool) (unlock func(), err error) {
	e, is := db.engine.(*postgresEngine)
	if !is {
		return func() {}, nil
	}
	conn, err := e.lockClusterWithRetry(ctx, alone)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	left := make(chan struct{})
	go func() {
		defer close(left)
		for {
			if conn != nil {
				_, _ = conn.WaitForNotification(ctx) // none comes; it returns when the connection or ctx ends
				_ = conn.Close(context.WithoutCancel(ctx))
			}
			if timer.Sleep(ctx, clusterLockWait) != nil {
				return
			}
			conn, _ = e.lockCluster(ctx, alone) // PostgreSQL has restarted or failed over, or is still down
		}
	}()
	return func() { cancel(); <-left }, nil
}

func (e *postgresEngine) lockClusterWithRetry(ctx context.Context, alone bool) (*pgx.Conn, error) {
	conn, err := e.lockCluster(ctx, alone)
	for until := time.Now().Add(clusterLockWait); errors.Is(err, ErrClusterLocked) && time.Now().Before(until); {
		time.Sleep(clusterLockWait / 10)
		conn, err = e.lockCluster(ctx, alone)
	}
	return conn, err
}

// lockCluster returns a connection that holds the lock for as long as it is open.
func (e *postgresEngine) lockCluster(ctx context.Context, alone bool) (*pgx.Conn, error) {
	// So that the lock of a machine that has vanished is free in seconds, not hours.
	config := withSettings(e.config, map[string]string{
		"tcp_keepalives_idle": "5", "tcp_keepalives_interval": "2", "tcp_keepalives_count": "3",
	})
	opened, err := e.finder.connect(ctx, config)
	if err != nil {
		return nil, err
	}
	conn := opened.Conn()
	lock := "pg_try_advisory_lock_shared"
	if alone {
		lock = "pg_try_advisory_lock"
	}
	var locked bool
	err = conn.QueryRow(ctx, "SELECT "+lock+"(hashtext('plaza servers ' || current_schema()))").Scan(&locked)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("take the cluster lock: %w", err), conn.Close(ctx))
	}
	if !locked {
		return nil, errors.Join(ErrClusterLocked, conn.Close(ctx))
	}
	return conn, nil
}
