package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/terms"
	"plaza/internal/infra/index"
)

// These bound the work of a query whatever the size of the site. They count posts.
const (
	// plenty of full matches leave no room for near ones.
	plenty = 200
	// maxNear matches are ranked, or maxNearBeside where some match in full.
	maxNear, maxNearBeside = 700, 300
	// maxTitled are looked up by their title alone.
	maxTitled = 200
)

// A tier comes before all of the next, whatever the scores.
const (
	titledTier = iota // the title has every word
	taggedTier        // the query is a tag of it, where not all matches are scored
	otherTier
)

// candidate is a post that may be listed.
type candidate struct {
	id    id.ID
	tier  int
	score float64
	full  bool
}

// pool gathers candidates from several searches.
type pool struct {
	all    []candidate
	places map[id.ID]int
}

// add enters matches, of which each keeps the first score and the best tier that it is given.
func (p *pool) add(matches []index.Match, tier int, full bool) {
	for _, m := range matches {
		place, known := p.places[m.ID]
		if !known {
			place = len(p.all)
			p.places[m.ID], p.all = place, append(p.all, candidate{id: m.ID, tier: tier, score: m.Score})
		}
		c := &p.all[place]
		c.tier, c.full = min(c.tier, tier), c.full || full
	}
}

// gather returns a reading's full and near matches, and the terms of which each near one has at least one.
func (l lookup) gather(ctx context.Context, r *reading, text string) ([]candidate, []string, error) {
	p := pool{places: map[id.ID]int{}}
	near, chosen, err := l.near(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	p.add(near, otherTier, false)
	full := r.full
	p.add(full, otherTier, true)
	if len(full) == 0 {
		return p.all, chosen, nil
	}

	// BM25 makes little of a title above a long text, so titles are asked for apart.
	var inTitles [][]string
	for _, group := range r.groups {
		inTitles = append(inTitles, titleTerms(group))
	}
	titled, err := l.search(ctx, index.Query{Terms: inTitles, Limit: maxTitled})
	if err != nil {
		return nil, nil, err
	}
	p.add(titled, titledTier, true)
	if len(full) == MaxResults || full[0].Score == 0 {
		err = l.addUnscored(ctx, &p, text, full[0].Score)
	}
	return p.all, chosen, err
}

// near takes its candidates from the rarest terms. Taking the newest matches of
// all terms instead would fill the list with posts that share a "the".
func (l lookup) near(ctx context.Context, r *reading) (matches []index.Match, chosen []string, err error) {
	if len(r.counted) == 0 || len(r.full) >= plenty || len(r.full) > 0 && r.counted[0].Docs >= common {
		return nil, nil, nil
	}
	limit := maxNear
	if len(r.full) > 0 {
		limit = maxNearBeside
	}
	chosen = index.Texts(within(r.counted, limit, 1))
	matches, err = l.search(ctx, index.Query{Terms: [][]string{chosen}, Rank: r.rankBy(chosen), Limit: limit})
	if err != nil || len(matches)+len(r.full) > 0 || len(chosen) == len(r.counted) {
		return matches, chosen, err
	}
	// Terms are counted over the whole site, so a filter may let through none of the rarest.
	next := r.counted[len(chosen):min(len(r.counted), len(chosen)+fewTerms)]
	chosen = index.Texts(next)
	matches, err = l.search(ctx, index.Query{Terms: [][]string{chosen}, Rank: r.rankBy(chosen), Limit: plenty})
	return matches, chosen, err
}

// addUnscored makes up for not scoring every match, which would lose a post
// about just this: one with the query as its title or as a tag.
func (l lookup) addUnscored(ctx context.Context, p *pool, text string, best float64) error {
	called, err := l.labelled(ctx, titleLabel(text), maxTitled)
	if err != nil {
		return err
	}
	p.add(called, titledTier, true)
	for _, m := range called {
		p.all[p.places[m.ID]].score = math.Nextafter(cmp.Or(best, 1), math.Inf(1)) // so that it is among those rescored
	}
	tagged, err := l.labelled(ctx, tagLabel(text), maxTitled)
	p.add(tagged, taggedTier, true)
	return err
}

// titleTerms returns terms as they are indexed for a title.
func titleTerms(plain []string) []string {
	out := slices.Clone(plain)
	for i, term := range plain {
		if !terms.IsSound(term) { // which no body has anyway
			out[i] = inTitle + term
		}
	}
	return out
}
