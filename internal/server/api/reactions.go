package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/server"
)

// Reaction is a post's state after a like or a bookmark.
type Reaction struct {
	Counts PostCounts `json:"counts"`
	Viewer PostViewer `json:"viewer"`
}

func (a *API) reactionRoutes() {
	one := oneOf(func(r post.Reaction) Reaction { return Reaction{PostCounts(r.Counts), PostViewer(r.Marks)} })
	for _, kind := range []reaction.Kind{reaction.Like, reaction.Bookmark} {
		name := string(kind)
		toggle(a, name, "/posts/{id}/"+name, "a post",
			func(ctx context.Context, v access.Viewer, in *ByID, on bool) (*reply[Reaction], error) {
				return one(a.Reactions.Set(ctx, v, in.id(), kind, on))
			})
		handle(a, operation{
			id: "list-" + name + "s", route: "GET /me/" + name + "s", who: server.Members,
			summary: "List my " + name + "s",
		}, func(ctx context.Context, v access.Viewer, in *Paging) (*reply[List[Post]], error) {
			return listOf(a.post)(a.Reactions.Mine(ctx, v, kind, in.request()))
		})
	}
}
