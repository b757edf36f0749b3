// Package post is a post's page, and what can be done with the post there.
package post

import (
	"plaza/internal/feature/feed"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/search"
	"plaza/internal/server"
	commentpages "plaza/internal/server/web/comment"
	newsletterpages "plaza/internal/server/web/newsletter"
	tierpages "plaza/internal/server/web/tier"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Comments    commentpages.Area
	Feeds       *feed.Service
	Newsletters newsletterpages.Area
	Posts       *post.Service
	Reactions   *reaction.Service
	Readership  *readership.Service
	Search      *search.Service
	Tiers       tierpages.Area
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /p/{id}", server.Anyone, a.showPost)
	router.Handle("GET /p/{id}/{slug}", server.Anyone, a.showPost)
	router.Handle("GET /p/{id}/stats", server.Members, a.showStats)
	router.Handle("POST /p/{id}/like", server.Members, a.react(reaction.Like))
	router.Handle("POST /p/{id}/bookmark", server.Members, a.react(reaction.Bookmark))
	router.Handle("POST /p/{id}/pin", server.Members, a.pin)
	router.Handle("POST /p/{id}/close-comments", server.Members, a.closeComments)
	router.Handle("POST /p/{id}/reset-key", server.Members, a.resetKey)
	router.Handle("GET /p/{id}/delete", server.Members, a.confirmDelete)
	router.Handle("POST /p/{id}/delete", server.Members, a.deletePost)
}
