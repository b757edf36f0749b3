package newsletter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
)

const (
	// A turn ends after this many mails or this long, so that mailings alternate and memory does not grow with a list.
	turnSize   = 500
	turnLength = 5 * time.Second

	// A paused mailing waits half as long as it has been paused, within these bounds.
	minPause, maxPause = 5 * time.Second, 30 * time.Minute
	// pauseReported is when its author is notified, and MaxPause when it is stopped.
	pauseReported = 5 * time.Minute
	MaxPause      = 3 * day

	// maxOverdue is how long a mailing can have gone without a turn and still go on unasked.
	maxOverdue = 2 * day
)

// haltError ends a turn early. It stops the mailing for a reason, or without one pauses it.
type haltError struct {
	stopReason string
	reply      string // the mail server's
	cause      error
}

func (h *haltError) Error() string { return fmt.Sprintf("halted %s: %v", h.stopReason, h.cause) }

// turn is one worker's run at one mailing.
type turn struct {
	*Service

	mailing store.Mailing

	mu       sync.Mutex
	editions map[editionKey]*edition
}

// takeTurn works on the mailing that has been due longest, if any is.
func (s *Service) takeTurn(ctx context.Context, l *lease) error {
	m, err := store.New(s.db).NextMailing(ctx)
	if db.OrAbsent(err, nil) != nil {
		return fmt.Errorf("find the next mailing: %w", err)
	}
	if m.ID == 0 || m.DueAt > s.db.Now().UnixMilli() {
		return nil
	}
	t := &turn{Service: s, mailing: m, editions: map[editionKey]*edition{}}
	err = t.run(ctx, l)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	halt, halted := errors.AsType[*haltError](err)
	if err != nil && !halted { // it waits like any other, so that one mailing's fault holds up no other mailing
		halt = &haltError{cause: err}
	}
	if halt != nil && halt.cause != nil {
		s.opts.Log.Warn("a mailing is paused", "post", m.PostID, "error", halt.cause)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return changeMailing(ctx, tx, m.ID, func(m *store.Mailing) error { return s.endTurn(ctx, tx, m, halt) })
	})
}

func (t *turn) run(ctx context.Context, l *lease) error {
	switch {
	case t.db.Now().Sub(db.Time(t.mailing.DueAt)) > maxOverdue:
		return &haltError{stopReason: byDowntime}
	case !t.SendsMail():
		return &haltError{cause: errNoMail}
	}
	err := t.listRecipients(ctx)
	if err != nil {
		return err
	}
	allowed, from := t.allowance(l)
	due, err := store.New(t.db).DueDeliveries(ctx, store.DueDeliveriesParams{
		MailingID: t.mailing.ID, Now: t.db.Now().UnixMilli(), N: allowed,
	})
	if err != nil {
		return fmt.Errorf("list the due deliveries: %w", err)
	}
	err = t.spend(ctx, l, from, len(due))
	if err != nil {
		return err
	}
	return t.deliverAll(ctx, due)
}

// deliverAll has one mail in flight on each connection. After a halt it starts no more, and lets those finish.
func (t *turn) deliverAll(ctx context.Context, due []store.DueDeliveriesRow) error {
	senders, going := errgroup.WithContext(ctx)
	going, cancel := context.WithTimeout(going, turnLength)
	defer cancel()
	senders.SetLimit(t.opts.Connections)
	for _, d := range due {
		senders.Go(func() error {
			select {
			case <-going.Done():
				return nil
			default:
				return t.deliver(ctx, d)
			}
		})
	}
	return senders.Wait()
}

// listRecipients gives each subscriber a delivery, in short transactions.
func (t *turn) listRecipients(ctx context.Context) error {
	if t.mailing.Listed {
		return nil
	}
	err := t.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		q := store.New(tx)
		m, err := q.LockMailing(ctx, t.mailing.ID)
		if err != nil {
			return 0, fmt.Errorf("lock the mailing: %w", err)
		}
		added, err := q.ListRecipients(ctx, store.ListRecipientsParams{
			Mailing: int64(m.ID), OwnerID: m.OwnerID, After: m.ListedID,
		})
		if err != nil {
			return 0, fmt.Errorf("store their deliveries: %w", err)
		}
		n := int64(len(added))
		return n, q.SetListed(ctx, store.SetListedParams{
			ID: m.ID, ListedID: slices.Max(append(added, m.ListedID)), Listed: n == 0, Added: n,
		})
	})
	if err != nil {
		return fmt.Errorf("list the recipients: %w", err)
	}
	return nil
}

// endTurn decides when a mailing goes on, if it does. halt may be nil.
func (s *Service) endTurn(ctx context.Context, tx *db.Tx, m *store.Mailing, halt *haltError) error {
	switch {
	case m.State != Sending:
		return nil
	case halt != nil && halt.stopReason != "":
		m.State, m.StopReason, m.EndedAt = Stopped, halt.stopReason, tx.Now()
		return s.reportTrouble(ctx, tx, m, tx.NewID())
	}
	next, err := store.New(tx).NextDelivery(ctx, m.ID)
	switch {
	case db.IsAbsent(err) && m.Listed:
		m.State, m.PausedAt, m.EndedAt = Sent, 0, tx.Now()
		return nil
	case db.OrAbsent(err, nil) != nil:
		return fmt.Errorf("find the next delivery: %w", err)
	case halt != nil:
		return s.pause(ctx, tx, m, halt.reply)
	}
	m.DueAt = max(next, tx.Now())
	return nil
}

func (s *Service) pause(ctx context.Context, tx *db.Tx, m *store.Mailing, reply string) error {
	if m.PausedAt == 0 {
		m.PausedAt = tx.Now()
	}
	paused := time.Duration(tx.Now()-m.PausedAt) * time.Millisecond
	m.Reply, m.Refusals, m.DueAt = reply, 0, tx.Now()+min(max(paused/2, minPause), maxPause).Milliseconds()
	switch {
	case paused > MaxPause:
		m.State, m.StopReason, m.EndedAt = Stopped, byServer, tx.Now()
		return s.reportTrouble(ctx, tx, m, tx.NewID())
	case paused > pauseReported:
		return s.reportTrouble(ctx, tx, m, m.ID) // under the mailing's id, so only once
	}
	return nil
}
