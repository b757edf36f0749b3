package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// recordBatch keeps a transaction short, so that members' own writes go first
// when the site is busy.
const recordBatch = 8

// silenced is the stored kind of a silent cause, and of its row that is never shown.
const silenced = "silenced"

// errSuperseded is a cause's way to say that a later event will decide.
var errSuperseded = errors.New("superseded")

// cause is something that an event says an actor may have done to a recipient.
type cause struct {
	recipient, actor id.ID
	post, comment    id.ID
	// kinds are what it can count as, of which the first that is not switched off
	// is used: a reply that also mentions its recipient notifies once.
	kinds []string
	// silent records it without telling anyone, now or later, so that editing an
	// imported post does not notify the names that it came with.
	silent bool
	// holds reports whether it is so now. It runs under the recipient's lock,
	// which is why the order and the number of events do not matter.
	holds func(q *store.Queries, rel access.Relation) (bool, error)
}

func always(*store.Queries, access.Relation) (bool, error) { return true, nil }

// record brings notifications in line with the present state of some causes.
func (s *Service) record(ctx context.Context, causes []cause) error {
	causes = slices.DeleteFunc(causes, func(c cause) bool { return c.recipient == c.actor })
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(a.recipient, b.recipient) }) // the order of locks
	for batch := range slices.Chunk(causes, recordBatch) {
		err := s.db.Write(ctx, func(tx *db.Tx) (err error) {
			var muted string
			var deleted bool
			for i, c := range batch {
				if i == 0 || c.recipient != batch[i-1].recipient {
					muted, err = store.New(tx).LockSettings(ctx, c.recipient)
					deleted = db.IsAbsent(err)
					if err != nil && !deleted {
						return fmt.Errorf("lock a recipient: %w", err)
					}
				}
				if deleted {
					continue
				}
				if err := s.apply(ctx, tx, c, muted); err != nil && !errors.Is(err, errSuperseded) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) apply(ctx context.Context, tx *db.Tx, c cause, muted string) error {
	q := store.New(tx)
	rel, err := social.RelationIn(ctx, tx, c.recipient, c.actor)
	if err != nil {
		return err
	}
	holds := false
	if !rel.Blocked() && !c.silent {
		if holds, err = c.holds(q, rel); err != nil {
			return err
		}
	}
	known, err := q.Causes(ctx, store.CausesParams{PostID: c.post, CommentID: c.comment, RecipientID: c.recipient, ActorID: c.actor})
	if err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(known, func(k store.CausesRow) bool { return k.Kind == silenced }), c.silent && len(known) > 0:
		return nil
	case c.silent:
		return silence(ctx, tx, c)
	}
	if i := slices.IndexFunc(known, func(k store.CausesRow) bool { return slices.Contains(c.kinds, k.Kind) }); i >= 0 {
		return s.revise(ctx, tx, c, known[i], holds)
	}
	if i := slices.IndexFunc(c.kinds, func(kind string) bool { return !isMuted(muted, kind) }); i >= 0 && holds {
		return s.add(ctx, tx, c, c.kinds[i])
	}
	return nil
}

func (s *Service) add(ctx context.Context, tx *db.Tx, c cause, kind string) error {
	q := store.New(tx)
	notification, err := q.Gather(ctx, store.GatherParams{
		ID: tx.NewID(), RecipientID: c.recipient, Kind: kind, PostID: c.post, CommentID: c.comment, ActorID: c.actor, UpdatedAt: tx.Now(),
	})
	if err != nil {
		return err
	}
	if slices.Contains(c.kinds, Mention) { // naming someone in an unlisted post gives them its address
		err = post.HandKey(ctx, tx, c.post, c.recipient)
		if err != nil {
			return err
		}
	}
	tx.AfterCommit(func() { s.hint(c.recipient, live.Hint{Topic: live.Notification, ID: notification}) })
	return q.InsertCause(ctx, store.InsertCauseParams{
		PostID: c.post, CommentID: c.comment, RecipientID: c.recipient, ActorID: c.actor, Kind: kind, NotificationID: notification, Holds: true, CreatedAt: tx.Now(),
	})
}

func silence(ctx context.Context, tx *db.Tx, c cause) error {
	q, notification := store.New(tx), tx.NewID()
	err := q.InsertHidden(ctx, store.InsertHiddenParams{ID: notification, RecipientID: c.recipient, Kind: silenced, PostID: c.post, CommentID: c.comment})
	if err != nil {
		return err
	}
	return q.InsertCause(ctx, store.InsertCauseParams{
		PostID: c.post, CommentID: c.comment, RecipientID: c.recipient, ActorID: c.actor, Kind: silenced, NotificationID: notification, CreatedAt: tx.Now(),
	})
}

// revise takes a cause out of its notification or puts it back, and leaves that
// as old and as read as it was.
func (s *Service) revise(ctx context.Context, tx *db.Tx, c cause, known store.CausesRow, holds bool) error {
	if known.Holds == holds {
		return nil
	}
	q, by := store.New(tx), int64(-1)
	if holds {
		by = 1
	}
	err := q.SetHolds(ctx, store.SetHoldsParams{PostID: c.post, CommentID: c.comment, RecipientID: c.recipient, ActorID: c.actor, Kind: known.Kind, Holds: holds})
	if err != nil {
		return err
	}
	s.hintBadges(tx, c.recipient)
	return q.AddActors(ctx, store.AddActorsParams{ID: known.NotificationID, By: by})
}
