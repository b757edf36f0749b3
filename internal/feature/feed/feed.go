// Package feed owns the lists that are put together for a reader: the posts of
// the people they follow, their "for you" page, and what is hot.
package feed

import (
	"context"
	"fmt"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/timeline"
)

// Tuning decides when posts are pushed to timelines, and when they are read from SQL. No result depends on it.
type Tuning struct {
	timeline.Limits

	// Fame is the number of followers above which a member's acts are pulled.
	Fame int64
}

// DefaultTuning keeps some 3,000 active readers' timelines in about 50 MB.
func DefaultTuning() Tuning {
	return Tuning{Limits: timeline.Limits{Length: 200, Capacity: 2_000_000, Idle: 5 * 24 * time.Hour}, Fame: 1000}
}

// Service is the feed feature.
type Service struct {
	db       *db.DB
	limits   *limit.Limiter
	cursors  *page.Codec
	accounts *account.Service
	social   *social.Service
	posts    *post.Service

	pullThreshold int64
	timelines     timeline.Store
	// copying is locked from reading SQL until the timelines have what was read.
	// Rebuilds share it and pushes take turns, so an older state never lands on
	// top of a newer one. Between nodes, a push looks at SQL again afterwards.
	copying sync.RWMutex

	reading    historyBuffer
	readers    cache.Cache[id.ID, *reader]
	snapshot   cache.Cache[struct{}, *snapshot]
	welcomed   cache.Cache[id.ID, bool]
	firstPages *cache.Derived[firstPageKey, page.List[Item]]
	hotTags    cache.Cache[struct{}, []rankedTag]

	historyErasers []func(context.Context, id.ID) error
}

// New returns the service.
func New(
	d feature.Deps, accounts *account.Service, people *social.Service, posts *post.Service, timelines timeline.Store,
	pullThreshold int64,
) *Service {
	s := &Service{
		db: d.DB, limits: d.Limits, cursors: d.Cursors, accounts: accounts, social: people, posts: posts,
		pullThreshold: pullThreshold, timelines: timelines,
	}
	s.readers = cache.New(d.Caches, cache.Spec[id.ID, *reader]{Name: "readers", Capacity: 20_000, Load: s.loadReaders})
	s.snapshot = cache.New(d.Caches, cache.Spec[struct{}, *snapshot]{
		Name: "hot-posts", Capacity: 10, Load: cache.Each(s.loadSnapshot),
	})
	s.hotTags = cache.New(d.Caches, cache.Spec[struct{}, []rankedTag]{
		Name: "hot-tags", Capacity: 10, Load: cache.Each(s.loadHotTags),
	})
	s.welcomed = cache.New(d.Caches, cache.Spec[id.ID, bool]{
		Name: "welcomed", Capacity: 2000, Load: cache.Each(s.loadWelcomed),
	})
	s.firstPages = cache.NewDerived[firstPageKey](d.Caches, "for-you", firstPagesBytes, weighPage, d.DB.Now)
	s.subscribeWelcomes(d.Outbox)
	s.subscribeTimelines(d.Outbox)
	s.subscribeRanking(d.Outbox)

	d.Takeout.Register(s.export, "readers")
	d.Takeout.Omit("they are computed from posts", "hot_posts", "hot_history")
	d.Takeout.Omit("it follows from what others did", "welcomed_members")
	d.Erasure.Register("feed.erase", s.eraseMember, "readers", "welcomed_members")
	// These hold only ids, and follow the posts.
	d.Erasure.Retained("hot_posts", "author_id", "TRUE")
	d.Erasure.Retained("hot_history", "author_id", "TRUE")
	return s
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	s.reading.discard(member)
	if err := store.New(tx).EraseWelcome(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's welcome: %w", err)
	}
	return 0, store.New(tx).EraseReader(ctx, member)
}

// WipeTimelines drops every timeline, which changes no result.
func (s *Service) WipeTimelines() { s.timelines.Wipe() }

// each maps a batch of events to one of their fields.
func each[E, F any](events []E, field func(E) F) []F {
	fields := make([]F, len(events))
	for i, e := range events {
		fields[i] = field(e)
	}
	return fields
}
