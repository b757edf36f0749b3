package feed

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/timeline"
)

// Each handler copies the present state of what its events name, so it does not
// matter how often or in which order they come.
func (s *Service) subscribeTimelines(events *outbox.Outbox) {
	const consumer = "feed.timelines"
	published := func(ctx context.Context, batch []event.PostPublished) error {
		return s.pushPosts(ctx, each(batch, func(e event.PostPublished) id.ID { return e.Post }))
	}
	outbox.Subscribe(events, outbox.Notification, consumer, published)
	outbox.RunAfterCommit(events, published) // "have a look, I just posted" should be true at once
	outbox.Subscribe(events, outbox.Notification, consumer, func(ctx context.Context, batch []event.PostDeleted) error {
		return s.pushPosts(ctx, each(batch, func(e event.PostDeleted) id.ID { return e.Post }))
	})
	outbox.Subscribe(events, outbox.Notification, consumer, s.pushLikes)
	outbox.Subscribe(events, outbox.Notification, consumer, s.pushComments)
}

func (s *Service) pushPosts(ctx context.Context, ids []id.ID) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	rows, err := store.New(s.db).Publications(ctx, ids)
	if err != nil {
		return fmt.Errorf("read publications: %w", err)
	}
	for _, p := range rows {
		if p.State == access.Published {
			s.timelines.Push(ctx, timeline.Posts, timeline.Entry{Rank: p.PublishedAt, ID: p.ID, Actor: p.AuthorID})
		} else {
			s.timelines.Retract(ctx, timeline.Owner{Member: p.AuthorID, Kind: timeline.Posts}, p.ID)
		}
	}
	return nil
}

// wanted keeps the events whose actor's acts go to some timeline.
func wanted[E any](
	ctx context.Context, timelines timeline.Store, kind timeline.Kind, batch []E, actor func(E) id.ID,
) (kept []E) {
	for i, is := range timelines.Wanted(ctx, kind, each(batch, actor)) {
		if is {
			kept = append(kept, batch[i])
		}
	}
	return kept
}

func (s *Service) pushLikes(ctx context.Context, batch []event.ReactionChanged) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	likes := slices.DeleteFunc(slices.Clone(batch), func(e event.ReactionChanged) bool { return e.Kind != post.Like })
	for _, e := range wanted(ctx, s.timelines, timeline.Likes, likes, func(e event.ReactionChanged) id.ID {
		return e.Member
	}) {
		if err := s.pushLike(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) pushLike(ctx context.Context, e event.ReactionChanged) error {
	actor, like := timeline.Owner{Member: e.Member, Kind: timeline.Likes}, store.LikedAtParams{
		PostID: e.Post, MemberID: e.Member,
	}
	times, err := store.New(s.db).LikedAt(ctx, like)
	if err != nil {
		return fmt.Errorf("read the time of a like: %w", err)
	}
	s.timelines.Retract(ctx, actor, e.Post)
	for _, at := range times {
		s.timelines.Push(ctx, timeline.Likes, timeline.Entry{Rank: at, ID: e.Post, Actor: e.Member})
	}
	now, err := store.New(s.db).LikedAt(ctx, like)
	if err == nil && !slices.Equal(now, times) { // and another node may have pushed that first
		s.timelines.Discard(ctx, actor)
	}
	return err
}

func (s *Service) pushComments(ctx context.Context, batch []event.CommentChanged) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	batch = wanted(ctx, s.timelines, timeline.Comments, batch, func(e event.CommentChanged) id.ID { return e.Member })
	if len(batch) == 0 {
		return nil
	}
	ids := each(batch, func(e event.CommentChanged) id.ID { return e.Comment })
	live, err := store.New(s.db).LiveComments(ctx, ids)
	if err != nil {
		return fmt.Errorf("read live comments: %w", err)
	}
	for _, c := range live {
		e := batch[slices.Index(ids, c.ID)]
		s.timelines.Push(ctx, timeline.Comments, timeline.Entry{Rank: c.CreatedAt, ID: e.Post, Actor: e.Member})
	}
	live, err = store.New(s.db).LiveComments(ctx, ids)
	if err != nil {
		return fmt.Errorf("read live comments: %w", err)
	}
	for _, e := range batch {
		if !slices.ContainsFunc(live, func(c store.LiveCommentsRow) bool { return c.ID == e.Comment }) {
			// The member's other comments on the post must stay, and deleting is rare.
			s.timelines.Discard(ctx, timeline.Owner{Member: e.Member, Kind: timeline.Comments})
		}
	}
	return nil
}
