package db

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/timer"
)

const (
	nodeLease   = 5 * time.Minute
	nodeRenewal = 30 * time.Second
)

// node holds this process's Snowflake number. A number passes to another
// process only for timestamps after the last lease, so ids stay unique across
// restarts and machines even when clocks disagree or step back.
type node struct {
	engine engine
	now    func() time.Time
	holder string
	lease  id.Lease
	ids    *id.Generator

	stopRenewing func()
}

func leaseNode(ctx context.Context, eng engine, now func() time.Time, log *slog.Logger) (*node, error) {
	// Leases are in wall time. Compared by their monotonic readings, times would
	// hide that the clock has stepped back.
	wall := func() time.Time { return now().Round(0) }
	if wall().Before(id.Epoch()) {
		return nil, fmt.Errorf("this machine's clock says %s; set it to the right time", wall().Format(time.DateOnly))
	}
	n := &node{engine: eng, now: wall, holder: rand.Text()}
	if err := n.acquire(ctx); err != nil {
		return nil, fmt.Errorf("lease a node number: %w", err)
	}
	n.ids = id.NewGenerator(now, n.lease)

	n.stopRenewing = timer.Every(context.WithoutCancel(ctx), nodeRenewal, func(ctx context.Context) {
		if err := n.renew(ctx); err != nil && ctx.Err() == nil {
			log.Warn("could not renew the node number", "error", err)
		}
	})
	return n, nil
}

// acquire takes the lowest number that is new or whose lease has ended.
func (n *node) acquire(ctx context.Context) error {
	from := n.now()
	until := from.Add(nodeLease)
	var number int64
	err := n.engine.transact(ctx, func(q Querier) error {
		for number = range id.MaxNode + 1 {
			taken, err := Changed(q.ExecContext(ctx, `
				INSERT INTO nodes (number, holder, expires_at) VALUES ($1, $2, $3)
				ON CONFLICT (number) DO UPDATE SET holder = $2, expires_at = $3 WHERE nodes.expires_at <= $4`,
				number, n.holder, until.UnixMilli(), from.UnixMilli()))
			if taken || err != nil {
				return err
			}
		}
		return errors.New("all are in use")
	})
	if err != nil {
		return err
	}
	n.lease = id.Lease{Node: number, From: from, Until: until}
	return nil
}

func (n *node) renew(ctx context.Context) error {
	until := n.now().Add(nodeLease)
	if until.Before(n.lease.Until) {
		return nil // the clock stepped back, and a lease never shrinks
	}
	owned, err := n.setExpiry(ctx, until)
	if err != nil {
		return err
	}
	if owned {
		n.lease.Until = until
	} else if err := n.acquire(ctx); err != nil {
		return err
	}
	n.ids.Use(n.lease)
	return nil
}

// release frees the number from the first millisecond that it has not used.
func (n *node) release() error {
	n.stopRenewing()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_, err := n.setExpiry(ctx, n.ids.Unused())
	return err
}

func (n *node) setExpiry(ctx context.Context, at time.Time) (owned bool, err error) {
	err = n.engine.transact(ctx, func(q Querier) error {
		owned, err = Changed(q.ExecContext(ctx, `UPDATE nodes SET expires_at = $1 WHERE number = $2 AND holder = $3`,
			at.UnixMilli(), n.lease.Node, n.holder))
		return err
	})
	return owned, err
}
