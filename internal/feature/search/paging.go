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
	scope, b := q.scope(), bookmark{edition: s.editions.at(s.db.Now())}
	if req.Cursor != "" {
		if err := s.cursors.Open(scope, req.Cursor, &b.edition, &b.place, (*int64)(&b.before), (*int64)(&b.after)); err != nil {
			return list, err
		}
	}
	r, err := s.rankings.Get(ctx, rankingKey{q, b.edition})
	if err != nil {
		return list, err
	}

	// A key's rank is the place that follows its id.
	list, err = page.Fill(s.cursors, page.Request{Limit: req.Limit}, page.Source[T]{
		Start: page.Key{Rank: b.placeIn(r.ids)},
		Load:  func(ids []id.ID) ([]*T, error) { return load(r, ids) },
		Keys: func(after page.Key, n int) (keys []page.Key, _ error) {
			for place := after.Rank; place < int64(len(r.ids)) && len(keys) < n; place++ {
				keys = append(keys, page.Key{Rank: place + 1, ID: r.ids[place]})
			}
			return keys, nil
		},
	})
	if list.Next == "" || err != nil {
		return list, err
	}
	if err := s.cursors.Open("", list.Next, &b.place); err != nil {
		return list, err
	}
	if list.Next = ""; b.place < int64(len(r.ids)) {
		list.Next = s.cursors.Seal(scope, b.edition, b.place, int64(r.ids[b.place-1]), int64(r.ids[b.place]))
	}
	return list, nil
}
