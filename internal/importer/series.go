package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
	"plaza/internal/importer/postfile"
)

// seriesKeeper puts the new posts of one import into their series.
type seriesKeeper struct {
	posts   *post.Service
	author  access.Viewer
	byTitle map[string]*series // folded
}

type series struct {
	id      id.ID
	size    int    // with the parts that are not stored yet
	parts   []part // that this import adds
	changed bool   // since it was last arranged
}

type part struct {
	post  *id.ID // 0 until it is stored
	order int
	date  time.Time
}

// join gives a new post its series, or says why it has none. stored will hold the post's id.
func (k *seriesKeeper) join(
	ctx context.Context, p postfile.Post, item *post.Import, stored *id.ID,
) (warnings []error, err error) {
	if len(p.Series) == 0 {
		return nil, nil
	}
	leaveOut := func(title string, reason any) {
		warnings = append(warnings, fmt.Errorf(`warning: the series "%s" is left out: %v`, title, reason))
	}
	for _, other := range p.Series[1:] {
		leaveOut(other, "a post can be in only one")
	}
	title := p.Series[0]
	s, err := k.find(ctx, title)
	switch {
	case isRefusal(err):
		leaveOut(title, err)
	case err != nil:
		return nil, fmt.Errorf("make the series %q: %w", title, err)
	case s.size >= post.MaxSeriesPosts:
		leaveOut(title, "it is full")
	default:
		if err := k.posts.SetSeries(ctx, item, s.id); err != nil {
			return nil, fmt.Errorf("add to the series %q: %w", title, err)
		}
		s.parts = append(s.parts, part{post: stored, order: p.SeriesOrder, date: p.Date})
		s.size, s.changed = s.size+1, true
	}
	return warnings, nil
}

func (k *seriesKeeper) find(ctx context.Context, title string) (*series, error) {
	known := k.byTitle[text.Fold(title)]
	if known != nil {
		return known, nil
	}
	made, _, err := k.posts.CreateSeries(ctx, k.author, title, "")
	if err != nil {
		return nil, err
	}
	s := &series{id: made.ID, size: len(made.Posts)}
	k.byTitle[text.Fold(title)] = s
	return s, nil
}

// arrange moves the posts that were just stored from the ends of their series to their places.
func (k *seriesKeeper) arrange(ctx context.Context) error {
	for title, s := range k.byTitle {
		if !s.changed {
			continue
		}
		_, cards, err := k.posts.OwnSeries(ctx, k.author, s.id)
		if err != nil {
			return fmt.Errorf("read the series %q: %w", title, err)
		}
		order := s.order(cards)
		_, err = k.posts.EditSeries(ctx, k.author, s.id, post.SeriesChange{Order: &order})
		if err != nil {
			return fmt.Errorf("order the series %q: %w", title, err)
		}
		s.changed = false
	}
	return nil
}

// order sorts the new parts, and fits them by date among the posts that were there. Those keep their order, which
// their author may have chosen.
func (s *series) order(cards []*post.Card) (order []id.ID) {
	var added []part
	earlier := slices.Clone(cards)
	for _, p := range s.parts {
		at := slices.IndexFunc(earlier, func(c *post.Card) bool { return c.ID == *p.post })
		if at < 0 {
			continue
		}
		if p.date.IsZero() {
			p.date = earlier[at].Date()
		}
		added, earlier = append(added, p), slices.Delete(earlier, at, at+1)
	}
	slices.SortStableFunc(added, func(a, b part) int {
		// Unsigned, a part without a number comes after those with one.
		return cmp.Or(cmp.Compare(uint(a.order-1), uint(b.order-1)), a.date.Compare(b.date))
	})
	for _, p := range added {
		for len(earlier) > 0 && !earlier[0].Date().After(p.date) {
			order, earlier = append(order, earlier[0].ID), earlier[1:]
		}
		order = append(order, *p.post)
	}
	for _, card := range earlier {
		order = append(order, card.ID)
	}
	return order
}
