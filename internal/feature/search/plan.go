package search

import (
	"context"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/terms"
	"plaza/internal/infra/index"
)

// closeEnough is the share of the best score that a near match needs, to be listed beside full ones.
const closeEnough = 1.0 / 3

// rankPosts puts full and near matches into one order. Where some post matches in
// full, near ones are listed only if they come close to it.
func (l lookup) rankPosts(ctx context.Context, text string) (*ranking, error) {
	readings, err := l.readings(ctx, text)
	if err != nil {
		return nil, err
	}
	result := new(ranking)
	for _, r := range readings {
		all, chosen, err := l.gather(ctx, r, text)
		if err != nil {
			return nil, err
		}
		err = l.order(ctx, r, all)
		if err != nil {
			return nil, err
		}
		var strong, weak []id.ID
		for i, c := range all {
			if c.full || len(r.full) > 0 && i < rescored && c.score >= closeEnough*all[0].score {
				strong = append(strong, c.id)
			}
			if !c.full {
				weak = append(weak, c.id)
			}
		}
		result.ids, result.weak = merge(result.ids, strong), merge(result.weak, weak)
		result.chosen = append(result.chosen, chosen...)
	}
	result.explain(readings[len(readings)-1]) // which has the terms of both
	return result, nil
}

// readings returns the ways to take a query. What matches in full as typed comes first.
func (l lookup) readings(ctx context.Context, text string) ([]*reading, error) {
	typed, err := l.read(ctx, terms.Parse(text))
	if err != nil {
		return nil, err
	}
	other, err := l.forgive(ctx, typed)
	switch {
	case err != nil:
		return nil, err
	case other != nil && len(typed.full) == 0:
		return []*reading{other}, nil
	case other != nil && len(other.full) > len(typed.full):
		return []*reading{typed, other}, nil
	}
	return []*reading{typed}, nil
}

// explain keeps what it takes to check and highlight the results.
func (r *ranking) explain(by *reading) {
	r.reading = by
	r.reading.full = nil
	r.matcher = terms.NewMatcher(r.reading.Terms)
	r.textMatcher = r.matcher.WithoutSounds()
}

// in tells which terms a matcher's answer holds.
func (r *ranking) in(found terms.Set) func(term string) bool {
	return func(term string) bool { return found&(1<<slices.Index(r.reading.Terms, term)) != 0 }
}

// merge joins lists, keeping the first place of each id, up to MaxResults.
func merge(lists ...[]id.ID) []id.ID {
	seen := map[id.ID]bool{}
	all := slices.DeleteFunc(slices.Concat(lists...), func(each id.ID) bool {
		repeated := seen[each]
		seen[each] = true
		return repeated
	})
	return all[:min(len(all), MaxResults)]
}

// maxPrefixed documents are looked at for a prefix.
const maxPrefixed = 500

// rankByPrefix lists what has just this name, then what starts with the text, and then what does so in pinyin.
func (l lookup) rankByPrefix(ctx context.Context, typed prefix) (*ranking, error) {
	labels := typed.labels()
	if l.kind == index.People {
		labels = slices.Insert(labels, 0, named+string(typed))
	}
	result := new(ranking)
	for _, label := range labels {
		matches, err := l.labelled(ctx, label, maxPrefixed)
		if err != nil {
			return nil, err
		}
		result.ids = merge(result.ids, index.IDs(matches))
	}
	return result, nil
}

// rankPeople follows the names that start with a text with the profiles that have all of its words.
func (l lookup) rankPeople(ctx context.Context, text string) (*ranking, error) {
	result, err := l.rankByPrefix(ctx, prefixOf(text))
	if err != nil {
		return nil, err
	}
	typed, err := l.read(ctx, terms.Parse(text))
	if err != nil {
		return nil, err
	}
	if len(result.ids)+len(typed.full) == 0 {
		corrected, err := l.correct(ctx, typed)
		if err != nil {
			return nil, err
		}
		if corrected != nil {
			typed = corrected
		}
	}
	result.ids = merge(result.ids, index.IDs(typed.full))
	result.explain(typed)
	return result, nil
}
