package web

import (
	"net/http"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

const forever = "public, max-age=31536000, immutable"

func (w *web) staticRoutes() {
	w.handle("GET /assets/{version}/{name...}", server.Static, (*visit).asset)
	w.handle("GET /avatars/{file}", server.Static, picture(view.DrawAvatar))
	w.handle("GET /banners/{file}", server.Static, picture(view.DrawBanner))
	w.handle("GET /favicon.ico", server.Static, func(v *visit) error {
		return v.finish(reply{URL: (&view.Frame{Assets: v.assets, Site: v.site()}).LogoURL()})
	})
}

// asset also answers for another version's name, as a page from before an
// upgrade asks, but then must not be cached under it.
func (v *visit) asset() (err error) {
	file := v.assets.File(v.r.PathValue("name"))
	if file == nil {
		return fault.ErrNotFound
	}
	header, content := v.w.Header(), file.Content
	if server.AcceptsGzip(v.r.Header) {
		if content, err = file.Gzipped(); err != nil {
			return err
		}
		header.Set("Content-Encoding", "gzip")
		header.Set("Vary", "Accept-Encoding")
	}
	header.Set("Content-Type", file.Type)
	header.Set("Access-Control-Allow-Origin", "*") // or a module would not run from a CDN
	header.Set("Cache-Control", "no-cache")
	if v.r.PathValue("version") == v.assets.Version {
		header.Set("Cache-Control", forever)
	}
	server.Send(v.w, http.StatusOK, content)
	return nil
}

// picture serves what is drawn from a member's id alone.
func picture(draw func(member id.ID) []byte) func(*visit) error {
	return func(v *visit) error {
		name, isSVG := strings.CutSuffix(v.r.PathValue("file"), ".svg")
		member := id.OrNone(name)
		if !isSVG || member == 0 {
			return fault.ErrNotFound
		}
		v.w.Header().Set("Content-Type", "image/svg+xml")
		v.w.Header().Set("Cache-Control", forever)
		server.Send(v.w, http.StatusOK, draw(member))
		return nil
	}
}
