// Package editor is the editor of articles and videos, and the page of a post's revisions.
package editor

import (
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/post"
	"plaza/internal/feature/search"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Newsletters *newsletter.Service
	Posts       *post.Service
	Search      *search.Service
	Social      *social.Service
	Tiers       *tier.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /write", server.Members, a.write(post.Article))
	router.Handle("GET /write/video", server.Members, a.write(post.Video))
	router.Handle("GET /p/{id}/edit", server.Members, a.edit)
	router.HandleText(server.MaxLargeBody, "POST /write", a.submit, a.refuseEdit)

	router.HandleLarge("POST /write/preview", server.Members, a.showPreview)
	router.HandleLarge("POST /write/paste", server.Members, a.convertPaste)
	router.Handle("GET /write/mentions", server.Members, a.completeMention)
	router.Handle("GET /write/tags", server.Members, a.completeTag)

	router.Handle("GET /p/{id}/revisions", server.Members, a.revisions)
	router.Handle("POST /p/{id}/revisions", server.Members, a.restore)
	router.Handle("POST /p/{id}/revisions/delete", server.Members, a.deleteRevisions)
}
