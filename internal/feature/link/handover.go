package link

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
)

// turns is in how many periods every shard of a busy site is counted.
const turns = shards / busyShards

// HandOverClicks is SaveClicks for a node that leaves the counting to workers.
// The clicks stay in SQL, and an event in the same commit names their shards.
func (s *Service) HandOverClicks(ctx context.Context) error {
	s.saver.mu.Lock()
	defer s.saver.mu.Unlock()
	clicks := s.clicks.take()
	if len(clicks) == 0 {
		return nil
	}
	err := s.append(ctx, clicks, func(tx *db.Tx, saved []int64) error {
		if len(clicks) <= quietClicks {
			return s.outbox.Emit(ctx, tx, event.ClicksSaved{Shards: saved})
		}
		return s.emitInTurns(ctx, tx, saved)
	})
	if err != nil {
		s.clicks.add(clicks...)
	}
	return err
}

// emitInTurns makes each shard due at its next turn. Turns go by the clock, so
// the events of all nodes for one shard come due together and share one counting.
func (s *Service) emitInTurns(ctx context.Context, tx *db.Tx, saved []int64) error {
	period := SavePeriod.Milliseconds()
	next := tx.Now()/period + 1
	for turn := next; turn < next+turns; turn++ {
		due := slices.DeleteFunc(slices.Clone(saved), func(shard int64) bool { return shard%turns != turn%turns })
		if len(due) == 0 {
			continue
		}
		if err := s.outbox.EmitAt(ctx, tx, event.ClicksSaved{Shards: due}, time.UnixMilli(turn*period)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) countSaved(ctx context.Context, events []event.ClicksSaved) error {
	var due []int64
	for _, e := range events {
		due = append(due, e.Shards...)
	}
	slices.Sort(due)
	for _, shard := range slices.Compact(due) {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return count(ctx, store.New(tx), shard) })
		if err != nil {
			return err
		}
	}
	return nil
}
