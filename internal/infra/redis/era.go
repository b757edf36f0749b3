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
	// beatPeriod is how often a node shows SQL that it lives, and reads the era.
	beatPeriod = 500 * time.Millisecond
	// A node that has not beaten for so long may have died between a commit and its
	// announcement. The first to notice ends the era.
	givenUpAfter = 2 * time.Second
	// An era that SQL has not confirmed for so long is not trusted.
	trustedFor = 2 * time.Second
)

// era is what lets copies live for minutes although a lost invalidation must heal
// within seconds. Every copy is marked with the era in which its load began, and
// the era is a row in SQL: so a node that cannot reach Redis can still end it.
type era struct {
	db    *db.DB
	me    int64
	onNew []func()

	doubts atomic.Int64
	wake   chan struct{}
	known  atomic.Pointer[confirmation]
	others map[int64]sighting // only beat uses it
}

type confirmation struct {
	name    string
	at      time.Time
	settled int64 // the doubts that it has taken into account
}

// sighting is when a node's beat was first seen to have a value. Counting on the
// observer's own clock spares the nodes from agreeing on the time.
type sighting struct {
	beat  int64
	since time.Time
}

// Era returns the mark of the copies that may be trusted now, if any may.
func (c *Client) Era() (name string, ok bool) {
	known := c.era.known.Load()
	if known == nil || known.settled != c.era.doubts.Load() || time.Since(known.at) > trustedFor || !c.Up() {
		return "", false
	}
	return known.name, true
}

// Doubt ends the era: at once on this node, and within a second on the others.
func (c *Client) Doubt() {
	c.era.doubts.Add(1)
	if c.Up() { // else every write has a doubt, and they wait for the next beat together
		select {
		case c.era.wake <- struct{}{}:
		default:
		}
	}
}

// OnNewEra has f called when an era has ended, or can no longer be confirmed.
func (c *Client) OnNewEra(f func()) { c.era.onNew = append(c.era.onNew, f) }

// EndEra ends the era as part of tx. It is for a process that writes without being
// connected to Redis. Names are random, so that none comes back with a backup.
func EndEra(ctx context.Context, tx *db.Tx) error {
	_, err := tx.ExecContext(ctx, `UPDATE cache_era SET era = $1`, rand.Int64())
	return err
}

func (e *era) keep(ctx context.Context, log *slog.Logger) {
	failing := false
	for tick := time.Tick(beatPeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-e.wake:
		}
		err := e.beat(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("not trusting the shared cache until the database answers", "error", err)
		}
		failing = err != nil
	}
}

func (e *era) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, trustedFor)
	defer cancel()
	was, now := e.known.Load(), &confirmation{at: time.Now(), settled: e.doubts.Load()}
	err := e.db.WriteAhead(ctx, func(tx *db.Tx) error {
		var beat, name int64
		err := tx.QueryRowContext(ctx, `INSERT INTO cache_users (id, beat) VALUES ($1, 0)
			ON CONFLICT (id) DO UPDATE SET beat = cache_users.beat + 1 RETURNING beat`, e.me).Scan(&beat)
		if err != nil {
			return err
		}
		lost, err := e.giveUpSilent(ctx, tx)
		if err == nil && (lost || beat == 0 || was == nil || was.settled != now.settled) {
			err = EndEra(ctx, tx)
		}
		if err != nil {
			return err
		}
		err = tx.QueryRowContext(ctx, `SELECT era FROM cache_era`).Scan(&name)
		now.name = strconv.FormatInt(name, 36)
		return err
	})
	if err != nil {
		e.doubts.Add(1) // other commits may have had no known outcome either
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

// giveUpSilent deletes the nodes whose beat has stopped, and reports whether there were any.
func (e *era) giveUpSilent(ctx context.Context, tx *db.Tx) (lost bool, err error) {
	if e.others, err = e.sight(ctx, tx); err != nil {
		return false, err
	}
	for node, seen := range e.others {
		if time.Since(seen.since) > givenUpAfter {
			if _, err := tx.ExecContext(ctx, `DELETE FROM cache_users WHERE id = $1`, node); err != nil {
				return false, err
			}
			lost = true
		}
	}
	return lost, nil
}

func (e *era) sight(ctx context.Context, tx *db.Tx) (map[int64]sighting, error) {
	rows, err := tx.QueryContext(ctx, `SELECT id, beat FROM cache_users WHERE id <> $1`, e.me)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sightings := map[int64]sighting{}
	for rows.Next() {
		var node, beat int64
		if err := rows.Scan(&node, &beat); err != nil {
			return nil, err
		}
		seen, before := e.others[node]
		if !before || seen.beat != beat {
			seen = sighting{beat: beat, since: time.Now()}
		}
		sightings[node] = seen
	}
	return sightings, rows.Err()
}

// leave spares the other nodes a new era, unless this one has a doubt left.
func (e *era) leave() error {
	if known := e.known.Load(); known == nil || known.settled != e.doubts.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), trustedFor)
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
