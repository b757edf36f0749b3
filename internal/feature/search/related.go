package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/terms"
	"plaza/internal/feature/post"
	"plaza/internal/infra/index"
)

const (
	// MaxRelated is how many related posts can be asked for.
	MaxRelated = 6
	// keptSimilar leaves some to spare for what a viewer may not see.
	keptSimilar = 2 * MaxRelated
	// similarTerms of a post are counted, and the posts with the rarest are ranked, up to similarCandidates.
	similarTerms, similarCandidates = 24, 300
	// similarTimeout is how long a page waits for the index.
	similarTimeout = 500 * time.Millisecond
	// relatedTags of a post are tried when too few posts are similar.
	relatedTags = 3
)

// similarKey holds all of a post that its similar ones are found by. For a paid
// post the excerpt comes from the teaser alone.
type similarKey struct {
	post                 id.ID
	title, tags, excerpt string
	edition              int64 // 0 where any will do
}

// similar are posts, the most alike first, as of an edition of the index.
type similar struct {
	ids     []id.ID
	edition int64
}

// Related returns up to n public posts to read after p, other than those to skip. Posts that share
// its rare words come first, and then the newest with its tags and by its author.
func (s *Service) Related(
	ctx context.Context, v access.Viewer, p *post.Post, n int, skip ...id.ID,
) (related []*post.Post, err error) {
	seen := append([]id.ID{p.ID}, skip...)
	add := func(ids []id.ID) error {
		ids = slices.DeleteFunc(slices.Clone(ids), func(each id.ID) bool { return slices.Contains(seen, each) })
		for len(ids) > 0 && len(related) < n {
			some := ids[:min(len(ids), n-len(related))]
			posts, err := s.posts.LoadMatching(ctx, v, some, post.Filter{})
			if err != nil {
				return err
			}
			related = append(related, slices.DeleteFunc(posts, func(p *post.Post) bool { return p == nil })...)
			seen, ids = append(seen, some...), ids[len(some):]
		}
		return nil
	}
	err = add(s.similarTo(ctx, p.Card))
	if err != nil {
		return nil, err
	}
	tags := p.Tags[:min(len(p.Tags), relatedTags)]
	for i := 0; i <= len(tags) && len(related) < n; i++ {
		var newest []page.Key
		if i < len(tags) {
			newest, err = s.posts.NewestTagged(ctx, post.TagKey(tags[i]), keptSimilar)
		} else {
			newest, err = s.posts.NewestBy(ctx, p.Author, keptSimilar)
		}
		if err != nil {
			return nil, err
		}
		err = add(page.IDs(newest))
		if err != nil {
			return nil, err
		}
	}
	return related, nil
}

// similarTo returns nothing if the index fails. A list is kept for ten minutes,
// but a short one is made again once the index has changed.
func (s *Service) similarTo(ctx context.Context, c *post.Card) []id.ID {
	key := similarKey{post: c.ID, title: c.Title, tags: strings.Join(c.Tags, ","), excerpt: c.Excerpt}
	found, err := s.similar.Get(ctx, key)
	if found == nil || err != nil {
		return nil
	}
	if len(found.ids) >= MaxRelated {
		return found.ids
	}
	ctx, cancel := context.WithTimeout(ctx, similarTimeout)
	defer cancel()
	key.edition, err = s.editions.Get(ctx, struct{}{})
	if key.edition == found.edition || err != nil {
		return found.ids
	}
	fresh, err := s.similar.Get(ctx, key)
	if fresh == nil || err != nil {
		return found.ids
	}
	return fresh.ids
}

func (s *Service) loadEdition(ctx context.Context, _ struct{}) (int64, error) {
	state, err := s.index.State(ctx)
	return state.Edition, err
}

// loadSimilar answers a failure with absence, which the cache remembers for a few seconds. A lookup costs as much as
// twenty pages, so it does the same when half of the cores are at it, as when a crawler opens every old post.
func (s *Service) loadSimilar(ctx context.Context, keys []similarKey) (map[similarKey]*similar, error) {
	if !s.comparing.TryAcquire(1) {
		return map[similarKey]*similar{}, nil
	}
	defer s.comparing.Release(1)
	ctx, cancel := context.WithTimeout(ctx, similarTimeout)
	defer cancel()
	all := map[similarKey]*similar{}
	for _, key := range keys {
		found, err := s.findSimilar(ctx, key)
		if err != nil {
			s.log.Warn("finding related posts failed", "post", key.post, "error", err)
			continue
		}
		all[key] = found
	}
	return all, nil
}

func (s *Service) findSimilar(ctx context.Context, key similarKey) (*similar, error) {
	number, err := s.loadEdition(ctx, struct{}{})
	if err != nil {
		return nil, fmt.Errorf("read the index's state: %w", err)
	}
	found := &similar{edition: number}
	l := lookup{Service: s, kind: index.Posts, edition: edition{original, number}}
	rare, err := l.rareTerms(ctx, key)
	if len(rare) == 0 || err != nil {
		return found, err
	}
	matches, err := l.search(ctx, index.Query{
		Terms: [][]string{index.Texts(within(rare, similarCandidates, 2))},
		Rank:  within(rare, common, 2), Limit: similarCandidates,
	})
	matches = slices.DeleteFunc(matches, func(m index.Match) bool { return m.ID == key.post })
	found.ids = index.IDs(matches[:min(len(matches), keptSimilar)])
	return found, err
}

// rareTerms returns the terms that a post shares with some others, but not with
// a fifth of the site. A site of a few posts has only to leave out what all of them have.
func (l lookup) rareTerms(ctx context.Context, key similarKey) ([]index.Term, error) {
	const handful = 8
	own := terms.Parse(key.title + "\n\n" + key.tags + "\n\n" + key.excerpt).Terms
	all, err := l.rarestFirst(ctx, []string{anyPost})
	if len(all) == 0 || err != nil {
		return nil, err
	}
	counted, err := l.rarestFirst(ctx, own[:min(len(own), similarTerms)])
	if err != nil {
		return nil, err
	}
	most := max(all[0].Docs/5, min(handful, all[0].Docs-1))
	if all[0].Docs == common {
		most = common - 1 // the site's size is not known
	}
	return slices.DeleteFunc(counted, func(t index.Term) bool { return t.Docs < 2 || t.Docs > most }), nil
}
