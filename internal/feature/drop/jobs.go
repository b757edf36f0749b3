package drop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// dropDue says that the time of a wave, or of a draw, may have come.
type dropDue struct {
	Drop id.ID `json:"drop"`
}

func (dropDue) Topic() string { return "drop.due" }

// linesClosed says that a drop's waiting lists may have closed.
type linesClosed struct {
	Drop id.ID `json:"drop"`
}

func (linesClosed) Topic() string { return "drop.closed" }

func (s *Service) registerJobs(events *outbox.Outbox) {
	outbox.Subscribe(events, outbox.Deadline, "drop.expire", s.holdsDue)
	events.Every(outbox.Deadline, "expire-orders", time.Minute, s.expire)
	outbox.Subscribe(events, outbox.Deadline, "drop.waiters", feature.EachEvent(s.waitersDue))
	outbox.Subscribe(events, outbox.Deadline, "drop.waiters", feature.EachEvent(s.giveSecondChance))
	outbox.Subscribe(events, outbox.Deadline, "drop.advance", feature.EachEvent(s.advance))
	outbox.Subscribe(events, outbox.Bulk, "drop.announce", feature.EachEvent(s.tellThoseNotDrawn))
	outbox.Subscribe(events, outbox.Bulk, "drop.close", feature.EachEvent(s.closeLines))
	events.Every(outbox.Bulk, "close-waiting-lists", time.Hour, s.closeMissedLines)
	events.Every(outbox.Bulk, "erase-addresses", time.Hour, s.eraseOldAddresses)
}

// job is transact for background work, which has nothing to do once its drop has been deleted.
func (s *Service) job(ctx context.Context, drop id.ID, fn func(*locked) error) error {
	err := s.transact(ctx, drop, fn)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}

// advance releases the waves that are due, and makes or goes on with a draw.
func (s *Service) advance(ctx context.Context, e dropDue) error {
	var frozen store.Drop
	err := s.job(ctx, e.Drop, func(l *locked) error {
		if err := l.releaseWaves(ctx); err != nil {
			return err
		}
		err := l.freezeEntries(ctx)
		frozen = l.drop
		return err
	})
	if err != nil || frozen.Draw != drawRanking {
		return err
	}
	return s.rankEntries(ctx, frozen)
}

// scheduleClosing has those who wait told when the sale ends.
func (l *locked) scheduleClosing(ctx context.Context) error {
	if l.stock().Waiting == 0 || l.drop.ClosesAt >= Never().UnixMilli() {
		return nil
	}
	return l.service.outbox.EmitAt(ctx, l.tx, linesClosed{Drop: l.drop.ID}, db.Time(l.drop.ClosesAt))
}

// closeLines empties the waiting lists of a drop that has closed, with their addresses.
func (s *Service) closeLines(ctx context.Context, e linesClosed) error {
	for more := true; more; {
		more = false
		err := s.job(ctx, e.Drop, func(l *locked) (err error) {
			more, err = l.dismissWaiters(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *locked) dismissWaiters(ctx context.Context) (more bool, err error) {
	if l.tx.Now() < l.drop.ClosesAt {
		return false, nil
	}
	waiters, err := l.q.TakeWaiters(ctx, store.TakeWaitersParams{DropID: l.drop.ID, N: notifyBatch})
	if err != nil {
		return false, fmt.Errorf("empty the waiting lists: %w", err)
	}
	for _, w := range waiters {
		if err := l.countWaiters(-1, w.VariantID); err != nil {
			return false, err
		}
		if l.drop.ClosesAt > l.drop.EndsAt { // a draw, whose result they were told long ago
			continue
		}
		_, err := l.service.notify.Send(ctx, l.tx, notify.Notice{
			ID: l.tx.NewID(), Kind: closedKind, Recipient: w.MemberID, Actor: l.drop.SellerID, Subject: l.drop.ID,
			At: l.tx.Now(),
		})
		if err != nil {
			return false, err
		}
	}
	return len(waiters) == notifyBatch, nil
}

// closeMissedLines closes the waiting lists for which no job was scheduled, as in a restored or upgraded site.
func (s *Service) closeMissedLines(ctx context.Context) error {
	now := s.db.Now()
	drops, err := store.New(s.db).JustClosed(ctx, store.JustClosedParams{
		Since: now.Add(-day).UnixMilli(), Now: now.UnixMilli(),
	})
	if err != nil {
		return fmt.Errorf("list the drops that have closed: %w", err)
	}
	for _, drop := range drops {
		if err := s.closeLines(ctx, linesClosed{Drop: drop}); err != nil {
			return err
		}
	}
	return nil
}
