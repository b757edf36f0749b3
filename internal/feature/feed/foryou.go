package feed

import (
	"cmp"
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
)

// maxPutOff hot posts may wait for a later page. It is how far a page looks
// ahead for other authors before it lets one have more than a share.
const maxPutOff = 100

// AuthorShare is how many posts of one author a page of a size holds, as long
// as there are others to show.
func AuthorShare(size int) int { return max(2, size*3/20) }

// Item is a post with the reason why it is shown.
type Item struct {
	*post.Post

	Reason Reason
}

// ForYou lists every post that the viewer may be shown, once: first those with
// a personal reason, then the other public ones by their score. The first page
// fixes both orders for the pages that follow it.
func (s *Service) ForYou(ctx context.Context, v access.Viewer, req page.Request) (list page.List[Item], err error) {
	size, err := req.Size()
	if err := cmp.Or(v.Require(), err); err != nil {
		return list, err
	}
	scope := "for-you " + v.ID.String()
	snap, err := s.snapshot.Get(ctx, struct{}{})
	if err != nil {
		return list, err
	}
	sig, err := s.gatherSignals(ctx, v)
	if err != nil {
		return list, err
	}
	at := &position{generation: snap.generation, after: page.Top}
	if req.Cursor == "" {
		at.picks, err = s.choose(ctx, v, sig)
	} else {
		at, err = s.resume(scope, req.Cursor)
	}
	if err != nil {
		return list, err
	}

	l := &layout{
		position: at, size: size, byAuthor: map[id.ID]int{},
		load: func(ids []id.ID) ([]*post.Post, error) { return s.loadRecommendable(ctx, v, ids) },
		hot: func(after page.Key, n int) ([]page.Key, error) {
			return s.hotKeys(ctx, snap, at.generation, post.Filter{}, after, n)
		},
	}
	if err := l.fill(); err != nil {
		return list, err
	}
	for _, c := range l.chosen {
		reason, err := s.explain(ctx, v, sig, c.post, c.why)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, Item{Post: c.post, Reason: reason})
	}
	if l.more {
		list.Next = s.cursors.Seal(scope, at.values()...)
	}
	return list, nil
}

// loadRecommendable leaves out the viewer's own hidden posts, which only their
// profile lists.
func (s *Service) loadRecommendable(ctx context.Context, v access.Viewer, ids []id.ID) ([]*post.Post, error) {
	posts, err := s.posts.Load(ctx, v, ids, access.ByList)
	for i, p := range posts {
		if p != nil && p.Author == v.ID && !p.Public() {
			posts[i] = nil
		}
	}
	return posts, err
}

func (s *Service) resume(scope, cursor string) (*position, error) {
	values, err := s.cursors.Values(scope, cursor)
	if err != nil {
		return nil, err
	}
	return positionOf(values)
}

// layout fills one page, and moves the position past it.
type layout struct {
	*position

	size int
	load func([]id.ID) ([]*post.Post, error)
	hot  page.KeyFunc

	chosen, putOff []candidate
	byAuthor       map[id.ID]int
	more           bool
}

type candidate struct {
	post *post.Post
	why  Why
	pick int // its index in picks, which is also its order on the page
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
	for _, c := range l.putOff {
		if len(l.chosen) == l.size {
			l.more = true
			break
		}
		l.take(c)
	}
	slices.SortFunc(l.chosen, func(a, b candidate) int { return a.pick - b.pick })
	l.picks = slices.DeleteFunc(l.picks, func(p pick) bool { return p.done && p.why == IsHot })
	return nil
}

func (l *layout) offerPicks() error {
	var waiting []int
	for i, p := range l.picks {
		if !p.done {
			waiting = append(waiting, i)
		}
	}
	for batch := range slices.Chunk(waiting, l.size+1) {
		posts, err := l.load(each(batch, func(i int) id.ID { return l.picks[i].post }))
		if err != nil {
			return err
		}
		for j, p := range posts {
			switch {
			case p == nil:
				l.picks[batch[j]].done = true
			case len(l.chosen) == l.size:
				l.more = true
				return nil
			default:
				l.offer(p, batch[j])
			}
		}
	}
	return nil
}

func (l *layout) offerHot() error {
	picked, room := make(map[id.ID]bool, len(l.picks)), maxPutOff
	for _, p := range l.picks {
		if picked[p.post] = true; p.why == IsHot && !p.done {
			room--
		}
	}
	exhausted, err := page.Scan(l.after, l.size+1, l.hot, l.load, func(key page.Key, p *post.Post) bool {
		if p != nil && !picked[key.ID] {
			if len(l.chosen) == l.size || room <= 0 {
				return false
			}
			l.picks = append(l.picks, pick{post: key.ID, why: IsHot})
			if !l.offer(p, len(l.picks)-1) {
				room--
			}
		}
		l.after = key
		return true
	})
	l.more = !exhausted
	return err
}

// offer puts a pick on the page, or off if its author has had their share.
func (l *layout) offer(p *post.Post, pick int) (taken bool) {
	c := candidate{post: p, why: l.picks[pick].why, pick: pick}
	if l.byAuthor[p.Author] >= AuthorShare(l.size) {
		l.putOff = append(l.putOff, c)
		return false
	}
	l.take(c)
	return true
}

func (l *layout) take(c candidate) {
	l.chosen = append(l.chosen, c)
	l.byAuthor[c.post.Author]++
	l.picks[c.pick].done = true
}
