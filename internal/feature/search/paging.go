package search

import (
	"context"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// bookmark is what a cursor holds: a place in the ranking of one edition, and
// the ids on either side of it.
type bookmark struct {
	edition, place int64
	before, after  id.ID
}

// placeIn finds the bookmark by its ids, because a ranking that has left the
// cache is made again from the index as it is by then.
func (b bookmark) placeIn(ids []id.ID) int64 {
	if i := slices.Index(ids, b.before); i >= 0 {
		return int64(i + 1)
	}
	if i := slices.Index(ids, b.after); i >= 0 {
		return int64(i)
	}
	return b.place
}

// fill returns one page of the answer to a question.
func fill[T any](ctx context.Context, s *Service, q question, req page.Request, load func(*ranking, []id.ID) ([]*T, error)) (list page.List[*T], err error) {
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	b, err := s.bookmark(ctx, q, req.Cursor)
	if err != nil {
		return list, err
	}
	r, err := s.rankings.Get(ctx, rankingKey{q, b.edition})
	if err != nil {
		return list, err
	}
	place := b.placeIn(r.ids)
	_, err = page.Scan(page.Key{Rank: place}, size+1, r.keys, func(ids []id.ID) ([]*T, error) { return load(r, ids) },
		func(key page.Key, item *T) bool {
			if item != nil {
				if len(list.Items) == size {
					return false
				}
				list.Items = append(list.Items, item)
			}
			place = key.Rank
			return true
		})
	if err == nil && place < int64(len(r.ids)) {
		list.Next = s.cursors.Seal(q.scope(), b.edition, place, int64(r.ids[place-1]), int64(r.ids[place]))
	}
	return list, err
}

// bookmark opens a cursor, or else starts at the top of the current edition.
func (s *Service) bookmark(ctx context.Context, q question, cursor string) (b bookmark, err error) {
	if cursor == "" {
		state, err := s.index.State(ctx)
		return bookmark{edition: state.Edition}, err
	}
	err = s.cursors.Open(q.scope(), cursor, &b.edition, &b.place, (*int64)(&b.before), (*int64)(&b.after))
	return b, err
}

// keys is a page.KeyFunc, in which a key's rank is the place that follows its id.
func (r *ranking) keys(after page.Key, n int) ([]page.Key, error) {
	keys := make([]page.Key, 0, n)
	for place := after.Rank; place < int64(len(r.ids)) && len(keys) < n; place++ {
		keys = append(keys, page.Key{Rank: place + 1, ID: r.ids[place]})
	}
	return keys, nil
}
