package search

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/search/internal/store"
	"plaza/internal/infra/index"
)

// How often Maintain looks at the index, and how long it may wait after failures.
const (
	watchEvery = time.Second
	maxBackoff = time.Minute
)

// Total counts the posts and people that a rebuild will go through.
func (s *Service) Total(ctx context.Context) (int, error) {
	total, err := store.New(s.db).Total(ctx)
	if err != nil {
		return 0, fmt.Errorf("count the documents: %w", err)
	}
	return int(total), nil
}

// Rebuild indexes everything afresh, and tells progress the size of each batch.
// Searches and changes go on meanwhile, in this process or another. The mirror
// comes last, and is no part of the progress.
func (s *Service) Rebuild(ctx context.Context, progress func(n int)) error {
	if err := s.rebuild(ctx, progress); err != nil {
		return err
	}
	return s.mirror.CatchUp(ctx, s.update)
}

// CatchUp returns once the index is complete, and its mirror has all that it has.
func (s *Service) CatchUp(ctx context.Context) error {
	if err := s.repair(ctx); err != nil {
		return err
	}
	return s.mirror.CatchUp(ctx, s.update)
}

// rebuild may pass over a row that is committed late. Its event indexes that one.
func (s *Service) rebuild(ctx context.Context, progress func(n int)) error {
	q := store.New(s.db)
	update := func(kind index.Kind) func([]id.ID) error {
		return func(ids []id.ID) error {
			if err := s.update(ctx, s.index, kind, ids); err != nil {
				return err
			}
			progress(len(ids))
			return nil
		}
	}
	return s.index.Rebuild(ctx, func() error {
		err := page.Walk(func(last id.ID) ([]id.ID, error) {
			return q.PeopleAfter(ctx, store.PeopleAfterParams{ID: last, N: batchDocs})
		}, update(index.People))
		if err != nil {
			return err
		}
		return page.Walk(func(last id.ID) ([]id.ID, error) {
			return q.PostsAfter(ctx, store.PostsAfterParams{ID: last, N: batchDocs})
		}, update(index.Posts))
	})
}

// Maintain rebuilds the index whenever it is incomplete, and keeps its mirror
// in step, until ctx ends.
func (s *Service) Maintain(ctx context.Context) {
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() { s.mirror.Follow(ctx, s.update) })
	for wait := watchEvery; ; {
		err := s.repair(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil, errors.Is(err, index.ErrReplaced):
			wait = watchEvery
		default:
			wait = min(2*wait, maxBackoff)
			s.log.Error("rebuilding the search index failed", "error", err, "retry_in", wait)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (s *Service) repair(ctx context.Context) error {
	if state, err := s.index.State(ctx); state.Complete || err != nil {
		return err
	}
	return s.rebuild(ctx, func(int) {})
}
