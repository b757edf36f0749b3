package search

import (
	"context"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// cursorState is what a cursor holds: a place in the ranking of one edition, and
// the ids on either side of it.
type cursorState struct {
	edition       edition
	place         int64
	before, after id.ID
}

// placeIn finds the bookmark by its ids, because a ranking that has left the
// cache is made again from the index as it is by then.
func (b cursorState) placeIn(ids []id.ID) int64 {
	if i := slices.Index(ids, b.before); i >= 0 {
		return int64(i + 1)
	}
	if i := slices.Index(ids, b.after); i >= 0 {
		return int64(i)
	}
	return b.place
}

// fill returns one page of the answer to a question.
func fill[T any](
	ctx context.Context, s *Service, q question, req page.Request, load func(*ranking, []id.ID) ([]*T, error),
) (list page.List[*T], err error) {
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	b, r, err := s.open(ctx, q, req.Cursor)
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
		list.Next = s.cursors.Seal(q.scope(), int64(b.edition.source), b.edition.number, place, int64(r.ids[place-1]),
			int64(r.ids[place]))
	}
	return list, err
}

// open returns a cursor's bookmark and ranking, or else the top of a current one.
func (s *Service) open(ctx context.Context, q question, cursor string) (b cursorState, r *ranking, err error) {
	if cursor == "" {
		b.edition, r, err = s.start(ctx, q)
		return b, r, err
	}
	err = s.cursors.Open(q.scope(), cursor, (*int64)(&b.edition.source), &b.edition.number, &b.place,
		(*int64)(&b.before), (*int64)(&b.after))
	if err != nil {
		return b, nil, err
	}
	r, err = s.resume(ctx, q, b.edition)
	return b, r, err
}

// keys is a page.KeyFunc, in which a key's rank is the place that follows its id.
func (r *ranking) keys(after page.Key, n int) ([]page.Key, error) {
	keys := make([]page.Key, 0, n)
	for place := after.Rank; place < int64(len(r.ids)) && len(keys) < n; place++ {
		keys = append(keys, page.Key{Rank: place + 1, ID: r.ids[place]})
	}
	return keys, nil
}
