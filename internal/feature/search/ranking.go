package search

import (
	"context"
	"errors"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/infra/index"
)

const (
	// MaxResults is how far a search can be paged.
	MaxResults = 2000
	// timeout bounds the index's work on one query.
	timeout = 3 * time.Second
)

// method is a way of ranking.
type method uint8

const (
	allTerms method = iota
	anyTerm
	byName
	byTitle
)

// question is all that a ranking depends on, which the viewer is no part of.
type question struct {
	method     method
	terms      string // with spaces between them
	normalized string // the spelling to match by prefix; for posts, the query as a tag would be spelt
	tag        string // a label, or empty
}

func (q question) scope() string {
	return "search " + string('0'+rune(q.method)) + " " + q.tag + " " + q.normalized + " " + q.terms
}

// ranking is the index's answer to a question, the best first.
type ranking struct {
	ids []id.ID
	// chosen are the terms of which an anyTerm result has at least one.
	chosen []string
}

// rankingKey names an edition of the index. Every score moves when anything is
// indexed, so later pages keep to the ranking of the edition they began in.
type rankingKey struct {
	question

	edition edition
}

func (s *Service) rank(ctx context.Context, key rankingKey) (r *ranking, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r = new(ranking)
	switch key.method {
	case allTerms:
		r.ids, err = s.withAllTerms(ctx, key)
	case anyTerm:
		r.ids, r.chosen, err = s.withAnyTerm(ctx, key)
	case byName:
		r.ids, err = s.withName(ctx, key)
	case byTitle:
		r.ids, err = s.withTitle(ctx, key)
	}
	if key.edition.source == mirrored && err == nil {
		// One that was wiped has answered too, with nothing.
		if _, fit := s.mirror.Ready(ctx); !fit {
			err = errUnfit
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, fault.ErrBusy
	}
	r.ids = r.ids[:min(len(r.ids), MaxResults)]
	return r, err
}

// source names the index that ranks a listing. Cursors hold these numbers.
type source int64

const (
	original source = iota
	mirrored
)

// edition is one version of one index. No two sources score quite alike.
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
