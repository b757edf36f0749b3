package post

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// The limits on series.
const (
	MaxSeries            = 200 // of one author
	MaxSeriesPosts       = 500
	MaxSeriesTitle       = 120 // characters
	MaxSeriesDescription = 1000
)

var (
	// ErrUnknownSeries refuses a series that is deleted, or another member's.
	ErrUnknownSeries = fault.New(fault.Invalid, "unknown_series", "No series of yours has this id.").On("series_id")
	errSeriesFull    = fault.New(fault.Invalid, "series_full", "A series may have at most {max} posts.").
				On("series_id").With("max", MaxSeriesPosts)
	errTooManySeries = fault.New(fault.Invalid, "too_many_series", "You may have at most {max} series.").
				With("max", MaxSeries)
	errSeriesTitle = fault.New(fault.Conflict, "series_title_taken",
		"You have another series with this title.").On("title")
	errSeriesOrder = fault.New(fault.Conflict, "series_changed",
		"The order must name each post of the series once. Load the series again, since it may have changed.").
		On("post_ids")
	errSeriesMoved = fault.New(fault.Conflict, "series_reordered",
		"The series has changed since this page was opened, so nothing was moved. This is its order now.")
	errNotSeriesAuthor = fault.New(fault.Forbidden, "not_series_author", "Only its author can change a series.")
)

// SeriesChange sets the fields that are not nil. Order must name all of the series' posts.
// With Seen, it applies only while that is their order.
type SeriesChange struct {
	Title, Description *string
	Order, Seen        *[]id.ID
	Paid               *bool
	TierID             *id.ID
}

// CreateSeries gives the viewer a new series, or returns the one of theirs that has this title.
func (s *Service) CreateSeries(
	ctx context.Context, v access.Viewer, title, description string,
) (series *Series, fresh bool, err error) {
	err = s.limits.Admit(edits, v)
	if err != nil {
		return nil, false, err
	}
	return s.createSeries(ctx, v, title, description)
}

func (s *Service) createSeries(
	ctx context.Context, v access.Viewer, title, description string,
) (series *Series, fresh bool, err error) {
	words, err := s.checkSeries(ctx, v, title, description)
	if err != nil {
		return nil, false, err
	}
	var stored id.ID
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q, made := store.New(tx), tx.NewID()
		stored, err = q.PutSeries(ctx, store.PutSeriesParams{
			ID: made, AuthorID: v.ID, Title: words.Title, TitleKey: words.TitleKey, Description: words.Description,
		})
		if err != nil {
			return fmt.Errorf("store a series: %w", err)
		}
		fresh = stored == made
		all, err := q.SeriesBy(ctx, v.ID)
		if err != nil || fresh && len(all) > MaxSeries {
			return errTooManySeries.Unless(err)
		}
		return s.series.Invalidate(ctx, tx, stored)
	})
	if err != nil {
		return nil, false, err
	}
	series, _, err = s.Series(ctx, v, stored)
	return series, fresh, err
}

// checkSeries cleans a series' words. They cannot wait for a moderator, so what the filter would hold is refused.
func (s *Service) checkSeries(
	ctx context.Context, v access.Viewer, title, description string,
) (words store.RenameSeriesParams, err error) {
	words.Title, err = text.Line("title", title, MaxSeriesTitle)
	if words.Title == "" {
		return words, text.ErrBlank.On("title").Unless(err)
	}
	words.TitleKey = text.Fold(words.Title)
	words.Description, err = text.Block("description", strings.TrimSpace(description), MaxSeriesDescription)
	if err != nil {
		return words, err
	}
	texts := []filter.Text{{Field: "title", Value: words.Title}, {Field: "description", Value: words.Description}}
	verdict, err := s.filter.Screen(ctx, v, texts...)
	if verdict != "" {
		err = s.filter.Refuse(ctx, texts...)
	}
	return words, err
}

// OwnSeries returns a series of the viewer's for editing, with the cards of all its posts.
func (s *Service) OwnSeries(ctx context.Context, v access.Viewer, series id.ID) (*Series, []*Card, error) {
	found, cards, err := s.Series(ctx, v, series)
	if err == nil && found.Author != v.ID {
		return nil, nil, errNotSeriesAuthor
	}
	return found, cards, err
}

