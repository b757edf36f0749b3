package feed

import (
	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// pick is a post that has its own place in a listing, outside the hot order:
// a personal one, or a hot one that was put off for its author's sake.
type pick struct {
	post id.ID
	why  Why
	done bool // shown, or found hidden; kept so that it does not come again as hot
}

// position is all the state of one listing of "for you". It travels in the
// cursor, so nothing that happens between pages, in another tab or to the server
// can disturb it.
type position struct {
	generation int64    // of the hot ranking
	after      page.Key // the last hot post that was dealt with
	picks      []pick
}

const fixedValues = 3

// values spends few bytes on a pick, since neighbouring ids differ by little.
func (p *position) values() []int64 {
	values := append(make([]int64, 0, fixedValues+2*len(p.picks)), p.generation, p.after.Rank, int64(p.after.ID))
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
	if len(values) < fixedValues || (len(values)-fixedValues)%2 != 0 {
		return nil, page.ErrCursor
	}
	p := &position{generation: values[0], after: page.Key{Rank: values[1], ID: id.ID(values[2])}}
	var post id.ID
	for rest := values[fixedValues:]; len(rest) > 0; rest = rest[2:] {
		post += id.ID(rest[0])
		p.picks = append(p.picks, pick{post: post, why: Why(rest[1] >> 1), done: rest[1]&1 == 1})
	}
	return p, nil
}
