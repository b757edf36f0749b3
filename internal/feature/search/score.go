package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"plaza/internal/core/id"
	"plaza/internal/core/terms"
	"plaza/internal/feature/search/internal/store"
)

// The index finds the candidates and scores their whole text. The best of them
// are then scored by their titles here, alike for every engine.
const (
	// rescored is how many that are.
	rescored = 50
	// titleWeight is what a title that matches the whole query adds, where the best text has 1.
	titleWeight = 3
	// leadBonus favours a title that starts with a part of a short query, since titles name their subject first.
	leadBonus = 1.15
	// A pair counts little, since its two characters count too. A word counts as two characters.
	pairWeight, wordWeight = 0.25, 2.0
	// maxChars is the longest query in which single characters count. A longer one has pairs enough.
	maxChars = 16
)

// BM25's usual parameters.
const k1, lengthNorm = 1.2, 0.75

func best(a, b candidate) int {
	return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(b.score, a.score), cmp.Compare(b.id, a.id))
}

// order sorts candidates, the best first.
func (l lookup) order(ctx context.Context, r *reading, all []candidate) error {
	if len(all) < 2 {
		return nil
	}
	slices.SortFunc(all, best)
	highest := slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(a.score, b.score) }).score
	for i := range all {
		if highest > 0 {
			all[i].score /= highest
		}
	}
	top := all[:min(len(all), rescored)]
	shares, err := l.scoreTitles(ctx, r, id.Map(top, func(c candidate) id.ID { return c.id }))
	if err != nil {
		return err
	}
	for i, c := range top {
		// Squared, so that a title with one word of a long question adds next to nothing.
		top[i].score += titleWeight * shares[c.id] * shares[c.id]
	}
	slices.SortFunc(top, best)
	return nil
}

// scoreTitles is BM25 over titles alone. One of average length with each term once gets 1.
func (l lookup) scoreTitles(ctx context.Context, r *reading, posts []id.ID) (map[id.ID]float64, error) {
	weights, err := l.weigh(ctx, r)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(l.db).Titles(ctx, posts)
	if err != nil {
		return nil, fmt.Errorf("read titles: %w", err)
	}
	var total, meanLength float64
	for _, w := range weights {
		total += w.weight
	}
	lengths := make([]float64, len(rows))
	for i, row := range rows {
		lengths[i] = float64(max(1, len(terms.Words(row.Title))))
		meanLength += lengths[i] / float64(len(rows))
	}
	bySound := slices.ContainsFunc(r.Terms, terms.IsSound)
	shares := make(map[id.ID]float64, len(rows))
	for i, row := range rows {
		has := strings.Fields(terms.Document(row.Title))
		if bySound {
			has = append(has, terms.Sounds(row.Title)...)
		}
		stretch := 1 - lengthNorm + lengthNorm*lengths[i]/meanLength
		for _, w := range weights {
			times := 0.0
			for _, term := range has {
				if term == w.term {
					times++
				}
			}
			shares[row.PostID] += w.weight / total * times * (k1 + 1) / (times + k1*stretch)
		}
		leads := func(w weighted) bool { return w.term == has[0] }
		if len(has) > 0 && len(r.Chars) <= maxChars && slices.ContainsFunc(weights, leads) {
			shares[row.PostID] *= leadBonus
		}
	}
	return shares, nil
}

type weighted struct {
	term   string
	weight float64
}

// weigh returns what each term of a reading is worth in a title.
func (l lookup) weigh(ctx context.Context, r *reading) (weights []weighted, err error) {
	for _, term := range r.counted {
		weight, chars := 1.0, utf8.RuneCountInString(term.Text)
		switch {
		case terms.IsWord(term.Text):
			weight = wordWeight
		case chars == 2 && len(r.Chars) <= maxChars:
			weight = pairWeight
		}
		weights = append(weights, weighted{term.Text, weight * rarity(term.Docs)})
	}
	if len(r.Chars) > maxChars {
		return weights, nil
	}
	chars, err := l.rarestFirst(ctx, titleTerms(r.Chars))
	for _, char := range chars {
		weights = append(weights, weighted{strings.TrimPrefix(char.Text, inTitle), rarity(char.Docs)})
	}
	return weights, err
}
