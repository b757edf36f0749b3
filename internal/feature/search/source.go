package search

import (
	"context"
	"errors"

	"plaza/internal/core/page"
	"plaza/internal/infra/index"
)

// source names the index that ranks a listing. Cursors hold these numbers.
type source int64

const (
	original source = iota
	mirrored
)

// edition is one state of one source. No two sources score quite alike.
type edition struct {
	source source
	number int64
}

var errUnfit = errors.New("the mirror of the search index cannot answer")

func (s *Service) reader(e edition) index.Reader {
	if e.source == mirrored {
		return s.mirror
	}
	return s.index
}

// start ranks a new listing by the mirror if that can, and else by the original.
func (s *Service) start(ctx context.Context, q question) (edition, *ranking, error) {
	if number, fit := s.mirror.Ready(ctx); fit {
		e := edition{mirrored, number}
		if r, err := s.rankings.Get(ctx, rankingKey{q, e}); err == nil {
			return e, r, nil
		}
	}
	state, err := s.index.State(ctx)
	if err != nil {
		return edition{}, nil, err
	}
	e := edition{original, state.Edition}
	r, err := s.rankings.Get(ctx, rankingKey{q, e})
	return e, r, err
}

// resume never changes a listing's source. If that is gone, so is the listing.
func (s *Service) resume(ctx context.Context, q question, e edition) (*ranking, error) {
	if e.source == mirrored && s.mirror == nil {
		return nil, page.ErrCursor
	}
	r, err := s.rankings.Get(ctx, rankingKey{q, e})
	if err != nil && e.source == mirrored && ctx.Err() == nil {
		return nil, page.ErrCursor
	}
	return r, err
}
