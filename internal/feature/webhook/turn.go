package webhook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
)

// A bulk job takes a webhook's lease and starts its turn, which then runs beside the workers. So an endpoint that is
// slow holds up only its own deliveries, and at most MaxWebhooks turns run at once.

const (
	// A turn begins no attempt after turnTime or turnAttempts, which leaves its last one time to end within the lease.
	turnTime     = time.Minute
	turnAttempts = 200
	leaseTime    = 2 * time.Minute
	// releaseTime bounds the last write of a turn, which also happens as the server stops.
	releaseTime = 5 * time.Second
)

// due says that a webhook may have deliveries to send.
type due struct {
	Webhook id.ID `json:"webhook"`
}

func (due) Topic() string { return "webhook.due" }

// wake has a job look at a locked webhook at some time, unless one is to come sooner.
func (s *Service) wake(ctx context.Context, tx *db.Tx, webhook store.Webhook, at int64) error {
	if tx.Now() < webhook.WakeAt && webhook.WakeAt <= at {
		return nil
	}
	if at > tx.Now() {
		if err := store.New(tx).SetWake(ctx, store.SetWakeParams{ID: webhook.ID, WakeAt: at}); err != nil {
			return fmt.Errorf("note a webhook's next job: %w", err)
		}
	}
	return s.outbox.EmitAt(ctx, tx, due{Webhook: webhook.ID}, db.Time(at))
}

func (s *Service) startTurns(ctx context.Context, events []due) error {
	webhooks := id.Map(events, func(e due) id.ID { return e.Webhook })
	slices.Sort(webhooks)
	for _, webhook := range slices.Compact(webhooks) {
		var lease int64
		err := s.db.Write(ctx, func(tx *db.Tx) (err error) {
			lease, err = s.takeLease(ctx, tx, webhook)
			return err
		})
		if err != nil {
			return err
		}
		if lease != 0 {
			s.goTurn(webhook, lease)
		}
	}
	return nil
}

// takeLease returns the end of the lease, or 0 if there is nothing to do now. Whatever is pending, some job is then
// still to come. One at the end of the lease takes over from a server that has died.
func (s *Service) takeLease(ctx context.Context, tx *db.Tx, webhook id.ID) (int64, error) {
	q := store.New(tx)
	row, err := q.Lock(ctx, webhook)
	if err != nil || row.Stopped != "" {
		return 0, db.OrAbsent(err, nil)
	}
	if row.LeasedUntil > tx.Now() {
		return 0, s.wake(ctx, tx, row, row.LeasedUntil)
	}
	next, err := q.NextDelivery(ctx, webhook)
	if err != nil {
		return 0, db.OrAbsent(err, nil)
	}
	if next.DueAt > tx.Now() {
		return 0, s.wake(ctx, tx, row, next.DueAt)
	}
	lease := tx.Now() + leaseTime.Milliseconds()
	if err := q.SetLease(ctx, store.SetLeaseParams{ID: webhook, LeasedUntil: lease}); err != nil {
		return 0, fmt.Errorf("take a webhook's lease: %w", err)
	}
	return lease, s.wake(ctx, tx, row, lease)
}

func (s *Service) goTurn(webhook id.ID, lease int64) {
	done := make(chan struct{})
	s.mu.Lock()
	s.turns[done] = true
	s.begun++
	s.mu.Unlock()
	go func() {
		err := s.turn(webhook, lease)
		if err != nil { // the lease stays, so the next try comes when it ends
			s.opts.Log.Error("could not send a webhook's deliveries", "webhook", webhook, "error", err)
		}
		s.mu.Lock()
		delete(s.turns, done)
		s.mu.Unlock()
		close(done)
	}()
}

// Wait returns when this server's turns that are under way have ended. It counts all that it has begun until then.
func (s *Service) Wait() (begun int) {
	s.mu.Lock()
	turns, begun := slices.Collect(maps.Keys(s.turns)), s.begun
	s.mu.Unlock()
	for _, done := range turns {
		<-done
	}
	return begun
}

// turn sends what is due, the oldest first, and then gives the lease back.
func (s *Service) turn(webhook id.ID, lease int64) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v", v)
		}
	}()
	err = s.sendDue(s.closed, webhook, db.Time(lease).Add(turnTime-leaseTime))
	if err == nil {
		err = s.prune(s.closed, webhook)
	}
	if err != nil && s.closed.Err() == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.closed), releaseTime)
	defer cancel()
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.release(ctx, tx, webhook, lease) })
}

func (s *Service) sendDue(ctx context.Context, webhook id.ID, until time.Time) error {
	q := store.New(s.db)
	for n := 0; n < turnAttempts && s.db.Now().Before(until); n++ {
		row, err := q.Get(ctx, webhook)
		if err != nil || row.Stopped != "" {
			return db.OrAbsent(err, nil)
		}
		next, err := q.NextDelivery(ctx, webhook)
		if err != nil || next.DueAt > s.db.Now().UnixMilli() {
			return db.OrAbsent(err, nil)
		}
		if err := s.attempt(ctx, row, next); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) release(ctx context.Context, tx *db.Tx, webhook id.ID, lease int64) error {
	q := store.New(tx)
	row, err := q.Lock(ctx, webhook)
	if err != nil || row.LeasedUntil != lease { // it ran out, and another turn has begun
		return db.OrAbsent(err, nil)
	}
	if err := q.SetLease(ctx, store.SetLeaseParams{ID: webhook}); err != nil {
		return fmt.Errorf("give a webhook's lease back: %w", err)
	}
	next, err := q.NextDelivery(ctx, webhook)
	if err != nil || row.Stopped != "" {
		return db.OrAbsent(err, nil)
	}
	return s.wake(ctx, tx, row, max(next.DueAt, tx.Now()))
}
