// Package about is the pages whose text an admin writes: About, Rules and the site's own.
package about

import (
	"plaza/internal/feature/sitepage"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Pages *sitepage.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /about", server.Anyone, func(r *ui.Request) error { return r.Render(aboutPage(r.View())) })
	router.Handle("GET /rules", server.Anyone, func(r *ui.Request) error { return r.Render(rulesPage(r.View())) })
	router.Handle("GET /pages/{slug}", server.Anyone, func(r *ui.Request) error {
		p, err := a.Pages.Find(r.Ctx, r.Viewer, r.PathValue("slug"))
		if err != nil {
			return err
		}
		return r.Render(ownPage(r.View(), p))
	})
}
