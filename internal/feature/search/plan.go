package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/infra/index"
)

// These bound the work of a query whatever the size of the site. They count documents.
const (
	// common is how many hold a term that says too little to rank by.
	common = 4000
	// maxCandidates are ranked for a query that no post matches in full.
	maxCandidates = 1500
	// maxPostings is the sum over the terms that a ranking goes by.
	maxPostings = 10_000
	// maxTitled are put first when too many posts match to rank them all.
	maxTitled = 200
	// few results are worth a second, looser search.
	few = 20
	// maxPrefixed are looked at for a prefix.
	maxPrefixed = 500
)

// fewTerms are all ranked by, however common.
const fewTerms = 2

func (s *Service) withAllTerms(ctx context.Context, q rankingKey) ([]id.ID, error) {
	query := index.Query{Labels: strings.Fields(q.tag), All: strings.Fields(q.terms), Limit: MaxResults}
	ids, err := s.searchAll(ctx, index.Posts, q.edition, query)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == MaxResults:
		return s.withOlderOnes(ctx, q, query, ids)
	case len(ids) > 0 && len(ids) < few:
		return s.withoutSeams(ctx, q, query, ids)
	}
	return ids, nil
}

// withOlderOnes makes up for ranking only the newest matches, which would lose
// an older post about just this: one with the query as its title or as a tag.
func (s *Service) withOlderOnes(ctx context.Context, q rankingKey, query index.Query, newest []id.ID) ([]id.ID, error) {
	labelled := func(label string) ([]id.ID, error) {
		return s.reader(q.edition).Search(ctx, index.Posts, index.Query{
			Labels: append(strings.Fields(q.tag), label), Limit: maxTitled,
		})
	}
	called, err := labelled(titleLabel(q.normalized))
	if err != nil {
		return nil, err
	}
	tagged, err := labelled(tagLabel(q.normalized))
	if err != nil {
		return nil, err
	}
	query.All, query.Limit = signed(inTitle, query.All), maxTitled
	titled, err := s.searchAll(ctx, index.Posts, q.edition, query)
	return merge(called, titled, tagged, newest), err
}

// withoutSeams adds the posts that have the query's words apart. In 露营清单 the
// pair 营清 only joins two words, and a post that has it by chance must not hide
// those that do not. A seam is rarer than the pairs on either side of it.
func (s *Service) withoutSeams(ctx context.Context, q rankingKey, query index.Query, whole []id.ID) ([]id.ID, error) {
	counted, err := s.rarestFirst(ctx, index.Posts, q.edition, query.All)
	if err != nil {
		return nil, err
	}
	all, dropped := query.All, map[int]bool{}
	for _, term := range counted {
		if i := slices.Index(all, term.Text); isSeam(all, i) && !dropped[i-1] && !dropped[i+1] {
			dropped[i] = true
		}
	}
	if len(dropped) == 0 {
		return whole, nil
	}
	query.All = slices.DeleteFunc(slices.Clone(all), func(term string) bool { return dropped[slices.Index(all, term)] })
	apart, err := s.searchAll(ctx, index.Posts, q.edition, query)
	return merge(whole, apart), err
}

// isSeam reports whether a query's term is a pair of characters that the terms
// before and after it have between them.
func isSeam(query []string, i int) bool {
	pair := []rune(query[i])
	return i > 0 && i < len(query)-1 && len(pair) == 2 && text.IsCJK(pair[0]) &&
		strings.HasSuffix(query[i-1], string(pair[0])) && strings.HasPrefix(query[i+1], string(pair[1]))
}

// searchAll ranks the documents that have all of a query's terms.
func (s *Service) searchAll(ctx context.Context, kind index.Kind, in edition, query index.Query) ([]id.ID, error) {
	if len(query.All) == 1 {
		query.Rank = []index.Term{{Text: query.All[0]}} // its rarity cannot change the order
		return s.reader(in).Search(ctx, kind, query)
	}
	terms, err := s.rarestFirst(ctx, kind, in, query.All)
	if len(terms) < len(query.All) || err != nil {
		return nil, err
	}
	query.All = index.Texts(terms)
	if len(terms) > 2*fewTerms {
		// A question seldom matches in full, and its rarest terms show that soonest.
		probe := index.Query{All: query.All[:2*fewTerms], Limit: 1}
		if ids, err := s.reader(in).Search(ctx, kind, probe); len(ids) == 0 || err != nil {
			return nil, err
		}
	}
	query.Rank = within(terms, maxPostings, fewTerms)
	return s.reader(in).Search(ctx, kind, query)
}

