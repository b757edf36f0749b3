package feed

import (
	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// pick is a post with a personal reason, which comes before the hot ones.
type pick struct {
	post id.ID
	why  Why
	done bool // shown, or found hidden; kept so that it does not come again as hot
}

// position is all the state of one listing of "for you". It travels in the
// cursor, so nothing that happens between pages, in another tab or to the server
// can disturb it.
type position struct {
	picks      []pick
	generation int64    // of the hot ranking
	after      page.Key // the hot posts down to here have been dealt with,
	// except those of these authors, which were put off from their own key on.
	behind map[id.ID]page.Key
}

// values spends few bytes on a pick, since neighbouring ids differ by little.
func (p *position) values() []int64 {
	values := []int64{p.generation, p.after.Rank, int64(p.after.ID), int64(len(p.behind))}
	for author, key := range p.behind {
		values = append(values, int64(author), key.Rank, int64(key.ID))
	}
	var previous id.ID
	for _, each := range p.picks {
		flags := int64(each.why) << 1
		if each.done {
			flags++
		}
		values, previous = append(values, int64(each.post-previous), flags), each.post
	}
	return values
}

func positionOf(values []int64) (*position, error) {
	if len(values) < 4 || values[3] < 0 || values[3] > int64(len(values)-4)/3 {
		return nil, page.ErrCursor
	}
	p := &position{
		generation: values[0], after: page.Key{Rank: values[1], ID: id.ID(values[2])}, behind: map[id.ID]page.Key{},
	}
	rest := values[4:]
	for range values[3] {
		p.behind[id.ID(rest[0])], rest = page.Key{Rank: rest[1], ID: id.ID(rest[2])}, rest[3:]
	}
	for post := id.ID(0); len(rest) >= 2; rest = rest[2:] {
		post += id.ID(rest[0])
		p.picks = append(p.picks, pick{post: post, why: Why(rest[1] >> 1), done: rest[1]&1 == 1})
	}
	return p, nil
}
