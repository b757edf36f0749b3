// Package about is the pages About and Rules, whose text an admin writes.
package about

import (
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct{}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /about", server.Anyone, func(r *ui.Request) error { return r.Render(aboutPage(r.View())) })
	router.Handle("GET /rules", server.Anyone, func(r *ui.Request) error { return r.Render(rulesPage(r.View())) })
}
