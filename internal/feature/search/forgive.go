package search

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/terms"
)

const (
	// few full matches are worth another reading of the query.
	few = 20
	// maxTypos is how many words of a query are corrected, and maxCorrections how many words each may become.
	maxTypos, maxCorrections = 3, 3
	// maxNeighbours of a word are counted, to choose the commonest.
	maxNeighbours = 24
	// A word that exists as typed is taken for a typo only of one that is this many times as common.
	typoOdds = 10
)

// forgive returns another reading of a query that matches little as typed, or nil.
// Pinyin is tried first, since luying is also one letter from lying.
func (l lookup) forgive(ctx context.Context, typed *reading) (*reading, error) {
	if len(typed.full) >= few {
		return nil, nil //nolint:nilnil // it needs none
	}
	phrase, possible := typed.AsPinyin(func(term string) bool { return typed.docs(term) == 0 })
	if possible {
		r, err := l.read(ctx, phrase)
		if err != nil {
			return nil, err
		}
		sounded := func(term string) bool { return terms.IsSound(term) && r.docs(term) > 0 }
		if len(r.full) > len(typed.full) || len(typed.full) == 0 && r.mostlyIn(sounded) {
			return r, nil
		}
	}
	return l.correct(ctx, typed)
}

// correct returns the reading in which unknown words also match their neighbours, or nil.
func (l lookup) correct(ctx context.Context, typed *reading) (*reading, error) {
	corrections, tried := map[string][]string{}, 0
	for _, part := range typed.Parts {
		docs := typed.docs(part.Any...)
		if docs >= few || docs > 0 && len(typed.Parts) > maxTypos || tried == maxTypos {
			continue // a long query has rare words that are meant, and no time for them all
		}
		neighbours := part.Neighbours()
		if len(neighbours) == 0 {
			continue
		}
		tried++
		known, err := l.reader(l.edition).Known(ctx, l.kind, neighbours)
		if err != nil {
			return nil, fmt.Errorf("look for a word's neighbours: %w", err)
		}
		counted, err := l.rarestFirst(ctx, known[:min(len(known), maxNeighbours)])
		if err != nil {
			return nil, err
		}
		for _, term := range slices.Backward(counted) {
			if term.Docs >= typoOdds*docs && len(corrections[part.Word]) < maxCorrections {
				corrections[part.Word] = append(corrections[part.Word], term.Text)
			}
		}
	}
	if len(corrections) == 0 {
		return nil, nil //nolint:nilnil // there is none
	}
	return l.read(ctx, typed.Corrected(corrections))
}
