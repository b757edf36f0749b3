package feed

import (
	"maps"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/infra/timeline"
)

// lookAhead is how many hot posts a page looks through for other authors before
// it lets one have more than a share.
const lookAhead = 3000

// layout fills one page of "for you", and moves the position past it.
type layout struct {
	*position

	size int
	load func([]id.ID) ([]*post.Post, error)
	hot  func(after page.Key, n int) ([]timeline.Entry, error)

	loaded   map[id.ID]*post.Post
	byAuthor map[id.ID]int
	chosen   []candidate
	deferred []candidate // the first of those whose author has had their share
	more     bool
}

type candidate struct {
	timeline.Entry // of a pick, only its ID

	order int // on the page; for a pick, its index
	why   Why
	post  *post.Post
}

func (l *layout) fill() error {
	if err := l.offerPicks(); err != nil {
		return err
	}
	if !l.more {
		if err := l.offerHot(); err != nil {
			return err
		}
	}
	// A full page by few authors is better than a short one.
	for i := range l.deferred {
		if taken, err := l.take(l.deferred[i:]); err != nil {
			return err
		} else if !taken {
			break
		}
	}
	slices.SortFunc(l.chosen, func(a, b candidate) int { return a.order - b.order })
	return nil
}

func (l *layout) offerPicks() error {
	waiting := make([]candidate, 0, len(l.picks))
	for i, p := range l.picks {
		if !p.done {
			waiting = append(waiting, candidate{Entry: timeline.Entry{ID: p.post}, order: i, why: p.why})
		}
	}
	for i, c := range waiting {
		p, err := l.peek(waiting[i:])
		if err != nil {
			return err
		}
		if p != nil && l.hasShare(p.Author) {
			l.deferred = append(l.deferred, c)
		} else if taken, err := l.take(waiting[i:]); !taken || err != nil {
			return err
		}
	}
	return nil
}

// offerHot starts where the author who is furthest behind was put off.
func (l *layout) offerHot() error {
	picked := make(map[id.ID]bool, len(l.picks))
	for _, p := range l.picks {
		picked[p.post] = true
	}
	at := slices.MinFunc(append(slices.Collect(maps.Values(l.behind)), l.after), page.Compare)
	waiting, exhausted := map[id.ID]bool{}, false
	defer func() {
		if exhausted || at == l.after {
			// they have caught up
			maps.DeleteFunc(l.behind, func(author id.ID, _ page.Key) bool { return !waiting[author] })
		}
	}()

	for n, seen := l.size+1, 0; !exhausted && seen < lookAhead; n, seen = 4*n, seen+n {
		n = min(n, lookAhead-seen)
		ranked, err := l.hot(at, n)
		if err != nil {
			return err
		}
		batch := make([]candidate, len(ranked))
		for i, e := range ranked {
			batch[i] = candidate{Entry: e, order: len(l.picks) + seen + i, why: IsHot}
		}
		for i, c := range batch {
			switch {
			case picked[c.ID] || page.Compare(c.Key(), l.lastHandled(c.Actor)) <= 0:
			case l.hasShare(c.Actor) && len(l.chosen) < l.size:
				l.behind[c.Actor], waiting[c.Actor] = l.lastHandled(c.Actor), true
				if len(l.deferred) <= l.size {
					l.deferred = append(l.deferred, c)
				} else {
					l.more = true
				}
			case waiting[c.Actor]:
				l.more = true // the page is full, and an earlier post of theirs is still to come
				return nil
			default:
				if taken, err := l.take(batch[i:]); !taken || err != nil {
					return err
				}
			}
			at = c.Key()
			if page.Compare(at, l.after) > 0 {
				l.after = at
			}
		}
		exhausted = len(batch) < n
	}
	l.more = l.more || !exhausted
	return nil
}

// lastHandled returns how far an author's hot posts have been shown or found hidden.
func (l *layout) lastHandled(author id.ID) page.Key {
	if key, behind := l.behind[author]; behind {
		return key
	}
	return l.after
}

func (l *layout) hasShare(author id.ID) bool { return l.byAuthor[author] >= AuthorShare(l.size) }

// AuthorShare is how many posts of one author a page of a size holds, as long
// as there are others to show.
func AuthorShare(size int) int { return max(2, size*3/20) }

// take deals with the first of some candidates: it goes on the page, or is
// found hidden. It reports false if that has to wait for the next page.
func (l *layout) take(next []candidate) (bool, error) {
	c := next[0]
	var err error
	c.post, err = l.peek(next)
	if err != nil {
		return false, err
	}
	if c.post != nil {
		if len(l.chosen) == l.size {
			l.more = true
			return false, nil
		}
		l.chosen = append(l.chosen, c)
		l.byAuthor[c.post.Author]++
	}
	if c.why != IsHot {
		l.picks[c.order].done = true
	} else if _, behind := l.behind[c.Actor]; behind {
		l.behind[c.Actor] = c.Key()
	}
	return true, nil
}

// peek returns the first candidate's post, and loads those that follow with it.
func (l *layout) peek(next []candidate) (*post.Post, error) {
	if _, known := l.loaded[next[0].ID]; !known {
		ids := each(next[:min(len(next), l.size+1)], func(c candidate) id.ID { return c.ID })
		posts, err := l.load(ids)
		if err != nil {
			return nil, err
		}
		for i, p := range posts {
			l.loaded[ids[i]] = p
		}
	}
	return l.loaded[next[0].ID], nil
}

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
	values := make([]int64, 0, 4+3*len(p.behind)+2*len(p.picks))
	values = append(values, p.generation, p.after.Rank, int64(p.after.ID), int64(len(p.behind)))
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
