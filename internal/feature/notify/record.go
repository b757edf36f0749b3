package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

// recordBatch keeps a transaction short, so that members' own writes go first
// when the site is busy.
const recordBatch = 8

// silenced is the stored kind of a silent cause, and of its row that is never shown.
const silenced = "silenced"

// ErrSuperseded is how a cause says that a later event will decide.
var ErrSuperseded = errors.New("superseded")

// Cause is something that an event says an actor may have done to a recipient.
type Cause struct {
	Recipient, Actor id.ID
	Post, Comment    id.ID
	// Kinds are what it can count as, of which the first that is not switched off
	// is used: a reply that also mentions its recipient notifies once.
	Kinds []string
	// Silent records it without telling anyone, now or later, so that editing an
	// imported post does not notify the names that it came with.
	Silent bool
	// Applies reports whether it is so now; nil means that it is. It runs under the recipient's lock,
	// which is why the order and the number of events do not matter.
	Applies func(tx *db.Tx, rel access.Relation) (bool, error)
	// OnNotify, unless nil, runs when the recipient is notified.
	OnNotify func(tx *db.Tx) error
}

// Record brings notifications in line with the present state of some causes.
func (s *Service) Record(ctx context.Context, causes []Cause) error {
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return c.Recipient == c.Actor })
	// the order of locks
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(a.Recipient, b.Recipient) })
	for batch := range slices.Chunk(causes, recordBatch) {
		err := s.db.Write(ctx, func(tx *db.Tx) (err error) {
			var muted string
			var deleted bool
			for i, c := range batch {
				if i == 0 || c.Recipient != batch[i-1].Recipient {
					muted, err = store.New(tx).LockSettings(ctx, c.Recipient)
					deleted = db.IsAbsent(err)
					if err != nil && !deleted {
						return fmt.Errorf("lock a recipient: %w", err)
					}
				}
				if deleted {
					continue
				}
				if err := s.apply(ctx, tx, c, muted); err != nil && !errors.Is(err, ErrSuperseded) {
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

func (s *Service) apply(ctx context.Context, tx *db.Tx, c Cause, muted string) error {
	q := store.New(tx)
	rel, err := social.RelationIn(ctx, tx, c.Recipient, c.Actor)
	if err != nil {
		return err
	}
	applies := !rel.Blocked() && !c.Silent
	if applies && c.Applies != nil {
		applies, err = c.Applies(tx, rel)
		if err != nil {
			return err
		}
	}
	known, err := q.Causes(ctx, store.CausesParams{
		PostID: c.Post, CommentID: c.Comment, RecipientID: c.Recipient, ActorID: c.Actor,
	})
	if err != nil {
		return fmt.Errorf("read causes: %w", err)
	}
	switch {
	case slices.ContainsFunc(known, func(k store.CausesRow) bool { return k.Kind == silenced }),
		c.Silent && len(known) > 0:
		return nil
	case c.Silent:
		return silence(ctx, tx, c)
	}
	if i := slices.IndexFunc(known, func(k store.CausesRow) bool { return slices.Contains(c.Kinds, k.Kind) }); i >= 0 {
		return s.revise(ctx, tx, c, known[i], applies)
	}
	if i := slices.IndexFunc(c.Kinds, func(kind string) bool { return !isMuted(muted, kind) }); i >= 0 && applies {
		return s.add(ctx, tx, c, c.Kinds[i])
	}
	return nil
}

func (s *Service) add(ctx context.Context, tx *db.Tx, c Cause, kind string) error {
	q := store.New(tx)
	notification, err := q.UpsertGroup(ctx, store.UpsertGroupParams{
		ID: tx.NewID(), RecipientID: c.Recipient, Kind: kind, PostID: c.Post, CommentID: c.Comment, ActorID: c.Actor,
		UpdatedAt: tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("add to a notification: %w", err)
	}
	if c.OnNotify != nil {
		if err := c.OnNotify(tx); err != nil {
			return err
		}
	}
	s.announce(tx, c.Recipient, notification)
	return insertCause(ctx, tx, c, kind, notification)
}

func insertCause(ctx context.Context, tx *db.Tx, c Cause, kind string, notification id.ID) error {
	err := store.New(tx).InsertCause(ctx, store.InsertCauseParams{
		PostID: c.Post, CommentID: c.Comment, RecipientID: c.Recipient, ActorID: c.Actor, Kind: kind,
		NotificationID: notification, Holds: kind != silenced, CreatedAt: tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("store a notification's cause: %w", err)
	}
	return nil
}

func silence(ctx context.Context, tx *db.Tx, c Cause) error {
	q, notification := store.New(tx), tx.NewID()
	err := q.InsertHidden(ctx, store.InsertHiddenParams{
		ID: notification, RecipientID: c.Recipient, Kind: silenced, PostID: c.Post, CommentID: c.Comment,
	})
	if err != nil {
		return fmt.Errorf("store a silent notification: %w", err)
	}
	return insertCause(ctx, tx, c, silenced, notification)
}

// revise takes a cause out of its notification or puts it back, and leaves that
// as old and as read as it was.
func (s *Service) revise(ctx context.Context, tx *db.Tx, c Cause, known store.CausesRow, applies bool) error {
	if known.Holds == applies {
		return nil
	}
	q, by := store.New(tx), int64(-1)
	if applies {
		by = 1
	}
	err := q.SetHolds(ctx, store.SetHoldsParams{
		PostID: c.Post, CommentID: c.Comment, RecipientID: c.Recipient, ActorID: c.Actor, Kind: known.Kind,
		Holds: applies,
	})
	if err != nil {
		return fmt.Errorf("update a cause: %w", err)
	}
	s.refreshBadges(tx, c.Recipient)
	if err := q.AddActors(ctx, store.AddActorsParams{ID: known.NotificationID, By: by}); err != nil {
		return fmt.Errorf("update a notification's count of people: %w", err)
	}
	return nil
}

// Recipients returns the members who have a notification of a kind about a post itself.
func (s *Service) Recipients(ctx context.Context, kind string, post id.ID) ([]id.ID, error) {
	return store.New(s.db).Recipients(ctx, store.RecipientsParams{Kind: kind, PostID: post})
}

// WithdrawIfBlocked takes back all that an actor has caused for a recipient, if either has blocked the other.
func (s *Service) WithdrawIfBlocked(ctx context.Context, recipient, actor id.ID) error {
	rel, err := social.RelationIn(ctx, s.db, recipient, actor)
	if err != nil || !rel.Blocked() {
		return err
	}
	earlier, err := store.New(s.db).CausesFrom(ctx, store.CausesFromParams{RecipientID: recipient, ActorID: actor})
	if err != nil {
		return fmt.Errorf("list what a blocked member caused: %w", err)
	}
	causes := make([]Cause, len(earlier))
	for i, c := range earlier {
		causes[i] = Cause{
			Recipient: recipient, Actor: actor, Post: c.PostID, Comment: c.CommentID, Kinds: []string{c.Kind},
			// This is asked only if the block is gone again.
			Applies: func(*db.Tx, access.Relation) (bool, error) { return false, ErrSuperseded },
		}
	}
	return s.Record(ctx, causes)
}

// wrongActors recounts the people behind every grouped notification.
func (s *Service) wrongActors(ctx context.Context) ([]audit.Row, error) {
	wrong, err := store.New(s.db).WrongActors(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount actors: %w", err)
	}
	var rows []audit.Row
	for _, n := range wrong {
		if s.kinds[n.Kind].Grouped || n.Kind == silenced {
			rows = append(rows, audit.Row{ID: n.ID, Stored: n.Stored, Actual: n.Actual})
		}
	}
	return rows, nil
}

func (s *Service) repairActors(ctx context.Context, notification id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).AddActors(ctx, store.AddActorsParams{ID: notification, By: by})
	})
}
