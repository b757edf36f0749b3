// Package feed owns the lists of posts that are put together for one member.
package feed

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// Service is the feed feature.
type Service struct {
	db    *db.DB
	posts *post.Service
}

// New returns the service.
func New(database *db.DB, posts *post.Service) *Service {
	return &Service{db: database, posts: posts}
}

// Following lists the posts of the people whom the viewer follows, the newest first.
func (s *Service) Following(ctx context.Context, v access.Viewer, req page.Request) (page.List[*post.Post], error) {
	if err := v.Require(); err != nil {
		return page.List[*post.Post]{}, err
	}
	return s.posts.List(ctx, v, req, "following-feed "+v.ID.String(), access.ByList, func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).Following(ctx, store.FollowingParams{MemberID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n)}))
	})
}
