package drop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/billing"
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
	var notices []notify.Notice
	for _, w := range waiters {
		if err := l.countWaiters(-1, w.VariantID); err != nil {
			return false, err
		}
		if l.drop.ClosesAt > l.drop.EndsAt { // a draw, whose result they were told long ago
			continue
		}
		notices = append(notices, notify.Notice{
			ID: l.tx.NewID(), Kind: closedKind, Recipient: w.MemberID, Actor: l.drop.SellerID, Subject: l.drop.ID,
			At: l.tx.Now(),
		})
	}
	_, err = l.service.notify.SendAll(ctx, l.tx, notices)
	return len(waiters) == notifyBatch, err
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

// checkoutGrace is how long past its deadline a hold waits for its checkout to be closed.
const checkoutGrace = 15 * time.Second

func (s *Service) holdsDue(ctx context.Context, _ []event.HoldsDue) error { return s.expire(ctx) }

// expire ends every hold that is past its deadline. An event calls it at each
// deadline, and a schedule in case that was lost.
func (s *Service) expire(ctx context.Context) error {
	for {
		now := s.db.Now()
		overdue, err := store.New(s.db).Overdue(ctx, store.OverdueParams{
			Now: now.UnixMilli(), LongAgo: now.Add(-checkoutGrace).UnixMilli(),
		})
		if len(overdue) == 0 {
			return err
		}
		byDrop := map[id.ID][]id.ID{}
		for _, o := range overdue {
			byDrop[o.DropID] = append(byDrop[o.DropID], o.ID)
		}
		for drop, orders := range byDrop {
			if err := s.transact(ctx, drop, func(l *locked) error { return l.expire(ctx, orders...) }); err != nil {
				return err
			}
		}
	}
}

// expire expires those of the orders that are still held, and overdue.
func (l *locked) expire(ctx context.Context, orders ...id.ID) error {
	for _, order := range orders {
		o, err := l.q.Order(ctx, order)
		if err != nil {
			return fmt.Errorf("read the order: %w", err)
		}
		if o.State != Held || o.ExpiresAt > l.tx.Now() {
			continue
		}
		cause, err := l.expiryCause(ctx, order)
		if err != nil {
			return err
		}
		if err := l.move(ctx, o, Expired, cause); err != nil {
			return err
		}
	}
	return nil
}

func (l *locked) expiryCause(ctx context.Context, order id.ID) (string, error) {
	if l.drop.Payment != Stripe {
		return Lapsed, nil
	}
	statuses, err := billing.Statuses(ctx, l.tx, order)
	if statuses[order].Processing {
		return AwaitingBank, nil
	}
	return Lapsed, err
}
