package comment

import (
	"context"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/comment/internal/store"
)

// Order is how one level of comments is sorted.
type Order string

// The orders. The zero value is Oldest.
const (
	Oldest    Order = "old"
	Newest    Order = "new"
	MostLiked Order = "top" // and the oldest first among equals
)

// Thread names one level of a post's comments and its order.
type Thread struct {
	Post   id.ID
	Parent id.ID // 0 for the top level
	Order  Order
	// Since, unless 0, names the comments of all levels that follow one, in the order of their writing.
	Since id.ID
}

// source returns a thread's list, without its loader.
func (t Thread) source(ctx context.Context, q *store.Queries) page.Source[Comment] {
	src := page.Source[Comment]{Scope: "comments " + t.Post.String() + " " + t.Parent.String()}
	level := func(after page.Key, n int) store.OldestParams {
		return store.OldestParams{PostID: t.Post, ParentID: t.Parent, ID: after.ID, N: int64(n)}
	}
	switch {
	case t.Since != 0:
		src.Scope, src.Start = src.Scope+" since", page.Key{ID: t.Since}
		src.Keys = func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.Since(ctx, store.SinceParams{PostID: t.Post, ID: after.ID, N: int64(n)}))
		}
	case t.Order == Newest:
		src.Scope, src.Start = src.Scope+" newest", page.Top
		src.Keys = func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.Newest(ctx, store.NewestParams(level(after, n))))
		}
	case t.Order == MostLiked:
		src.Scope, src.Start = src.Scope+" top", page.Top
		src.Keys = func(after page.Key, n int) ([]page.Key, error) {
			return mostLiked(ctx, q, after.Rank, level(after, n))
		}
	default:
		src.Keys = func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.Oldest(ctx, level(after, n)))
		}
	}
	return src
}

// mostLiked reads the liked comments and then the others, so that only the liked ones need an index.
func mostLiked(ctx context.Context, q *store.Queries, likes int64, p store.OldestParams) (keys []page.Key, err error) {
	if likes > 0 {
		keys, err = page.Keys(q.MostLiked(ctx, store.MostLikedParams{
			PostID: p.PostID, ParentID: p.ParentID, Likes: likes, ID: p.ID, N: p.N,
		}))
		if err != nil || int64(len(keys)) == p.N {
			return keys, err
		}
		p.ID, p.N = 0, p.N-int64(len(keys))
	}
	rest, err := page.Keys(q.Unliked(ctx, store.UnlikedParams(p)))
	return append(keys, rest...), err
}
