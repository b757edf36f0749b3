// Package comment is comments: the discussion under a post, and the page of one thread.
package comment

import (
	"plaza/internal/feature/comment"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	forumpages "plaza/internal/server/web/forum"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Comments      *comment.Service
	Notifications *notify.Service
	Posts         *post.Service
	Topics        forumpages.Area
}

func (a Area) Mount(router *ui.Router) {
	router.HandleText(server.MaxBody, "POST /p/{id}/comments", a.writeComment, refuseComment)
	router.Handle("GET /c/{id}", server.Anyone, a.thread)
	router.Handle("GET /c/{id}/edit", server.Members, a.showEdit)
	router.HandleText(server.MaxBody, "POST /c/{id}/edit", a.edit, refuseLongEdit)
	router.Handle("POST /c/{id}/pin", server.Members, a.pin)
	router.Handle("POST /c/{id}/accept", server.Members, a.accept)
	router.Handle("POST /c/{id}/like", server.Members, a.likeComment)
	router.Handle("POST /c/{id}/delete", server.Members, a.deleteComment)
}
