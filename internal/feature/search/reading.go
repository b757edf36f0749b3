package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"plaza/internal/core/terms"
	"plaza/internal/infra/index"
)

const (
	// common is how many documents hold a term that says too little to rank by. Counting stops there.
	common = 4000
	// maxPostings is the sum of documents over the terms that a ranking goes by.
	maxPostings = 6000
	// fewTerms are the rarest, which show soonest that nothing matches.
	fewTerms = 4
)

// lookup reads one kind of document in one edition of the index, within a filter.
type lookup struct {
	*Service

	kind    index.Kind
	edition edition
	labels  [][]string
}

func (l lookup) search(ctx context.Context, q index.Query) ([]index.Match, error) {
	q.Labels = slices.Concat(q.Labels, l.labels)
	return l.reader(l.edition).Search(ctx, l.kind, q)
}

// labelled returns the newest documents with a label.
func (l lookup) labelled(ctx context.Context, label string, limit int) ([]index.Match, error) {
	return l.search(ctx, index.Query{Labels: index.All(label), Limit: limit})
}

// termKey is a term of one kind of document, in one edition of the index.
type termKey struct {
	kind    index.Kind
	edition edition
	text    string
}

// rarestFirst counts terms over the whole site, and leaves out those that nothing has.
func (l lookup) rarestFirst(ctx context.Context, texts []string) ([]index.Term, error) {
	keys := make([]termKey, len(texts))
	for i, text := range texts {
		keys[i] = termKey{l.kind, l.edition, text}
	}
	counted, err := l.counts.GetMany(ctx, keys)
	if err != nil {
		return nil, err
	}
	counted = slices.DeleteFunc(counted, func(t index.Term) bool { return t.Docs == 0 })
	slices.SortStableFunc(counted, func(a, b index.Term) int { return cmp.Compare(a.Docs, b.Docs) })
	return counted, nil
}

// loadCounts serves one kind and edition, as every call of rarestFirst has.
func (s *Service) loadCounts(ctx context.Context, keys []termKey) (map[termKey]index.Term, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.text
	}
	counted, err := s.reader(keys[0].edition).Count(ctx, keys[0].kind, texts, common)
	if err != nil {
		return nil, fmt.Errorf("count the documents of terms: %w", err)
	}
	counts := make(map[termKey]index.Term, len(counted))
	for i, term := range counted {
		counts[keys[i]] = term
	}
	return counts, nil
}

// within returns as many uncommon terms as the budget has documents for, or
// atLeast terms if that is more.
func within(counted []index.Term, budget, atLeast int) []index.Term {
	for i, term := range counted {
		budget -= term.Docs
		if i >= atLeast && (budget < 0 || term.Docs >= common) {
			return counted[:i:i]
		}
	}
	return slices.Clip(counted)
}

// rarity is BM25's weight for a term of so many documents. Counts stop at common,
// so it takes the site to be five times that, whatever its size.
func rarity(docs int) float64 { return math.Log1p(5 * common / (float64(docs) + 0.5)) }

// reading is one way to take a query: as typed, as pinyin, or with its typos corrected.
type reading struct {
	terms.Phrase

	counted []index.Term // those that some document has, the rarest first
	// groups are what the index needs for a full match, the rarest first. They are nil if nothing can have one.
	groups [][]string
	full   []index.Match // the newest full matches, the best first
}

// read counts a phrase's terms, and looks for full matches.
func (l lookup) read(ctx context.Context, p terms.Phrase) (*reading, error) {
	counted, err := l.rarestFirst(ctx, p.Terms)
	if err != nil {
		return nil, err
	}
	r := &reading{Phrase: p, counted: counted}
	r.groups = r.needs()
	if r.groups == nil {
		return r, nil
	}
	if len(r.groups) > 3*fewTerms {
		// A question seldom matches in full, and its rarest terms show that soonest.
		some, err := l.search(ctx, index.Query{Terms: r.groups[:fewTerms], Limit: 1})
		if len(some) == 0 || err != nil {
			return r, err
		}
	}
	r.full, err = l.search(ctx, index.Query{Terms: r.groups, Rank: r.rankBy(r.groups[0]), Limit: MaxResults})
	return r, err
}

// docs sums the documents of some terms.
func (r *reading) docs(texts ...string) (n int) {
	for _, term := range r.counted {
		if slices.Contains(texts, term.Text) {
			n += term.Docs
		}
	}
	return n
}

func (r *reading) needs() (groups [][]string) {
	var all [][]string
	for _, part := range r.Parts {
		group := slices.DeleteFunc(slices.Clone(part.Any), func(term string) bool { return r.docs(term) == 0 })
		if len(group) == 0 {
			return nil
		}
		all = append(all, group)
	}
	slices.SortStableFunc(all, func(a, b []string) int { return r.docs(a...) - r.docs(b...) })
	for _, group := range all {
		implies := func(rarer []string) bool {
			return !slices.ContainsFunc(rarer, func(term string) bool { return !slices.Contains(group, term) })
		}
		if !slices.ContainsFunc(groups, implies) {
			groups = append(groups, group)
		}
	}
	return groups
}

// rankBy returns the terms by which the index scores the matches of a group. There
// are none if one of the group is common, since scoring reads all that have a term.
func (r *reading) rankBy(group []string) []index.Term {
	rank := within(r.counted, maxPostings, 0)
	for _, term := range r.counted[len(rank):] {
		if slices.Contains(group, term.Text) {
			if term.Docs >= common {
				return nil
			}
			rank = append(rank, term)
		}
	}
	return rank
}

// closeTo reports whether a text with some of the terms can stand beside full matches. A word like
// RX100 names one thing, so RX10 is no match for it, however much the two share.
func (r *reading) closeTo(has func(term string) bool) bool {
	lacksJoint := func(part terms.Part) bool { return part.Joint && !slices.ContainsFunc(part.Any, has) }
	return !slices.ContainsFunc(r.Parts, lacksJoint) && r.mostlyIn(has)
}

// mostlyIn reports whether a text with some of the terms has most of the query:
// over half of its words, or the rare ones that carry 60% of its weight.
func (r *reading) mostlyIn(has func(term string) bool) bool {
	var words, allWords, weight, allWeight float64
	for _, part := range r.Parts {
		size := 1.0
		if part.Half {
			size = 0.5
		}
		rare := size * rarity(r.docs(part.Any...))
		allWords, allWeight = allWords+size, allWeight+rare
		if slices.ContainsFunc(part.Any, has) {
			words, weight = words+size, weight+rare
		}
	}
	return words > allWords/2 || weight >= 0.6*allWeight
}
