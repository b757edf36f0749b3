// Package browse is the lists of posts: the home page, a publication's front page, tags, a member's library
// and Explore.
package browse

import (
	"github.com/a-h/templ"

	"plaza/internal/feature/feed"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	forumpages "plaza/internal/server/web/forum"
	newsletterpages "plaza/internal/server/web/newsletter"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Feeds       *feed.Service
	Newsletters newsletterpages.Area
	Posts       *post.Service
	Reactions   *reaction.Service
	Social      *social.Service
	Tiers       *tier.Service
	Topics      forumpages.Area
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /latest", server.Anyone, ui.ListPage(a.latest, latestPage))
	router.Handle("GET /tags/{name...}", server.Anyone, a.tag)
	router.Handle("GET /following", server.Members, ui.ListPage(a.Feeds.Following, followingPage))
	router.Handle("GET /me/bookmarks", server.Members, ui.ListPage(a.reactedTo(reaction.Bookmark), bookmarksPage))
	router.Handle("GET /me/likes", server.Members, ui.ListPage(a.reactedTo(reaction.Like), likesPage))
	router.Handle("GET /me/drafts", server.Members, ui.ListPage(a.Posts.Drafts, draftsPage))

	router.Handle("GET /{$}", server.Anyone, a.home)
	router.Handle("GET /front", server.Anyone, onPublication(a.frontPage))
	router.Handle("GET /community", server.Anyone, onPublication(a.communityTab))
	router.Handle("GET /hot", server.Anyone, ui.ListPage(a.hot, hotPage))
	router.Handle("GET /explore", server.Anyone, a.explore)
	router.AddPanel("discover", func(r *ui.Request) (templ.Component, error) { return a.discover(r, discoverPanel) })
}
