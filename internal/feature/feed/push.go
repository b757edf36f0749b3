package feed

import (
	"context"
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
	outbox.Subscribe(events, consumer, published)
	outbox.Hasten(events, published) // "have a look, I just posted" should be true at once
	outbox.Subscribe(events, consumer, func(ctx context.Context, batch []event.PostDeleted) error {
		return s.pushPosts(ctx, each(batch, func(e event.PostDeleted) id.ID { return e.Post }))
	})
	outbox.Subscribe(events, consumer, s.pushLikes)
	outbox.Subscribe(events, consumer, s.pushComments)
}

func (s *Service) pushPosts(ctx context.Context, ids []id.ID) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	rows, err := store.New(s.db).Publications(ctx, ids)
	for _, p := range rows {
		if p.State == access.Published {
			s.timelines.Push(timeline.Posts, timeline.Entry{Rank: p.PublishedAt, ID: p.ID, Actor: p.AuthorID})
		} else {
			s.timelines.Retract(timeline.Owner{Member: p.AuthorID, Kind: timeline.Posts}, p.ID)
		}
	}
	return err
}

func (s *Service) pushLikes(ctx context.Context, batch []event.ReactionChanged) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	for _, e := range batch {
		actor := timeline.Owner{Member: e.Member, Kind: timeline.Likes}
		if e.Kind != post.Like || !s.timelines.Wanted(actor) {
			continue
		}
		times, err := store.New(s.db).LikedAt(ctx, store.LikedAtParams{PostID: e.Post, MemberID: e.Member})
		if err != nil {
			return err
		}
		s.timelines.Retract(actor, e.Post)
		for _, at := range times {
			s.timelines.Push(timeline.Likes, timeline.Entry{Rank: at, ID: e.Post, Actor: e.Member})
		}
	}
	return nil
}

func (s *Service) pushComments(ctx context.Context, batch []event.CommentChanged) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	actor := func(e event.CommentChanged) timeline.Owner {
		return timeline.Owner{Member: e.Member, Kind: timeline.Comments}
	}
	wanted := slices.DeleteFunc(slices.Clone(batch), func(e event.CommentChanged) bool { return !s.timelines.Wanted(actor(e)) })
	if len(wanted) == 0 {
		return nil
	}
	live, err := store.New(s.db).LiveComments(ctx, each(wanted, func(e event.CommentChanged) id.ID { return e.Comment }))
	if err != nil {
		return err
	}
	for _, e := range wanted {
		if i := slices.IndexFunc(live, func(c store.LiveCommentsRow) bool { return c.ID == e.Comment }); i >= 0 {
			s.timelines.Push(timeline.Comments, timeline.Entry{Rank: live[i].CreatedAt, ID: e.Post, Actor: e.Member})
		} else {
			// The member's other comments on the post must stay, and deleting is rare.
			s.timelines.Discard(actor(e))
		}
	}
	return nil
}
