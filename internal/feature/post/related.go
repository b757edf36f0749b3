package post

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// Related returns up to n public posts to read after p, from the newest of its author and of its first tags.
// A shared tag counts double a shared author, and among the best, those in its language come first.
// Its neighbours in a series are left out, since the page has them already.
func (s *Service) Related(ctx context.Context, v access.Viewer, p *Post, part *Part, n int) ([]*Post, error) {
	const tags, perList = 5, 20
	weights := map[listing]int{{Author: p.Author}: 1}
	for _, tag := range p.Tags[:min(len(p.Tags), tags)] {
		weights[listing{Tag: TagKey(tag)}] = 2
	}
	scores := map[id.ID]int{}
	for l, weight := range weights {
		keys, err := s.keys(ctx, l)(page.Top, perList)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			scores[key.ID] += weight
		}
	}
	delete(scores, p.ID)
	if part != nil {
		for _, neighbour := range []*Card{part.Previous, part.Next} {
			if neighbour != nil {
				delete(scores, neighbour.ID)
			}
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b id.ID) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a))
	})
	posts, err := s.LoadMatching(ctx, v, best[:min(len(best), 3*n)], Filter{})
	if err != nil {
		return nil, err
	}
	posts = slices.DeleteFunc(posts, func(p *Post) bool { return p == nil })
	foreign := func(other *Post) int {
		if other.Language == p.Language {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(posts, func(a, b *Post) int { return foreign(a) - foreign(b) })
	return posts[:min(len(posts), n)], nil
}