// withAnyTerm takes its candidates from the rarest terms. Taking the newest
// matches of all terms instead would fill the list with posts that share a "the".
func (s *Service) withAnyTerm(ctx context.Context, q rankingKey) (ids []id.ID, chosen []string, err error) {
	terms, err := s.rarestFirst(ctx, index.Posts, q.edition, strings.Fields(q.terms))
	if len(terms) == 0 || err != nil {
		return nil, nil, err
	}
	chosen = index.Texts(within(terms, maxCandidates, 1))
	ids, err = s.reader(q.edition).Search(ctx, index.Posts, index.Query{
		Labels: strings.Fields(q.tag), Any: chosen, Rank: within(terms, maxPostings, len(chosen)), Limit: maxCandidates,
	})
	// Terms are counted over the whole site, so a tag may have none of the rarest.
	for extra := 0; extra < 2*fewTerms && err == nil && len(ids) == 0 && len(chosen) < len(terms); extra++ {
		next := terms[len(chosen)]
		ids, err = s.reader(q.edition).Search(ctx, index.Posts, index.Query{
			Labels: strings.Fields(q.tag), All: []string{next.Text}, Rank: []index.Term{next}, Limit: maxTitled,
		})
		chosen = append(chosen, next.Text)
	}
	return ids, chosen, err
}

// withName puts whole names first, then those that start so, then the rest.
func (s *Service) withName(ctx context.Context, q rankingKey) ([]id.ID, error) {
	var tiers [][]id.ID
	for _, label := range []string{named + q.normalized, prefixLabel(q.normalized)} {
		ids, err := s.reader(q.edition).Search(ctx, index.People, index.Query{
			Labels: []string{label}, Limit: maxPrefixed,
		})
		if err != nil {
			return nil, err
		}
		tiers = append(tiers, ids)
	}
	rest, err := s.searchAll(ctx, index.People, q.edition, index.Query{All: strings.Fields(q.terms), Limit: MaxResults})
	return merge(append(tiers, rest)...), err
}

func (s *Service) withTitle(ctx context.Context, q rankingKey) ([]id.ID, error) {
	return s.reader(q.edition).Search(ctx, index.Posts, index.Query{
		Labels: []string{prefixLabel(q.normalized)}, Limit: maxPrefixed,
	})
}

// termKey is a term of one kind of document, in one edition of the index.
type termKey struct {
	kind    index.Kind
	edition edition
	text    string
}

// rarestFirst counts terms, and leaves out those that nothing has.
func (s *Service) rarestFirst(ctx context.Context, kind index.Kind, in edition, texts []string) ([]index.Term, error) {
	keys := make([]termKey, len(texts))
	for i, text := range texts {
		keys[i] = termKey{kind, in, text}
	}
	terms, err := s.counts.GetMany(ctx, keys)
	if err != nil {
		return nil, err
	}
	terms = slices.DeleteFunc(terms, func(t index.Term) bool { return t.Docs == 0 })
	slices.SortStableFunc(terms, func(a, b index.Term) int { return cmp.Compare(a.Docs, b.Docs) })
	return terms, nil
}

// loadCounts serves one kind and edition, as every call of rarestFirst has.
func (s *Service) loadCounts(ctx context.Context, keys []termKey) (map[termKey]index.Term, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.text
	}
	terms, err := s.reader(keys[0].edition).Count(ctx, keys[0].kind, texts, common)
	if err != nil {
		return nil, fmt.Errorf("count the documents of terms: %w", err)
	}
	counts := make(map[termKey]index.Term, len(terms))
	for i, term := range terms {
		counts[keys[i]] = term
	}
	return counts, nil
}

// within returns as many uncommon terms as the budget has documents for, or
// atLeast terms if that is more.
func within(terms []index.Term, budget, atLeast int) []index.Term {
	for i, term := range terms {
		budget -= term.Docs
		if i >= atLeast && (budget < 0 || term.Docs >= common) {
			return terms[:i]
		}
	}
	return terms
}

// merge joins lists, keeping the first place of each id.
func merge(lists ...[]id.ID) []id.ID {
	seen := map[id.ID]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(each id.ID) bool {
		repeated := seen[each]
		seen[each] = true
		return repeated
	})
}
