package web

import (
	"net/http"

	"plaza/internal/server"
)

func (w *web) takeoutRoute() {
	w.server.Handle(server.Route{Pattern: "GET /me/export.zip", Who: server.Members, Stream: true}, w.surface, func(rw http.ResponseWriter, r *http.Request) {
		zip, err := w.Takeout.Export(r.Context(), server.Viewer(r.Context()))
		if err != nil {
			w.surface.Fail(rw, r, err)
			return
		}
		server.SendDownload(rw, r, "plaza-export.zip", zip)
	})
}
