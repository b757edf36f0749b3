// Package browse is the lists of posts: the home page, sections, tags, a member's library, and Explore.
package browse

import (
	"embed"

	"github.com/a-h/templ"

	"plaza/internal/feature/feed"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

//go:embed *.css
var files embed.FS

type Area struct {
	Feeds     *feed.Service
	Posts     *post.Service
	Reactions *reaction.Service
}

func (a Area) Mount(router *ui.Router) {
	router.AddFiles("browse", files)
	router.Handle("GET /latest", server.Anyone, a.latest)
	router.Handle("GET /sections/{slug}", server.Anyone, a.section)
	router.Handle("GET /tags/{name...}", server.Anyone, a.tag)
	router.Handle("GET /following", server.Members, func(r *ui.Request) error {
		return showPosts(r, followingPage)(a.Feeds.Following(r.Ctx, r.Viewer, r.Paging()))
	})
	router.Handle("GET /me/bookmarks", server.Members, func(r *ui.Request) error {
		return showPosts(r, bookmarksPage)(a.Reactions.Mine(r.Ctx, r.Viewer, reaction.Bookmark, r.Paging()))
	})
	router.Handle("GET /me/likes", server.Members, func(r *ui.Request) error {
		return showPosts(r, likesPage)(a.Reactions.Mine(r.Ctx, r.Viewer, reaction.Like, r.Paging()))
	})
	router.Handle("GET /me/drafts", server.Members, func(r *ui.Request) error {
		return showPosts(r, draftsPage)(a.Posts.Drafts(r.Ctx, r.Viewer, r.Paging()))
	})

	router.Handle("GET /{$}", server.Anyone, a.home)
	router.Handle("GET /hot", server.Anyone, func(r *ui.Request) error {
		return showPosts(r, hotPage)(a.Feeds.Hot(r.Ctx, r.Viewer, post.Filter{}, r.Paging()))
	})
	router.Handle("GET /explore", server.Anyone, a.explore)
	router.AddPanel("discover", func(r *ui.Request) (templ.Component, error) { return a.discover(r, discoverPanel) })
}
