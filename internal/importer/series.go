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
	"plaza/internal/importer/source"
)

// series is one that an import adds posts to.
type series struct {
	id      id.ID  // 0 for one that a dry run would make
	size    int    // with the parts that are not stored yet
	parts   []part // that this import adds
	changed bool   // since it was last arranged
}

type part struct {
	post  id.ID
	order int
	date  time.Time
}

// findSeries returns a post's series, which is made if the author has none with its title.
func (r *run) findSeries(ctx context.Context, p *pending, old *post.Post) (id.ID, error) {
	all := p.entry.Post.Series
	if len(all) == 0 {
		return 0, nil
	}
	leaveOut := func(title string, reason any) { p.lose(0, `the series "%s" is left out: %v`, title, reason) }
	for _, other := range all[1:] {
		leaveOut(other.Title, "a post can be in only one")
	}
	s, err := r.loadSeries(ctx, all[0])
	switch {
	case isRefusal(err):
		leaveOut(all[0].Title, err)
		return 0, nil
	case err != nil:
		return 0, fmt.Errorf("make the series %q: %w", all[0].Title, err)
	case old != nil && old.SeriesID == s.id && s.id != 0:
		return s.id, nil
	case s.size >= post.MaxSeriesPosts:
		leaveOut(all[0].Title, "it is full")
		return 0, nil
	}
	if paid, _ := r.chargeOf(all[0]); all[0].Paid && !paid && s.size == 0 {
		p.lose(0, `the series "%s" no longer makes its new posts paid, since its author lacks its tier`, all[0].Title)
	}
	s.parts = append(s.parts, part{post: p.item.post, order: all[0].Order, date: p.entry.Post.Date})
	s.size, s.changed, p.adds = s.size+1, true, true
	return s.id, nil
}

func seriesName(s source.Series) int64 { return int64(checksum(text.Fold(s.Title))) }

// loadSeries returns the series that earlier imports have filled under this title, also if it has been renamed since.
// Otherwise it goes by the title.
func (r *run) loadSeries(ctx context.Context, wanted source.Series) (*series, error) {
	key := text.Fold(wanted.Title)
	if known := r.series[key]; known != nil {
		return known, nil
	}
	all, err := r.of.Posts.SeriesBy(ctx, access.Viewer{ID: r.author.ID}, r.author.ID)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all, func(s *post.Series) bool { return s.ID == r.plan.series[seriesName(wanted)] })
	if at < 0 {
		at = slices.IndexFunc(all, func(s *post.Series) bool { return text.Fold(s.Title) == key })
	}
	found := new(post.Series)
	if at >= 0 {
		found = all[at]
	} else if !r.DryRun {
		made := post.Series{Author: r.author.ID, Title: wanted.Title, Description: wanted.Description}
		made.Paid, made.TierID = r.chargeOf(wanted)
		found, err = r.of.Posts.ImportSeries(ctx, made)
		if err != nil {
			return nil, err
		}
	}
	r.series[key] = &series{id: found.ID, size: len(found.Posts)}
	return r.series[key], nil
}

// chargeOf returns whom a new series is for. It is free, unlike its posts, if the author lacks its tier.
func (r *run) chargeOf(wanted source.Series) (paid bool, tier id.ID) {
	if wanted.Tier == "" {
		return wanted.Paid && len(r.tiers) > 0, 0
	}
	tier = r.findTier([]string{wanted.Tier})
	return tier != 0, tier
}

// arrangeSeries moves the posts that were just stored from the ends of their series to their places.
func (r *run) arrangeSeries(ctx context.Context) error {
	for title, s := range r.series {
		if !s.changed {
			continue
		}
		err := r.of.Posts.OrderSeries(ctx, r.author.ID, s.id, s.order)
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
		at := slices.IndexFunc(earlier, func(c *post.Card) bool { return c.ID == p.post })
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
		order = append(order, p.post)
	}
	for _, card := range earlier {
		order = append(order, card.ID)
	}
	return order
}
