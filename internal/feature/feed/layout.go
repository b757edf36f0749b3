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
