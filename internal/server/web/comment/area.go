// Package comment is comments: the discussion under a post, and the page of one thread.
package comment

import (
	"plaza/internal/feature/comment"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Comments *comment.Service
	Posts    *post.Service
}

func (a Area) Mount(router *ui.Router) {
	router.HandleText(server.MaxBody, "POST /p/{id}/comments", a.writeComment, refuseComment)
	router.Handle("GET /c/{id}", server.Anyone, a.thread)
	router.Handle("POST /c/{id}/like", server.Members, a.likeComment)
	router.Handle("POST /c/{id}/delete", server.Members, a.deleteComment)
}
