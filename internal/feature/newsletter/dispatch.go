package newsletter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/timer"
)

// Bulk mail goes out in turns. A turn is one short bulk job, which sends some mails of the mailing that has waited
// longest and then schedules the next turn. It runs under the site's one lease, so on any number of nodes the rate
// holds, no two workers have the same delivery, and at most one bulk worker is taken from other jobs.

const (
	leaseLife = 30 * time.Second
	// burst is how much of the rate can be saved up.
	burst = time.Second
	// recordTimeout is for the writes that must follow a mail even though the server is stopping.
	recordTimeout = 20 * time.Second
)

var errLeaseLost = errors.New("another worker has taken the lease on bulk mail")

// bulkMailDue says that some mailing may have work. One too many is harmless.
type bulkMailDue struct{}

func (bulkMailDue) Topic() string { return "mailing.due" }

// lease is the right to send bulk mail.
type lease struct {
	holder     int64
	spentUntil time.Time // the rate is used up to this time
}

func (s *Service) dispatch(ctx context.Context, _ []bulkMailDue) error {
	l, err := s.takeLease(ctx)
	if err != nil || l == nil {
		return err
	}
	held, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	stopRenewing := timer.Every(context.WithoutCancel(ctx), leaseLife/3, func(ctx context.Context) {
		err := s.db.Write(ctx, func(tx *db.Tx) error { return l.hold(ctx, tx, leaseLife) })
		if err != nil && ctx.Err() == nil {
			lose(err)
		}
	})
	err = s.takeTurn(held, l)
	stopRenewing()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	return errors.Join(err, s.db.Write(ctx, func(tx *db.Tx) error {
		released := l.hold(ctx, tx, 0)
		if released != nil || err != nil { // the outbox runs this job again
			return released
		}
		return s.scheduleTurn(ctx, tx, l.spentUntil.Add(s.opts.Interval))
	}))
}

// takeLease returns nil if another worker has it. That one may have crashed, so a turn is scheduled for when it ends.
func (s *Service) takeLease(ctx context.Context) (l *lease, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		l = &lease{holder: int64(tx.NewID())}
		spent, err := store.New(tx).TakeLease(ctx, store.TakeLeaseParams{
			Holder: l.holder, HeldUntil: tx.Now() + leaseLife.Milliseconds(), Now: tx.Now(),
		})
		l.spentUntil = time.UnixMicro(spent)
		if !db.IsAbsent(err) {
			return err
		}
		l = nil
		end, err := store.New(tx).LeaseEnd(ctx)
		if err != nil {
			return fmt.Errorf("read its end: %w", err)
		}
		return s.outbox.EmitAt(ctx, tx, bulkMailDue{}, db.Time(end))
	})
	if err != nil {
		return nil, fmt.Errorf("take the lease on bulk mail: %w", err)
	}
	return l, nil
}

// hold keeps the lease for a while longer, or with 0 gives it up.
func (l *lease) hold(ctx context.Context, tx *db.Tx, life time.Duration) error {
	until := tx.Now() + life.Milliseconds()
	if life == 0 {
		until = 0 // also for a node whose clock is behind
	}
	n, err := store.New(tx).HoldLease(ctx, store.HoldLeaseParams{Holder: l.holder, HeldUntil: until})
	if err != nil {
		return fmt.Errorf("hold the lease on bulk mail: %w", err)
	}
	if n == 0 {
		return errLeaseLost
	}
	return nil
}

// scheduleTurn does so if any mailing is sending, for when it is due but not before earliest.
func (s *Service) scheduleTurn(ctx context.Context, tx *db.Tx, earliest time.Time) error {
	next, err := store.New(tx).NextMailing(ctx)
	if db.IsAbsent(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("find the next mailing: %w", err)
	}
	// The outbox counts milliseconds, so round up, or the turn could come before its mail is allowed.
	at := max(next.DueAt, earliest.Add(time.Millisecond).UnixMilli(), tx.Now())
	return s.outbox.EmitAt(ctx, tx, bulkMailDue{}, db.Time(at))
}

// allowance returns how many mails the rate allows now, and the time from which they count.
func (s *Service) allowance(l *lease) (n int64, from time.Time) {
	if s.opts.Interval == 0 {
		return turnSize, from
	}
	now := s.db.Now()
	saved := min(now.Sub(l.spentUntil), max(burst, s.opts.Interval))
	return max(0, min(int64(saved/s.opts.Interval), turnSize)), now.Add(-saved)
}

// spend records mails against the rate before they are sent, so that a crash cannot exceed it.
func (s *Service) spend(ctx context.Context, l *lease, from time.Time, mails int) error {
	if s.opts.Interval == 0 || mails == 0 {
		return nil
	}
	l.spentUntil = from.Add(time.Duration(mails) * s.opts.Interval)
	err := s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).SpendRate(ctx, l.spentUntil.UnixMicro()) })
	if err != nil {
		return fmt.Errorf("record the rate: %w", err)
	}
	return nil
}
