package db

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"plaza/internal/infra/timer"
)

const (
	// positionTimeout is for connecting to a server and learning its position.
	positionTimeout = time.Second
	// replayWait is how long a read waits for a standby to catch up.
	replayWait = 25 * time.Millisecond
	// A standby that takes longer than standbyQueryTimeout for a query gets none for standbyRest.
	standbyQueryTimeout = 5 * time.Second
	standbyRest         = 30 * time.Second
)

var errResting = errors.New("a query on it took over " + standbyQueryTimeout.String())

// StandbyStatus is what was last seen of a standby.
type StandbyStatus struct {
	Address string
	Lag     int64 // in bytes of WAL; it is known if Err is nil or ErrBehind
	Err     error // why it is passed over, or nil
}

// standby is one host of the standbys' URL.
type standby struct {
	pool *sql.DB
	log  *slog.Logger

	mu        sync.Mutex
	last      StandbyStatus
	restUntil time.Time
	logged    string // the trouble that the log last named
}

// connectAt returns a connection whose server has replayed a position, waiting briefly for that. The check is made on
// the connection itself, since one address may lead to several servers.
func (s *standby) connectAt(ctx context.Context, primary walPosition) (conn *sql.Conn, lag int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, positionTimeout)
	defer cancel()
	conn, err = s.pool.Conn(ctx)
	if err != nil {
		return nil, 0, err
	}
	deadline := time.Now().Add(replayWait)
	for pause := time.Millisecond / 2; err == nil; pause *= 2 {
		lag, err = lagBehind(ctx, conn, primary)
		switch left := time.Until(deadline); {
		case err != nil:
		case lag == 0:
			return conn, 0, nil
		case left <= 0:
			err = ErrBehind
		default:
			err = timer.Sleep(ctx, min(pause, left))
		}
	}
	_ = conn.Close() // it fails only if err has closed it already
	return nil, lag, err
}

// read runs a query at or after a position of the primary, and returns all its rows.
func (s *standby) read(ctx context.Context, primary walPosition, query string, args []any) (*storedRows, error) {
	conn, _, err := s.connectAt(ctx, primary)
	if err != nil {
		// A busy standby misses now and then. Whether it lags for longer is left to examine.
		if !errors.Is(err, ErrBehind) && ctx.Err() == nil {
			s.record(0, err)
		}
		return nil, err
	}
	defer conn.Close()
	bounded, cancel := context.WithTimeout(ctx, standbyQueryTimeout)
	defer cancel()
	rows, err := storeRows(conn.QueryContext(bounded, query, args...))
	_, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil || ctx.Err() != nil:
	case bounded.Err() != nil:
		s.rest()
	case !refused: // a refusal, such as a conflict with recovery, concerns this query alone
		s.record(0, err)
	}
	return rows, err
}

// examine finds out whether a read would succeed now, so that no member has to.
func (s *standby) examine(ctx context.Context, primary walPosition) {
	conn, lag, err := s.connectAt(ctx, primary)
	if err == nil {
		err = conn.Close()
	}
	if ctx.Err() == nil {
		s.record(lag, err)
	}
}

func (s *standby) rest() {
	s.mu.Lock()
	s.restUntil = time.Now().Add(standbyRest)
	s.mu.Unlock()
	s.record(0, errResting)
}

func (s *standby) record(lag int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.restUntil) {
		err = errResting
	}
	s.last.Lag, s.last.Err = lag, err
	switch {
	case errors.Is(err, ErrBehind): // lag comes and goes too often for the log
	case err != nil && err.Error() != s.logged:
		s.logged = err.Error()
		s.log.Warn("not reading from a standby", "standby", s.last.Address, "error", err)
	case err == nil && s.logged != "":
		s.logged = ""
		s.log.Info("reading from a standby again", "standby", s.last.Address)
	}
}

func (s *standby) status() StandbyStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}
