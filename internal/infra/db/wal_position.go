package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
)

// Why a server that answers is not read from.
var (
	ErrNotStandby    = errors.New("it is a primary, not a standby")
	errOtherData     = errors.New("it belongs to another cluster, or the URL names another database or schema")
	errNotStreaming  = errors.New("it is not streaming from the primary")
	errOtherTimeline = errors.New("it is on another timeline than the primary")
	ErrNoStatistics  = errors.New("the user lacks the role pg_read_all_stats, which shows a standby's timeline")
	ErrBehind        = errors.New("it has not replayed the primary's latest commits")
)

// walPosition is a point in a site's history. Offsets compare only within one site and timeline: after a promotion,
// the old and the new primary write different things at the same offsets.
type walPosition struct {
	site     string
	timeline int64
	offset   int64
}

const siteIdentity = `(SELECT concat_ws(' ', system_identifier, current_database(), current_schema())
	FROM pg_control_system())`

// primaryPosition is at or after every commit that can be seen. Such a commit has been flushed, unless
// synchronous_commit is off. A WAL file's name starts with its timeline.
const primaryPosition = `SELECT ` + siteIdentity + `,
	('x' || left(pg_walfile_name(pg_current_wal_flush_lsn()), 8))::bit(32)::bigint,
	(CASE current_setting('synchronous_commit') WHEN 'off' THEN pg_current_wal_insert_lsn()
		ELSE pg_current_wal_flush_lsn() END - '0/0')::bigint`

// standbyPosition has the timeline -1 without a WAL receiver, and 0 if the user may not see the receiver's details.
const standbyPosition = `SELECT ` + siteIdentity + `, pg_is_in_recovery(),
	coalesce(pg_last_wal_replay_lsn() - '0/0', 0)::bigint,
	coalesce((SELECT CASE WHEN status IS NULL THEN 0 WHEN status = 'streaming' THEN received_tli END
		FROM pg_stat_wal_receiver), -1)`

// lagBehind returns how many bytes of WAL the connection's server must replay to reach a position of the primary.
func lagBehind(ctx context.Context, conn *sql.Conn, primary walPosition) (int64, error) {
	var at walPosition
	var standby bool
	err := conn.QueryRowContext(ctx, standbyPosition).Scan(&at.site, &standby, &at.offset, &at.timeline)
	switch {
	case err != nil:
		return 0, fmt.Errorf("read the standby's position: %w", err)
	case at.site != primary.site:
		return 0, errOtherData
	case !standby:
		return 0, ErrNotStandby
	case at.timeline < 0:
		return 0, errNotStreaming
	case at.timeline == 0:
		return 0, ErrNoStatistics
	case at.timeline != primary.timeline:
		return 0, errOtherTimeline
	}
	return max(0, primary.offset-at.offset), nil
}

// positionReader asks the primary for its position, with one query at a time for all who want it.
type positionReader struct {
	primary *sql.DB

	mu      sync.Mutex
	next    *positionQuery // not sent yet
	running bool
}

type positionQuery struct {
	done chan struct{}
	at   walPosition
	err  error
}

// read returns a position from after the call began. So it never joins the query that is under way, but the next.
func (r *positionReader) read(ctx context.Context) (walPosition, error) {
	r.mu.Lock()
	if r.next == nil {
		r.next = &positionQuery{done: make(chan struct{})}
	}
	query := r.next
	if !r.running {
		r.running = true
		go r.run(context.WithoutCancel(ctx))
	}
	r.mu.Unlock()
	select {
	case <-query.done:
		return query.at, query.err
	case <-ctx.Done():
		return walPosition{}, ctx.Err()
	}
}

func (r *positionReader) run(ctx context.Context) {
	for query := r.take(); query != nil; query = r.take() {
		ctx, cancel := context.WithTimeout(ctx, positionTimeout)
		at := &query.at
		err := r.primary.QueryRowContext(ctx, primaryPosition).Scan(&at.site, &at.timeline, &at.offset)
		cancel()
		if err != nil {
			query.err = fmt.Errorf("read the primary's position: %w", err)
		}
		close(query.done)
	}
}

func (r *positionReader) take() *positionQuery {
	r.mu.Lock()
	defer r.mu.Unlock()
	query := r.next
	r.next, r.running = nil, query != nil
	return query
}
