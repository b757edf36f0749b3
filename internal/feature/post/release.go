package post

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// videoReady publishes the posts that were waiting for their video.
func (s *Service) videoReady(ctx context.Context, events []event.VideoReady) error {
	for _, e := range events {
		waiting, err := store.New(s.db).WaitingFor(ctx, e.Media)
		if err != nil {
			return fmt.Errorf("list the posts that wait for a video: %w", err)
		}
		for _, post := range waiting {
			if err := s.db.Write(ctx, func(tx *db.Tx) error { return s.release(ctx, tx, post, e.Media) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) release(ctx context.Context, tx *db.Tx, post, video id.ID) error {
	q := store.New(tx)
	if _, err := q.Lock(ctx, post); err != nil {
		return fmt.Errorf("lock the post: %w", err)
	}
	if waiting, err := q.WaitingFor(ctx, video); err != nil || !slices.Contains(waiting, post) {
		return err
	}
	if err := q.Release(ctx, store.ReleaseParams{ID: post, Now: tx.Now()}); err != nil {
		return fmt.Errorf("publish the waiting post: %w", err)
	}
	cards, err := q.Cards(ctx, db.IDs{post})
	if err != nil {
		return fmt.Errorf("read cards: %w", err)
	}
	card := cardOf(cards[0])
	err = s.replace(ctx, tx, card, placement{}, placement{Post: card.Post, section: card.Section, date: tx.Now()})
	if err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.PostPublished{Post: post})
}

// announce tells of a post that was stored in a state, and was in another before.
func (s *Service) announce(
	ctx context.Context, tx *db.Tx, published event.PostPublished, p *composed, was access.State,
) error {
	switch {
	case p.state == access.Draft:
		return nil
	case p.state == access.Waiting: // the video may have become ready since it was looked at
		return s.outbox.Emit(ctx, tx, event.VideoReady{Media: p.video})
	case was == access.Published:
		return s.outbox.Emit(ctx, tx, event.PostEdited{Post: published.Post})
	}
	return s.outbox.Emit(ctx, tx, published)
}
