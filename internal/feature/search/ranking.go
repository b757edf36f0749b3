package search

import (
	"context"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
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
	method method
	terms  string // with spaces between them
	spelt  string // the spelling to match by prefix; for posts, the query as a tag would be spelt
	tag    string // a label, or empty
}

func (q question) scope() string {
	return "search " + string('0'+rune(q.method)) + " " + q.tag + " " + q.spelt + " " + q.terms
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
