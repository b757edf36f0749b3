package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
)

// BM25's usual parameters, which are FTS5's too.
const (
	k1 = 1.2
	b  = 0.75
)

// Count implements index.Index.
func (x *Index) Count(
	ctx context.Context, kind index.Kind, terms []string, most int,
) (counted []index.Term, err error) {
	fields := func(t *index.Term) []any { return []any{&t.Text, &t.Docs} }
	err = x.use(ctx, func() error {
		counted, err = db.Select(ctx, x.db.Standby(), fields, `
			SELECT term, search_count(lexeme::tsquery, $3)
			FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS t (term, lexeme, place) ORDER BY place`,
			terms, lexemes(kind, terms), most)
		return err
	})
	return counted, err
}

// Known implements index.Index.
func (x *Index) Known(ctx context.Context, kind index.Kind, words []string) (known []string, err error) {
	err = x.use(ctx, func() error {
		known, err = db.Select(ctx, x.db, func(word *string) []any { return []any{word} }, `
			SELECT word FROM unnest($1::text[], $2::bigint[]) AS asked (word, print)
			WHERE (SELECT TRUE FROM search_words WHERE fingerprint = print)`, words, index.Fingerprints(kind, words))
		return err
	})
	return known, err
}

// Search implements index.Index.
func (x *Index) Search(ctx context.Context, kind index.Kind, q index.Query) ([]index.Match, error) {
	var required []string
	for _, group := range slices.Concat(q.Terms, q.Labels) {
		required = append(required, "("+strings.Join(lexemes(kind, group), " | ")+")")
	}
	var matches []index.Match
	err := x.use(ctx, func() error {
		scorer, err := x.newScorer(ctx, kind, q.Rank)
		if err != nil {
			return err
		}
		// Marking the query's terms and filtering by that mark sends only those.
		rows, err := x.db.Standby().QueryContext(ctx, `
			SELECT id, length, CASE WHEN $3::text = '' THEN ''
				ELSE ts_filter(setweight(terms, 'A', (SELECT tsvector_to_array($3::text::tsvector))), '{a}')::text END
			FROM search_newest($1::text::tsquery, $2)`,
			strings.Join(required, " & "), q.Limit, strings.Join(lexemes(kind, index.Texts(q.Rank)), " "))
		if err != nil {
			return err
		}
		defer rows.Close()
		for matches = nil; rows.Next(); {
			var (
				doc, length int64
				terms       string
			)
			if err := rows.Scan(&doc, &length, &terms); err != nil {
				return err
			}
			score, err := scorer.score(terms, length)
			if err != nil {
				return err
			}
			matches = append(matches, index.Match{ID: id.ID(doc), Score: score})
		}
		return rows.Err()
	})
	return index.Best(matches), err
}

// scorer is BM25 for one query.
type scorer struct {
	rarity     map[string]float64 // by lexeme
	meanLength float64
}

func (x *Index) newScorer(ctx context.Context, kind index.Kind, terms []index.Term) (scorer, error) {
	if len(terms) == 0 {
		return scorer{}, nil
	}
	var docs, length float64
	err := x.db.QueryRowContext(ctx, "SELECT docs, length FROM search_totals WHERE kind = $1", string(kind)).
		Scan(&docs, &length)
	if err != nil {
		return scorer{}, fmt.Errorf("read the index's totals: %w", err)
	}
	s := scorer{rarity: make(map[string]float64, len(terms)), meanLength: max(length, 1) / max(docs, 1)}
	for _, term := range terms {
		holders := min(float64(term.Docs), docs)
		s.rarity[lexeme(kind, term.Text)] = math.Log1p((docs - holders + 0.5) / (holders + 0.5))
	}
	return s, nil
}

func (s scorer) score(terms string, length int64) (score float64, err error) {
	err = eachFrequency(terms, func(lexeme string, frequency int) {
		f := float64(frequency)
		score += s.rarity[lexeme] * f * (k1 + 1) / (f + k1*(1-b+b*float64(length)/s.meanLength))
	})
	return score, err
}

func lexemes(kind index.Kind, terms []string) []string {
	out := make([]string, len(terms))
	for i, term := range terms {
		out[i] = lexeme(kind, term)
	}
	return out
}