// EditSeries changes a series of the viewer's.
func (s *Service) EditSeries(ctx context.Context, v access.Viewer, series id.ID, change SeriesChange) (*Series, error) {
	err := s.limits.Admit(edits, v)
	if err != nil {
		return nil, err
	}
	s.series.InvalidateLocal(series)
	next, _, err := s.OwnSeries(ctx, v, series)
	if err != nil {
		return nil, err
	}
	var words store.RenameSeriesParams
	if change.Title != nil || change.Description != nil {
		set(&next.Title, change.Title)
		set(&next.Description, change.Description)
		words, err = s.checkSeries(ctx, v, next.Title, next.Description)
		if err != nil {
			return nil, err
		}
		words.ID = series
	}
	err = s.changeSeries(ctx, v, series, func(tx *db.Tx, posts []id.ID) error {
		if words.ID != 0 {
			err := store.New(tx).RenameSeries(ctx, words)
			if db.IsDuplicate(err) {
				return errSeriesTitle
			}
			if err != nil {
				return fmt.Errorf("rename a series: %w", err)
			}
		}
		if change.Order == nil {
			return nil
		}
		if change.Seen != nil && !slices.Equal(posts, *change.Seen) && !slices.Equal(posts, *change.Order) {
			return errSeriesMoved
		}
		return reorder(ctx, tx, posts, *change.Order)
	})
	if err != nil {
		return nil, err
	}
	if change.Paid != nil || change.TierID != nil {
		was := *next
		set(&next.Paid, change.Paid)
		if !next.Paid {
			next.TierID = 0
		}
		set(&next.TierID, change.TierID)
		if err := s.chargeForSeries(ctx, v, was, next.Paid, next.TierID); err != nil {
			return nil, err
		}
	}
	next, _, err = s.Series(ctx, v, series)
	return next, err
}

func reorder(ctx context.Context, tx *db.Tx, posts, order []id.ID) error {
	if !slices.Equal(slices.Sorted(slices.Values(posts)), slices.Sorted(slices.Values(order))) {
		return errSeriesOrder
	}
	for i, post := range order {
		err := store.New(tx).SetPosition(ctx, store.SetPositionParams{PostID: post, Position: int64(i + 1)})
		if err != nil {
			return fmt.Errorf("move a post in its series: %w", err)
		}
	}
	return nil
}

// DeleteSeries ends a series of the viewer's that nobody has bought. Its posts stay.
func (s *Service) DeleteSeries(ctx context.Context, v access.Viewer, series id.ID) error {
	err := s.limits.Admit(edits, v)
	if err != nil {
		return err
	}
	_, _, err = s.OwnSeries(ctx, v, series)
	if err != nil {
		return err
	}
	return s.changeSeries(ctx, v, series, func(tx *db.Tx, _ []id.ID) error {
		if err := s.checkSeriesDeletion(ctx, tx, series); err != nil {
			return err
		}
		return s.eraseSeries(ctx, tx, series)
	})
}

func (s *Service) eraseSeries(ctx context.Context, tx *db.Tx, series id.ID) error {
	q := store.New(tx)
	posts, err := q.EmptySeries(ctx, series)
	if err != nil {
		return fmt.Errorf("take the posts out of a series: %w", err)
	}
	err = q.DeleteSeries(ctx, series)
	if err != nil {
		return fmt.Errorf("delete a series: %w", err)
	}
	return s.cards.Invalidate(ctx, tx, posts...)
}

// changeSeries runs fn on a locked series of the viewer's, with its posts in order.
func (s *Service) changeSeries(
	ctx context.Context, v access.Viewer, series id.ID, fn func(*db.Tx, []id.ID) error,
) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		posts, err := s.lockSeries(ctx, tx, v.ID, series)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		return fn(tx, posts)
	})
}

func (s *Service) lockSeries(ctx context.Context, tx *db.Tx, author, series id.ID) (posts []id.ID, err error) {
	q := store.New(tx)
	_, err = q.LockSeries(ctx, store.LockSeriesParams{ID: series, AuthorID: author})
	if err != nil {
		return nil, fmt.Errorf("lock a series: %w", err)
	}
	posts, err = q.SeriesPosts(ctx, series)
	if err != nil {
		return nil, fmt.Errorf("list the posts of a series: %w", err)
	}
	return posts, s.series.Invalidate(ctx, tx, series)
}

// putInSeries makes a locked post the last of a series, unless it is in it already. With 0 it is in none.
func (s *Service) putInSeries(ctx context.Context, tx *db.Tx, author, post, series id.ID) error {
	q := store.New(tx)
	left, err := q.LeaveSeries(ctx, store.LeaveSeriesParams{PostID: post, SeriesID: series})
	if err != nil {
		return fmt.Errorf("take a post out of its series: %w", err)
	}
	err = s.series.Invalidate(ctx, tx, left...)
	if err != nil || series == 0 {
		return err
	}
	posts, err := s.lockSeries(ctx, tx, author, series)
	switch {
	case err != nil:
		return db.OrAbsent(err, ErrUnknownSeries)
	case slices.Contains(posts, post):
		return nil
	case len(posts) >= MaxSeriesPosts:
		return errSeriesFull
	}
	err = q.JoinSeries(ctx, store.JoinSeriesParams{PostID: post, SeriesID: series})
	if err != nil {
		return fmt.Errorf("add a post to a series: %w", err)
	}
	return nil
}
