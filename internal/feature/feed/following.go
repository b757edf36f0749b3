package feed

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/timeline"
)

// Following lists the posts of the people whom the viewer follows, the newest
// first. Timelines hold every published post whatever its audience, so that
// deletions, blocks and changes of visibility need nothing but the loader.
func (s *Service) Following(ctx context.Context, v access.Viewer, req page.Request) (page.List[*post.Post], error) {
	if err := v.Require(); err != nil {
		return page.List[*post.Post]{}, err
	}
	return s.posts.List(ctx, v, req, "following-feed "+v.ID.String(), access.ByList,
		func(after page.Key, n int) ([]page.Key, error) {
			entries, err := s.activity(ctx, timeline.Owner{Member: v.ID, Kind: timeline.Posts}, after, n)
			return each(entries, timeline.Entry.Key), err
		})
}

// activity returns up to n acts of the people whom a member follows: from the
// timeline as far as it reaches, and from SQL past its end and for members with very many followers.
func (s *Service) activity(ctx context.Context, owner timeline.Owner, after page.Key, n int) ([]timeline.Entry, error) {
	member, err := s.accounts.Member(ctx, owner.Member)
	if err != nil {
		return nil, err
	}
	slice, found := s.timelines.Read(ctx, owner, member.FollowsVersion, after, n)
	if !found {
		slice, err = s.rebuild(ctx, owner, member.FollowsVersion, after, n)
		if err != nil {
			return nil, err
		}
	}
	if slice.Short {
		return s.pull(ctx, owner.Kind, slices.Concat(slice.Pushed, slice.Pulled), after, n)
	}
	pulled, err := s.pull(ctx, owner.Kind, slice.Pulled, after, n)
	return newest(n, slice.Entries, pulled), err
}

// newest returns the first n entries of two ordered lists, each once.
func newest(n int, a, b []timeline.Entry) []timeline.Entry {
	if len(b) > 0 {
		a = slices.Concat(a, b)
		slices.SortFunc(a, timeline.Compare)
		a = slices.Compact(a)
	}
	return a[:min(n, len(a))]
}

// rebuild is given the version from before it reads the follows, so a follow
// that comes between makes the timeline stale at once instead of wrong.
func (s *Service) rebuild(
	ctx context.Context, owner timeline.Owner, version int64, after page.Key, n int,
) (timeline.Slice, error) {
	followed, err := store.New(s.db).Followed(ctx, owner.Member)
	if err != nil {
		return timeline.Slice{}, fmt.Errorf("list who is followed: %w", err)
	}
	sources := timeline.Sources{Version: version}
	for _, m := range followed {
		if m.FollowerCount > s.pullThreshold {
			sources.Pulled = append(sources.Pulled, m.ID)
		} else {
			sources.Pushed = append(sources.Pushed, m.ID)
		}
	}

	s.copying.RLock()
	defer s.copying.RUnlock()
	err = s.timelines.Rebuild(ctx, owner, sources, func(n int) ([]timeline.Entry, error) {
		return s.pull(ctx, owner.Kind, sources.Pushed, page.Top, n)
	})
	if err != nil {
		return timeline.Slice{}, err
	}
	if slice, cached := s.timelines.Read(ctx, owner, version, after, n); cached {
		return slice, nil
	}
	return timeline.Slice{Sources: sources, Short: true}, nil
}

func (s *Service) pull(
	ctx context.Context, kind timeline.Kind, actors []id.ID, after page.Key, n int,
) ([]timeline.Entry, error) {
	if len(actors) == 0 {
		return nil, nil
	}
	q := store.New(s.db.Standby())
	args := store.PostsByParams{IDs: actors, Rank: after.Rank, ID: int64(after.ID), N: int64(n)}
	switch kind {
	case timeline.Likes:
		return entries(q.LikesBy(ctx, store.LikesByParams(args)))
	case timeline.Comments:
		return entries(q.CommentsBy(ctx, store.CommentsByParams(args)))
	default:
		return entries(q.PostsBy(ctx, args))
	}
}

// entries also orders the acts that share a post and a millisecond, which the
// queries leave open so that an index alone can serve them.
func entries[Row ~struct {
	Rank  int64
	ID    id.ID
	Actor id.ID
}](rows []Row, err error) ([]timeline.Entry, error) {
	if err != nil {
		return nil, fmt.Errorf("read the entries of a feed: %w", err)
	}
	converted := each(rows, func(row Row) timeline.Entry { return timeline.Entry(row) })
	slices.SortFunc(converted, timeline.Compare)
	return converted, nil
}
