// Package forum is the sections as lists of topics, what a member follows, and what staff do to a topic.
package forum

import (
	"plaza/internal/feature/forum"
	"plaza/internal/feature/post"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Forum *forum.Service
	Posts *post.Service
	Tiers *tier.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /sections", server.Anyone, a.topics)
	router.Handle("GET /sections/{slug}", server.Anyone, a.topics)

	router.Handle("GET /me/followed", server.Members, ui.ListPage(a.Forum.Followed, followedPage))
	router.Handle("POST /topics/{id}/follow", server.Members, a.follow(forum.Discussion, "id"))
	router.Handle("POST /sections/{slug}/follow", server.Members, a.follow(forum.Section, "slug"))
	router.Handle("POST /tags/{name}/follow", server.Members, a.follow(forum.Tag, "name"))

	router.Handle("GET /topics/{id}/move", server.Staff, func(r *ui.Request) error { return a.showMove(r, nil) })
	router.Handle("POST /topics/{id}/move", server.Staff, a.move)
	router.Handle("POST /topics/{id}/lock", server.Staff, setTopic(a.Forum.SetLocked))
	router.Handle("POST /topics/{id}/pin", server.Staff, setTopic(a.Forum.SetPinned))
}
