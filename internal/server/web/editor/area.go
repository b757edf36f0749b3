// Package editor is the editor of articles and videos.
package editor

import (
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Posts *post.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /write", server.Members, write(post.Article))
	router.Handle("GET /write/video", server.Members, write(post.Video))
	router.Handle("GET /p/{id}/edit", server.Members, a.edit)
	router.HandleText(server.MaxLargeBody, "POST /write", a.submit, a.refuseEdit)
}
