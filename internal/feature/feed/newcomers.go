package feed

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/timeline"
)

// A newcomer is demoted until an established member likes, bookmarks or comments on a post of theirs, or follows them.
// A newcomer who was welcomed so cannot welcome others. Like the other limits on newcomers, this is off when the rate
// limits are.

const (
	// demotion makes a rank negative, and so lower than any other.
	demotion = 1 << 50
	// PromotionPeriod is how often the posts of those who are no longer new get their ranks.
	PromotionPeriod = time.Minute
)

func (s *Service) subscribeWelcomes(events *outbox.Outbox) {
	const consumer = "feed.welcomes"
	outbox.Subscribe(events, outbox.Notification, consumer, feature.EachEvent(
		func(ctx context.Context, e event.ReactionChanged) error { return s.engaged(ctx, e.Member, e.Post) }))
	outbox.Subscribe(events, outbox.Notification, consumer, feature.EachEvent(
		func(ctx context.Context, e event.CommentChanged) error { return s.engaged(ctx, e.Member, e.Post) }))
	outbox.Subscribe(events, outbox.Notification, consumer, feature.EachEvent(s.relationChanged))
	events.Every(outbox.Bulk, "promote-newcomers", PromotionPeriod, s.promote)
}

func (s *Service) isNew(role access.Role, joined time.Time) bool {
	return s.limits != nil && account.IsNewcomer(role, joined, s.db.Now())
}

func (s *Service) demoted(ctx context.Context, m *account.Member) (bool, error) {
	if !s.isNew(m.Role, m.JoinedAt) {
		return false, nil
	}
	welcomed, err := s.welcomed.Get(ctx, m.ID)
	return !welcomed, err
}

func (s *Service) loadWelcomed(ctx context.Context, member id.ID) (bool, error) {
	return store.New(s.db).Welcomed(ctx, member)
}

// demotedIn is demoted from the database, not the cache.
func (s *Service) demotedIn(ctx context.Context, q db.Querier, member id.ID) (bool, error) {
	if s.limits == nil {
		return false, nil
	}
	m, err := store.New(q).Standing(ctx, member)
	if err != nil {
		return false, fmt.Errorf("ask whether a member is new: %w", err)
	}
	return s.isNew(m.Role, db.Time(m.CreatedAt)) && !m.Welcomed, nil
}

func (s *Service) engaged(ctx context.Context, member, postID id.ID) error {
	if s.limits == nil {
		return nil
	}
	author, err := s.posts.AuthorOf(ctx, postID)
	if err != nil {
		return err
	}
	return s.welcome(ctx, member, author)
}

func (s *Service) relationChanged(ctx context.Context, e event.RelationChanged) error {
	if s.limits == nil {
		return nil
	}
	rel, err := social.RelationIn(ctx, s.db, e.Member, e.Other)
	if err != nil || !rel.Following {
		return err
	}
	return s.welcome(ctx, e.Member, e.Other)
}

func (s *Service) welcome(ctx context.Context, by, member id.ID) error {
	both, err := s.accounts.Members(ctx, []id.ID{by, member})
	if err != nil || slices.Contains(both, nil) || s.isNew(both[0].Role, both[0].JoinedAt) {
		return err
	}
	if demoted, err := s.demoted(ctx, both[1]); !demoted || err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		if _, err := q.Welcome(ctx, member); err != nil {
			return fmt.Errorf("welcome a newcomer: %w", err)
		}
		if err := q.MarkChangedBy(ctx, member); err != nil {
			return fmt.Errorf("mark a newcomer's posts for ranking: %w", err)
		}
		return s.welcomed.Invalidate(ctx, tx, member)
	})
}

// promote ranks anew the posts of those who have ceased to be newcomers, by age or by a role.
func (s *Service) promote(ctx context.Context) error {
	authors, err := store.New(s.db).DemotedAuthors(ctx)
	if err != nil {
		return fmt.Errorf("list the newcomers in the ranking: %w", err)
	}
	for _, author := range authors {
		demoted, err := s.demotedIn(ctx, s.db, author)
		if err == nil && !demoted {
			err = s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).MarkChangedBy(ctx, author) })
		}
		if err != nil {
			return fmt.Errorf("promote member %s: %w", author, err)
		}
	}
	return s.rankChanged(ctx)
}

// Recommendable keeps those of some posts whose authors are not demoted.
func (s *Service) Recommendable(ctx context.Context, posts []*post.Post) (kept []*post.Post, err error) {
	for _, p := range posts {
		demoted, err := s.demoted(ctx, p.By.Member)
		if err != nil {
			return nil, err
		}
		if !demoted {
			kept = append(kept, p)
		}
	}
	return kept, nil
}

func (s *Service) withoutDemoted(
	ctx context.Context, v access.Viewer, entries []timeline.Entry,
) ([]timeline.Entry, error) {
	if s.limits == nil || len(entries) == 0 {
		return entries, nil
	}
	var shown []*post.Post
	ids := each(entries, func(e timeline.Entry) id.ID { return e.ID })
	err := s.posts.EachVisible(ctx, v, ids, access.ByList, func(_ int, p post.Post) { shown = append(shown, &p) })
	if err != nil {
		return nil, err
	}
	kept, err := s.Recommendable(ctx, shown)
	return each(kept, func(p *post.Post) timeline.Entry {
		return entries[slices.Index(ids, p.ID)]
	}), err
}

// Front is the latest posts for the front page and the video feed. One page of demoted newcomers' comes last.
func (s *Service) Front(
	ctx context.Context, v access.Viewer, f post.Filter, req page.Request,
) (page.List[*post.Post], error) {
	return s.FrontWithout(ctx, v, f, nil, req)
}

// FrontWithout is Front without the posts of some authors.
func (s *Service) FrontWithout(
	ctx context.Context, v access.Viewer, f post.Filter, authors []id.ID, req page.Request,
) (page.List[*post.Post], error) {
	whose := func(wanted bool) post.Condition {
		return func(p *post.Post) (bool, error) {
			demoted, err := s.demoted(ctx, p.By.Member)
			return demoted == wanted && !slices.Contains(authors, p.Author), err
		}
	}
	list, err := s.posts.LatestIf(ctx, v, f, req, whose(false))
	if err != nil || list.Next != "" || s.limits == nil {
		return list, err
	}
	last, err := s.posts.LatestIf(ctx, v, f, page.Request{}, whose(true))
	list.Items = append(list.Items, last.Items...)
	return list, err
}
