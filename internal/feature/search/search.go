// Package search owns finding posts and people by their words, and keeps the
// index in step with them.
//
// The index only proposes ids. Each is loaded through the visibility rule and
// checked against its current text, so a stale index can miss things but leaks
// nothing.
package search

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/mirror"
	"plaza/internal/infra/limit"
)

// Format must be raised when the tokenizer or document.go would index the same
// text differently. Every index then rebuilds itself.
const Format = 3

// MaxText is the length of a query, in characters. What follows is ignored.
const MaxText = 1000

var (
	searches    = limit.Rule{Name: "search", Count: 120, Per: time.Minute}
	suggestions = limit.Rule{Name: "suggest", Count: 600, Per: time.Minute}
)

// Service is the search feature.
type Service struct {
	db      *db.DB
	index   index.Index
	mirror  *mirror.Mirror // nil unless there is one
	limits  *limit.Limiter
	cursors *page.Codec
	social  *social.Service
	posts   *post.Service
	log     *slog.Logger

	counts   cache.Cache[termKey, index.Term]
	rankings cache.Cache[rankingKey, *ranking]
	bodies   cache.Cache[revision, *string]
	similar  cache.Cache[similarKey, *similar]
	editions cache.Cache[struct{}, int64]

	comparing *semaphore.Weighted // see loadSimilar
}

// New returns the service, which does not touch the index before it has to.
func New(
	d feature.Deps, idx index.Index, copied *mirror.Mirror, people *social.Service, posts *post.Service,
	log *slog.Logger,
) *Service {
	s := &Service{
		db: d.DB, index: idx, mirror: copied, limits: d.Limits, cursors: d.Cursors, social: people, posts: posts,
		log: log, comparing: semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2))),
	}
	s.counts = cache.New(d.Caches, cache.Spec[termKey, index.Term]{
		Name: "search-counts", Immutable: true, Capacity: 20_000, Load: s.loadCounts,
	})
	s.rankings = cache.New(d.Caches, cache.Spec[rankingKey, *ranking]{
		Name: "search-rankings", Immutable: true, Load: cache.Each(s.rank),
		Capacity: 4 << 20, Weigh: (*ranking).bytes,
	})
	s.bodies = cache.New(d.Caches, cache.Spec[revision, *string]{
		Name: "search-bodies", Immutable: true, Load: s.loadBodies,
		Capacity: 8 << 20, Weigh: func(body *string) int { return 128 + len(*body) },
	})
	s.similar = cache.New(d.Caches, cache.Spec[similarKey, *similar]{
		Name: "search-similar", Immutable: true, Capacity: 10_000, Load: s.loadSimilar,
	})
	s.editions = cache.New(d.Caches, cache.Spec[struct{}, int64]{
		Name: "search-edition", Capacity: 10, Load: cache.Each(s.loadEdition),
	})
	s.subscribe(d.Outbox)
	return s
}

// admit counts a query against the viewer's rate, and returns the part of it
// that is used.
func (s *Service) admit(ctx context.Context, rule limit.Rule, v access.Viewer, query string) (string, error) {
	if err := text.Check("q", query, len(query)); err != nil {
		return "", err
	}
	if !v.SignedIn() {
		return firstChars(query, MaxText), limit.OfferCaptcha(s.limits.Take(rule, limit.Visitor(ctx, v.Address)))
	}
	return firstChars(query, MaxText), s.limits.Take(rule, v.ID.String())
}

func firstChars(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}
