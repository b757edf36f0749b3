// Package importing is the admins' pages for moving a blog in: uploading its export, and its redirects.
package importing

import (
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/job"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const (
	importsPath   = "/admin/imports"
	redirectsPath = "/admin/redirects"
	// formBytes is the room for what the form sends besides its file.
	formBytes = 16 << 10
)

type Area struct {
	Jobs      *job.Service
	Redirects *redirect.Service
}

func (a Area) Mount(router *ui.Router) {
	const one = importsPath + "/{id}"
	router.Handle("GET "+importsPath, server.Admins, func(r *ui.Request) error { return a.list(r, nil) })
	router.HandleStreamFor(server.Admins, job.MaxBytes+formBytes, "POST "+importsPath, a.upload)
	router.Handle("GET "+one, server.Admins, func(r *ui.Request) error { return a.show(r, nil) })
	router.HandleStreamFor(server.Admins, server.MaxBody, "GET "+one+"/report.csv", a.download)
	router.Handle("POST "+one+"/preview", server.Admins, a.onJob(a.preview))
	router.Handle("POST "+one+"/start", server.Admins, a.onJob(func(r *ui.Request) error {
		return a.Jobs.Start(r.Ctx, r.Viewer, r.ID(), r.Int("run"), r.Form.Has("fetch_images"))
	}))
	router.Handle("POST "+one+"/stop", server.Admins, a.onJob(func(r *ui.Request) error {
		return a.Jobs.Stop(r.Ctx, r.Viewer, r.ID())
	}))
	router.Handle("POST "+one+"/delete", server.Admins, func(r *ui.Request) error {
		if err := a.Jobs.Delete(r.Ctx, r.Viewer, r.ID()); err != nil {
			return err
		}
		return r.Redirect(importsPath, "deleted")
	})

	router.Handle("GET "+redirectsPath, server.Admins, func(r *ui.Request) error { return a.redirects(r, nil) })
	router.Handle("POST "+redirectsPath, server.Admins, a.saveRedirect)
	router.Handle("POST "+redirectsPath+"/delete", server.Admins, func(r *ui.Request) error {
		if err := a.Redirects.Delete(r.Ctx, r.Viewer, r.Form.Get("path")); err != nil {
			return err
		}
		return r.Redirect(r.Referer(redirectsPath), "deleted")
	})
}
