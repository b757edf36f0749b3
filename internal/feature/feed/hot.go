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
	"plaza/internal/feature/social"
	"plaza/internal/infra/timeline"
)

const (
	snapshotLength = 200
	// hotAuthors is how many people are candidates for suggestion.
	hotAuthors = 30
)

// snapshot is the top of the newest generation of the ranking.
type snapshot struct {
	generation int64
	top        []timeline.Entry // whose actor is the author
	authors    []id.ID
}

func (s *Service) loadSnapshot(ctx context.Context, _ struct{}) (*snapshot, error) {
	state, err := store.New(s.db).HotState(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the state of the ranking: %w", err)
	}
	snap := &snapshot{generation: state.Generation}
	snap.top, err = s.queryHot(ctx, state.Generation, post.Filter{}, page.Top, snapshotLength)
	if err != nil {
		return nil, err
	}
	for _, e := range snap.top {
		if e.Rank >= 0 && len(snap.authors) < hotAuthors && !slices.Contains(snap.authors, e.Actor) {
			snap.authors = append(snap.authors, e.Actor)
		}
	}
	return snap, nil
}

// Hot lists public posts by their score. Its later pages keep the order of the
// moment when its first was made.
func (s *Service) Hot(
	ctx context.Context, v access.Viewer, f post.Filter, req page.Request,
) (page.List[*post.Post], error) {
	if err := s.posts.CheckFilter(ctx, f); err != nil {
		return page.List[*post.Post]{}, err
	}
	snap, err := s.snapshot.Get(ctx, struct{}{})
	if err != nil {
		return page.List[*post.Post]{}, err
	}
	generation := snap.generation
	return page.Fill(s.cursors, req, page.Source[post.Post]{
		Scope: "hot " + f.Kind + " " + f.Section + " " + post.TagKey(f.Tag), Start: page.Top, Carry: &generation,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			ranked, err := s.readHot(ctx, snap, generation, f, after, n)
			return each(ranked, timeline.Entry.Key), err
		},
		Load: func(ids []id.ID) ([]*post.Post, error) { return s.posts.LoadMatching(ctx, v, ids, f) },
	})
}

// readHot reads one generation of the ranking, from the snapshot if it can. It
// may return posts that fail the filter.
func (s *Service) readHot(
	ctx context.Context, snap *snapshot, generation int64, f post.Filter, after page.Key, n int,
) ([]timeline.Entry, error) {
	if generation == snap.generation && f.Tag == "" && f.Section == "" {
		if rest := timeline.After(snap.top, after); len(rest) >= n || len(snap.top) < snapshotLength {
			return rest[:min(n, len(rest))], nil
		}
	}
	return s.queryHot(ctx, generation, f, after, n)
}

// queryHot reads the present ranks before the replaced ones, so that a post
// which is reranked between the two is seen twice, and not missed.
func (s *Service) queryHot(
	ctx context.Context, generation int64, f post.Filter, after page.Key, n int,
) (ranked []timeline.Entry, err error) {
	q, rank, last, size := store.New(s.db.Standby()), after.Rank, int64(after.ID), int64(n)
	if f.Tag != "" {
		ranked, err = entries(q.HottestTagged(ctx, store.HottestTaggedParams{
			TagKey: post.TagKey(f.Tag), Generation: generation, Rank: rank, ID: last, N: size,
		}))
	} else {
		ranked, err = entries(q.Hottest(ctx, store.HottestParams{
			Section: f.Section, Generation: generation, Rank: rank, ID: last, N: size,
		}))
	}
	if err != nil {
		return nil, err
	}
	replaced, err := entries(q.HottestSinceChanged(ctx, store.HottestSinceChangedParams{
		Generation: generation, Rank: rank, ID: last, N: size,
	}))
	return newest(n, ranked, replaced), err
}

// Suggestions returns the authors of the hottest posts whom the viewer does not
// follow yet. Demoted newcomers are not among them.
func (s *Service) Suggestions(ctx context.Context, v access.Viewer) ([]*social.Person, error) {
	snap, err := s.snapshot.Get(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	people, err := s.social.Visible(ctx, v, snap.authors)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(people, func(p *social.Person) bool {
		return p == nil || p.ID == v.ID || p.Relation.Following || p.Counts.Posts == 0
	}), nil
}
