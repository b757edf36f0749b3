package redis

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"plaza/internal/infra/db"
)

const (
	// heartbeatInterval is how often a node writes its heartbeat to SQL, and reads the epoch.
	heartbeatInterval = 500 * time.Millisecond
	// A node that has sent no heartbeat for so long may have died between a commit and its
	// announcement. The first to notice ends the epoch.
	nodeTimeout = 2 * time.Second
	// An epoch that SQL has not confirmed for so long is not trusted.
	confirmationTTL = 2 * time.Second
)

// epoch lets cached values live for minutes, although a lost invalidation may leave them stale only for seconds.
// Each value is marked with the epoch in which its load began, so ending the epoch invalidates them all.
// The epoch is a row in SQL, so a node that cannot reach Redis can still end it.
type epoch struct {
	db    *db.DB
	me    int64
	onNew []func()

	invalidations atomic.Int64
	wake          chan struct{}
	known         atomic.Pointer[confirmation]
	others        map[int64]lastHeartbeat // only heartbeat uses it
}

type confirmation struct {
	name    string
	at      time.Time
	applied int64 // the invalidations that it has taken into account
}

// lastHeartbeat is when a node's beat was first seen to have a value. Counting on the
// observer's own clock spares the nodes from agreeing on the time.
type lastHeartbeat struct {
	node, beat int64
	since      time.Time
}

// Epoch returns the current epoch's name. If ok is false, nothing cached in Redis may be used.
func (c *Client) Epoch() (name string, ok bool) {
	known := c.epoch.known.Load()
	if known == nil || known.applied != c.epoch.invalidations.Load() ||
		time.Since(known.at) > confirmationTTL || !c.Up() {
		return "", false
	}
	return known.name, true
}

// InvalidateAll ends the epoch: at once on this node, and within a second on the others.
func (c *Client) InvalidateAll() {
	c.epoch.invalidations.Add(1)
	if c.Up() { // else every write invalidates, and they wait for the next heartbeat together
		select {
		case c.epoch.wake <- struct{}{}:
		default:
		}
	}
}

// OnNewEpoch has f called when an epoch has ended, or can no longer be confirmed.
func (c *Client) OnNewEpoch(f func()) { c.epoch.onNew = append(c.epoch.onNew, f) }

// EndEpoch ends the epoch as part of tx. It is for a process that writes without being
// connected to Redis. Names are random, so that none comes back with a backup.
func EndEpoch(ctx context.Context, tx *db.Tx) error {
	_, err := tx.ExecContext(ctx, `UPDATE cache_era SET era = $1`, rand.Int64())
	return err
}

func (e *epoch) run(ctx context.Context, log *slog.Logger) {
	failing := false
	for tick := time.Tick(heartbeatInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-e.wake:
		}
		err := e.heartbeat(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("not trusting the shared cache until the database answers", "error", err)
		}
		failing = err != nil
	}
}

func (e *epoch) heartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, confirmationTTL)
	defer cancel()
	was, now := e.known.Load(), &confirmation{at: time.Now(), applied: e.invalidations.Load()}
	err := e.db.WritePriority(ctx, func(tx *db.Tx) error {
		var beat, name int64
		err := tx.QueryRowContext(ctx, `INSERT INTO cache_users (id, beat) VALUES ($1, 0)
			ON CONFLICT (id) DO UPDATE SET beat = cache_users.beat + 1 RETURNING beat`, e.me).Scan(&beat)
		if err != nil {
			return fmt.Errorf("write the heartbeat: %w", err)
		}
		lost, err := e.removeDeadNodes(ctx, tx)
		if err != nil {
			return fmt.Errorf("remove dead nodes: %w", err)
		}
		if lost || beat == 0 || was == nil || was.applied != now.applied {
			if err := EndEpoch(ctx, tx); err != nil {
				return fmt.Errorf("end the epoch: %w", err)
			}
		}
		if err := tx.QueryRowContext(ctx, `SELECT era FROM cache_era`).Scan(&name); err != nil {
			return fmt.Errorf("read the epoch: %w", err)
		}
		now.name = strconv.FormatInt(name, 36)
		return nil
	})
	if err != nil {
		e.invalidations.Add(1) // other commits may have had no known outcome either
	} else {
		e.known.Store(now)
	}
	if err != nil || was == nil || was.name != now.name {
		for _, f := range e.onNew {
			f()
		}
	}
	return err
}

// removeDeadNodes deletes the nodes whose heartbeat has stopped, and reports whether there were any.
func (e *epoch) removeDeadNodes(ctx context.Context, tx *db.Tx) (lost bool, err error) {
	beats, err := db.Select(ctx, tx, func(h *lastHeartbeat) []any { return []any{&h.node, &h.beat} },
		`SELECT id, beat FROM cache_users WHERE id <> $1`, e.me)
	if err != nil {
		return false, err
	}
	before := e.others
	e.others = map[int64]lastHeartbeat{}
	for _, h := range beats {
		h.since = time.Now()
		if old, seen := before[h.node]; seen && old.beat == h.beat {
			h.since = old.since
		}
		e.others[h.node] = h
		if time.Since(h.since) > nodeTimeout {
			if _, err := tx.ExecContext(ctx, `DELETE FROM cache_users WHERE id = $1`, h.node); err != nil {
				return false, err
			}
			// If it comes back, its first beat is 0 again, and must not pass for the one that stopped.
			tx.AfterCommit(func() { delete(e.others, h.node) })
			lost = true
		}
	}
	return lost, nil
}

// leave deletes this node's heartbeat, so that the others do not end the epoch. If an invalidation is pending, the
// heartbeat stays, so that they do.
func (e *epoch) leave() error {
	if known := e.known.Load(); known == nil || known.applied != e.invalidations.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), confirmationTTL)
	defer cancel()
	err := e.db.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM cache_users WHERE id = $1`, e.me)
		return err
	})
	if err != nil {
		return fmt.Errorf("leave the cluster: %w", err)
	}
	return nil
}
