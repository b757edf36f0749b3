package search

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// listing is one of a ranking's two lists.
type listing struct {
	question

	weak bool
}

func (l listing) scope() string { return fmt.Sprintf("search %#v", l) }

// cursorState is what a cursor holds: an offset into the ranking of one edition, and
// the ids on either side of it.
type cursorState struct {
	edition       edition
	offset        int64
	before, after id.ID
}

// offsetIn finds the cursor's offset by its ids, because a ranking that has left the
// cache is made again from the index as it is by then.
func (state cursorState) offsetIn(ids []id.ID) int64 {
	if i := slices.Index(ids, state.before); i >= 0 {
		return int64(i + 1)
	}
	if i := slices.Index(ids, state.after); i >= 0 {
		return int64(i)
	}
	return state.offset
}

// fill returns one page of a listing.
func fill[T any](
	ctx context.Context, s *Service, q listing, req page.Request, load func(*ranking, []id.ID) ([]*T, error),
) (list page.List[*T], err error) {
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	state, r, err := s.open(ctx, q, req.Cursor)
	if err != nil {
		return list, err
	}
	all := r.ids
	if q.weak {
		all = r.weak
	}
	offset := state.offsetIn(all)
	_, err = page.Scan(page.Key{Rank: offset}, size+1, keysOf(all),
		func(ids []id.ID) ([]*T, error) { return load(r, ids) },
		func(key page.Key, item *T) bool {
			if item != nil {
				if len(list.Items) == size {
					return false
				}
				list.Items = append(list.Items, item)
			}
			offset = key.Rank
			return true
		})
	if err == nil && offset < int64(len(all)) {
		list.Next = s.cursors.Seal(q.scope(), int64(state.edition.source), state.edition.number, offset,
			int64(all[offset-1]), int64(all[offset]))
	}
	return list, err
}

// open returns a cursor's state and ranking, or else the top of a current one.
func (s *Service) open(ctx context.Context, q listing, cursor string) (state cursorState, r *ranking, err error) {
	if cursor == "" {
		state.edition, r, err = s.start(ctx, q.question)
		return state, r, err
	}
	err = s.cursors.Open(q.scope(), cursor, (*int64)(&state.edition.source), &state.edition.number, &state.offset,
		(*int64)(&state.before), (*int64)(&state.after))
	if err != nil {
		return state, nil, err
	}
	r, err = s.resume(ctx, q.question, state.edition)
	return state, r, err
}

// keysOf lists ids by keys whose rank is the offset that follows the id.
func keysOf(ids []id.ID) page.KeyFunc {
	return func(after page.Key, n int) ([]page.Key, error) {
		keys := make([]page.Key, 0, n)
		for offset := after.Rank; offset < int64(len(ids)) && len(keys) < n; offset++ {
			keys = append(keys, page.Key{Rank: offset + 1, ID: ids[offset]})
		}
		return keys, nil
	}
}
