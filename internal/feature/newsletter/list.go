package newsletter

import (
	"context"
	"crypto/rand"
	"fmt"

	"plaza/internal/core/email"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The states of a subscriber.
const (
	Subscribed   = "subscribed"
	Unsubscribed = "unsubscribed" // by their own wish, which only they can take back
	removed      = "removed"      // by the creator, whose import may add them again
	moved        = "moved"        // its member has another address now, so no import adds this one
)

// How a subscriber came to a list.
const (
	fromForm   = "form"
	fromMember = "member"
	fromImport = "import"
)

// lockedList is a creator's list inside a transaction that holds its lock. Every change of a subscriber's state goes
// through it, so the daily counts always add up to the list.
type lockedList struct {
	tx        *db.Tx
	owner     id.ID
	outbox    *outbox.Outbox
	importing bool // its changes are no news
}

func (s *Service) lockList(ctx context.Context, tx *db.Tx, owner id.ID) (lockedList, error) {
	return lockedList{tx: tx, owner: owner, outbox: s.outbox}, s.accounts.Lock(ctx, tx, owner)
}

// changeList runs change in a transaction of its own.
func (s *Service) changeList(ctx context.Context, owner id.ID, change func(lockedList) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		l, err := s.lockList(ctx, tx, owner)
		if err != nil {
			return err
		}
		return change(l)
	})
}

// find returns the row with a digest. If there is none, it returns a new one without a state.
func (l lockedList) find(ctx context.Context, digest []byte) (store.Subscriber, error) {
	row, err := store.New(l.tx).SubscriberByDigest(ctx, store.SubscriberByDigestParams{
		Digest: digest, OwnerID: l.owner,
	})
	if db.IsAbsent(err) {
		return store.Subscriber{ID: l.tx.NewID(), OwnerID: l.owner, Digest: digest, Token: rand.Text()}, nil
	}
	if err != nil {
		return row, fmt.Errorf("find a subscriber: %w", err)
	}
	return row, nil
}

// put stores a row in a new state. at is when that began.
func (l lockedList) put(ctx context.Context, row store.Subscriber, state string, at int64) error {
	day := store.CountDayParams{OwnerID: l.owner, Day: traffic.Day(db.Time(at))}
	switch {
	case state == row.State:
	case state == Subscribed:
		row.SubscribedAt, row.EndedAt, day.Gained = at, 0, 1
	case row.State == Subscribed:
		row.EndedAt, day.Lost = at, 1
	default:
		row.EndedAt = at
	}
	row.State = state
	err := store.New(l.tx).PutSubscriber(ctx, store.PutSubscriberParams(row))
	if err != nil {
		return fmt.Errorf("store a subscriber: %w", err)
	}
	if day.Gained+day.Lost == 0 {
		return nil
	}
	err = store.New(l.tx).CountDay(ctx, day)
	if err != nil {
		return fmt.Errorf("count a subscriber: %w", err)
	}
	switch {
	case l.importing:
		return nil
	case state == Subscribed:
		return l.outbox.Announce(ctx, l.tx, event.Change{Kind: event.SubscriberAdded, Subject: row.ID})
	}
	return l.outbox.Announce(ctx, l.tx, event.Change{Kind: event.SubscriberRemoved, Subject: row.ID})
}

// subscribe is for an address whose owner has just asked for it, which also lifts a suppression.
func (l lockedList) subscribe(ctx context.Context, address email.Address, language, source string) error {
	row, err := l.find(ctx, digestOf(address))
	if err != nil {
		return err
	}
	err = store.New(l.tx).Unsuppress(ctx, address.Key())
	if err != nil {
		return fmt.Errorf("lift the suppression: %w", err)
	}
	row.Email, row.EmailKey, row.Language, row.Source = string(address), address.Key(), language, source
	return l.put(ctx, row, Subscribed, l.tx.Now())
}

// unsubscribe leaves no trace of an address that was never on the list.
func (l lockedList) unsubscribe(ctx context.Context, digest []byte) error {
	row, err := l.find(ctx, digest)
	if err != nil || row.State == "" {
		return err
	}
	return l.put(ctx, row, Unsubscribed, l.tx.Now())
}

// exclude keeps an address out of imports, whether or not it was on the list. A moved one is forgotten too.
func (l lockedList) exclude(ctx context.Context, digest []byte, state string) error {
	row, err := l.find(ctx, digest)
	if err != nil {
		return err
	}
	if state == moved {
		row.Email, row.EmailKey, row.Name, row.Language = "", "", "", ""
	}
	return l.put(ctx, row, state, l.tx.Now())
}

// remove forgets a subscriber's address and name, but not that they have unsubscribed.
func (l lockedList) remove(ctx context.Context, row store.Subscriber) error {
	row.Email, row.EmailKey, row.Name, row.Language = "", "", "", ""
	if row.State == Unsubscribed {
		return l.put(ctx, row, Unsubscribed, row.EndedAt)
	}
	return l.put(ctx, row, removed, l.tx.Now())
}
