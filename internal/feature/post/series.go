package post

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/budget"
)

// Series is some of an author's posts, in an order that they choose. Others see it only through those of its posts
// that they may see in lists. If it is paid, so is each of those.
type Series struct {
	ID, Author         id.ID
	Title, Description string
	Paid               bool
	TierID             id.ID   // whom a paid series is for, or 0 for all who pay its author
	Posts              []id.ID // in order; only those that the viewer may see
}

// Path is the address of the series' page.
func (s *Series) Path() string { return site.Series(s.ID) }

// Part is a post's place in its series, as one viewer sees that.
type Part struct {
	*Series

	Number         int   // from 1
	Previous, Next *Card // nil at either end
}

func (s *Service) loadSeries(ctx context.Context, series id.ID) (*Series, error) {
	q := store.New(s.db)
	row, err := q.Series(ctx, series)
	if err != nil {
		return nil, fmt.Errorf("read a series: %w", err)
	}
	posts, err := q.SeriesPosts(ctx, series)
	if err != nil {
		return nil, fmt.Errorf("list the posts of a series: %w", err)
	}
	return &Series{
		ID: series, Author: row.AuthorID, Title: row.Title, Description: row.Description, Paid: row.Paid,
		TierID: row.TierID, Posts: posts,
	}, nil
}

// narrow returns a copy of a series with only the posts that the viewer may see, and their cards.
// Its author also sees those that are not out yet.
func (s *Service) narrow(ctx context.Context, v access.Viewer, whole *Series, open *Card) (*Series, []*Card, error) {
	via := access.ByList
	if v.ID == whole.Author {
		via = access.ByRecord
	}
	cards := make([]*Card, len(whole.Posts))
	err := s.EachVisible(ctx, v, whole.Posts, via, func(i int, p Post) { cards[i] = p.Card })
	if err != nil {
		return nil, nil, err
	}
	for i, post := range whole.Posts {
		if open != nil && post == open.ID { // it may be unlisted
			cards[i] = open
		}
	}
	cards = slices.DeleteFunc(cards, func(card *Card) bool { return card == nil })
	seen := *whole
	seen.Posts = id.Map(cards, func(card *Card) id.ID { return card.ID })
	return &seen, cards, nil
}

// Series returns a series, and the cards of its posts. One in which the viewer may see nothing is not found.
func (s *Service) Series(ctx context.Context, v access.Viewer, series id.ID) (*Series, []*Card, error) {
	whole, err := s.series.Get(ctx, series)
	if whole == nil {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	seen, cards, err := s.narrow(ctx, v, whole, nil)
	if err != nil || len(cards) == 0 && v.ID != whole.Author {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	bytes := 0
	for _, card := range cards {
		bytes += card.bytes()
	}
	return seen, cards, budget.Expect(ctx, bytes)
}

// SeriesBy lists the series of an author that the viewer may see, the newest first.
func (s *Service) SeriesBy(ctx context.Context, v access.Viewer, author id.ID) (list []*Series, err error) {
	ids, err := store.New(s.db).SeriesBy(ctx, author)
	if err != nil {
		return nil, fmt.Errorf("list an author's series: %w", err)
	}
	all, err := s.series.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	bytes := 0
	for _, whole := range all {
		if whole == nil {
			continue
		}
		seen, _, err := s.narrow(ctx, v, whole, nil)
		if err != nil {
			return nil, err
		}
		if len(seen.Posts) > 0 || v.ID == author {
			list = append(list, seen)
			bytes += len(seen.Title) + len(seen.Description) + 20*len(seen.Posts)
		}
	}
	return list, budget.Expect(ctx, bytes)
}

// PartOf returns the place of a post that the viewer has opened, or nil if it is in no series.
func (s *Service) PartOf(ctx context.Context, v access.Viewer, p *Post) (*Part, error) {
	if p.SeriesID == 0 {
		return nil, nil
	}
	whole, err := s.series.Get(ctx, p.SeriesID)
	if whole == nil {
		return nil, err
	}
	seen, cards, err := s.narrow(ctx, v, whole, p.Card)
	if err != nil {
		return nil, err
	}
	i := slices.Index(seen.Posts, p.ID)
	if i < 0 {
		return nil, nil // it has left the series this very moment
	}
	part := &Part{Series: seen, Number: i + 1}
	if i > 0 {
		part.Previous = cards[i-1]
	}
	if i+1 < len(cards) {
		part.Next = cards[i+1]
	}
	return part, nil
}
