// Package upload is the uploads of the pages' scripts, which have a cookie where the API wants a token.
package upload

import (
	"plaza/internal/feature/media"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Media *media.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("POST /uploads", server.Members, a.beginUpload)
	router.Handle("POST /uploads/{id}/complete", server.Members, func(r *ui.Request) error {
		return sendMedia(r, a.Media.Stage)
	})
	router.Handle("GET /uploads/{id}", server.Members, func(r *ui.Request) error { return sendMedia(r, a.Media.Get) })
	router.Handle("POST /uploads/{id}/cancel", server.Members, a.cancelUpload)
}
