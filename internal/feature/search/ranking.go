package search

import (
	"context"
	"errors"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/terms"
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
	byText    method = iota // posts
	byProfile               // people
	byTitle                 // the start of a title
	byName                  // the start of a name
)

// question is all that a ranking depends on, which the viewer is no part of.
type question struct {
	method method
	text   string
	filter filter
}

// ranking is the index's answer to a question, the best first.
type ranking struct {
	ids []id.ID
	// weak are the near matches, for a viewer who may see none of ids. Each has one of the chosen terms.
	weak   []id.ID
	chosen []string

	reading *reading
	// matcher is for titles, tags and names, and textMatcher for the rest, which has no pinyin.
	matcher, textMatcher *terms.Matcher
}

// bytes is about what the ranking takes in memory, with its question.
func (r *ranking) bytes() int {
	n := 2048 + 8*(cap(r.ids)+cap(r.weak))
	if r.reading != nil {
		n += 128 * (len(r.reading.Terms) + len(r.reading.Parts))
	}
	return n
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
	l := lookup{Service: s, kind: index.Posts, edition: key.edition}
	switch key.method {
	case byText:
		l.labels = key.filter.labels(s.db.Now())
		r, err = l.rankPosts(ctx, key.text)
	case byTitle:
		r, err = l.rankByPrefix(ctx, prefix(key.text))
	case byProfile:
		l.kind = index.People
		r, err = l.rankPeople(ctx, key.text)
	case byName:
		l.kind = index.People
		r, err = l.rankByPrefix(ctx, prefix(key.text))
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
