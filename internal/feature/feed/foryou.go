package feed

import (
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/infra/timeline"
)

// Item is a post with the reason why it is shown.
type Item struct {
	*post.Post

	Reason Reason
}

// ForYou lists every post that the viewer may be shown, once: first those with
// a personal reason, then the other public ones by their score. The first page
// fixes both orders for the pages that follow it. Callers share its items, and must not change them.
func (s *Service) ForYou(ctx context.Context, v access.Viewer, req page.Request) (list page.List[Item], err error) {
	if err := v.Require(); err != nil {
		return list, err
	}
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	sig, err := s.gatherSignals(ctx, v)
	if err != nil {
		return list, err
	}
	if req.Cursor == "" {
		return s.firstPage(ctx, v, sig, size)
	}
	snap, err := s.snapshot.Get(ctx, struct{}{})
	if err != nil {
		return list, err
	}
	at, err := s.resume(scopeOf(v), req.Cursor)
	if err != nil {
		return list, err
	}
	return s.pageFrom(ctx, v, sig, snap, at, size)
}

func scopeOf(v access.Viewer) string { return "for-you " + v.ID.String() }

func (s *Service) pageFrom(
	ctx context.Context, v access.Viewer, sig signals, snap *snapshot, at *position, size int,
) (list page.List[Item], err error) {
	l := &layout{
		position: at, size: size, chosen: make([]candidate, 0, size),
		loaded: make(map[id.ID]*post.Post, 2*size), byAuthor: make(map[id.ID]int, size),
		load: func(ids []id.ID) ([]*post.Post, error) { return s.loadRecommendable(ctx, v, ids) },
		hot: func(after page.Key, n int) ([]timeline.Entry, error) {
			return s.readHot(ctx, snap, at.generation, post.Filter{}, after, n)
		},
	}
	if err := l.fill(); err != nil {
		return list, err
	}
	list.Items = slices.Grow(list.Items, len(l.chosen))
	for _, c := range l.chosen {
		reason, err := s.explain(ctx, v, sig, c.post, c.why)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, Item{Post: c.post, Reason: reason})
	}
	if l.more {
		list.Next = s.cursors.Seal(scopeOf(v), at.values()...)
	}
	return list, nil
}

// recommendable leaves out the viewer's own hidden posts, which only their profile lists.
func recommendable(v access.Viewer, card *post.Card) bool {
	return card.Author != v.ID || card.Listed()
}

func (s *Service) loadRecommendable(ctx context.Context, v access.Viewer, ids []id.ID) ([]*post.Post, error) {
	posts, err := s.posts.Load(ctx, v, ids, access.ByList)
	if err != nil {
		return nil, err
	}
	for i, p := range posts {
		if p != nil && !recommendable(v, p.Card) {
			posts[i] = nil
		}
	}
	return posts, nil
}

func (s *Service) resume(scope, cursor string) (*position, error) {
	values, err := s.cursors.Values(scope, cursor)
	if err != nil {
		return nil, err
	}
	return positionOf(values)
}
