package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	qr "github.com/piglig/go-qr"

	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// A scanner needs the quiet modules around a QR code to find it on a dark page.
const pixelsPerModule, quietModules = 16, 4

// redirectRoutes are Static, since the link service has limits of its own and a
// redirect must not wait for a login to be looked up.
func (w *web) redirectRoutes() {
	roots := []string{"/s/"}
	if host := w.Links.ShortHost(); host != "" {
		roots = append(roots, host+"/")
		w.handle("GET "+host+"/{$}", server.Static, func(v *visit) error { return v.finish(reply{URL: v.BaseURL}) })
	}
	for _, root := range roots {
		w.handle("GET "+root+"{code}", server.Static, (*visit).openLink)
		w.handle("POST "+root+"{code}", server.Anonymous, (*visit).openLink)
	}
	w.handle("GET /s/{code}/qr.png", server.Anonymous, qrCode("image/png", quietModules, (*qr.QrCode).ToPNGBytes))
	w.handle("GET /s/{code}/qr.svg", server.Anonymous, qrCode("image/svg+xml", quietModules*pixelsPerModule, (*qr.QrCode).ToSVGBytes))
}

func (v *visit) openLink() error {
	asked := v.r.Header
	by := link.Visit{
		Address: v.viewer.Address, UserAgent: asked.Get("User-Agent"), Referrer: asked.Get("Referer"), Country: v.server.FromProxy(v.r, v.CountryHeader),
		Query: v.r.URL.RawQuery, Peek: v.r.Method == http.MethodHead, Prefetch: strings.HasPrefix(asked.Get("Sec-Purpose"), "prefetch"),
	}
	status := http.StatusFound
	if v.r.Method == http.MethodPost {
		by.Confirmed, by.Password, by.Referrer, status = true, v.form.Get("password"), v.form.Get("from"), http.StatusSeeOther
	}
	target, err := v.Links.Follow(v.ctx, v.r.PathValue("code"), &by)
	if err != nil {
		return v.stop(err, by)
	}
	header := v.w.Header()
	header["Location"], header["Cache-Control"] = []string{target}, []string{"no-store"}
	v.w.WriteHeader(status)
	return nil
}

// stop shows why a link does not lead on. These pages need only what is cached.
func (v *visit) stop(why error, by link.Visit) error {
	if v.offersPass(why) {
		return v.askForPass(why)
	}
	f := v.bareFrame()
	problem, status := server.Explain(v.ctx, why)
	stop := view.LinkStop{Message: f.Explain(problem), Dead: problem.Kind == fault.Gone || problem.Kind == fault.NotFound, From: by.Referrer}
	var page templ.Component
	switch {
	case errors.Is(why, link.ErrLocked), errors.Is(why, link.ErrPeopleOnly):
		status, page = http.StatusOK, view.LinkDoor(f, stop, errors.Is(why, link.ErrLocked), view.Form{})
	case errors.Is(why, link.ErrPassword):
		form := view.Form{Field: problem.Field, Problem: stop.Message}
		stop.Message = f.Explain(link.ErrLocked)
		page = view.LinkDoor(f, stop, true, form)
	default:
		page = view.LinkEnd(f, stop)
	}
	return v.sendBare(status, page)
}

// bareFrame is for pages that may be served on the short domain, or to a flood.
func (v *visit) bareFrame() *view.Frame {
	return &view.Frame{
		Language: v.language(), Assets: v.assets, BaseURL: v.BaseURL, Site: v.site(),
		Theme: theme(cookieValue(v.r, themeCookie)),
	}
}

func (v *visit) sendBare(status int, page templ.Component) error {
	// A browser holds a form's redirect to this policy too, and this one may lead anywhere.
	lenient := *v.web
	lenient.policy, v.web = "default-src "+v.sources()+"; base-uri 'none'; frame-ancestors 'none'", &lenient
	v.w.Header().Set("X-Robots-Tag", "noindex")
	return v.send(status, page)
}

// qrCode draws a working link's short URL, which tells nothing that its code does not.
// The library measures a PNG's border in modules, but an SVG's in pixels.
func qrCode(contentType string, border int, draw func(*qr.QrCode, *qr.QrCodeImgConfig) ([]byte, error)) func(*visit) error {
	return func(v *visit) error {
		code := v.r.PathValue("code")
		if _, err := v.Links.Find(v.ctx, code, v.viewer.Address); err != nil {
			return err
		}
		symbol, err := qr.EncodeText(v.Links.ShortURL(code), qr.Medium)
		if err != nil {
			return err
		}
		image, err := draw(symbol, qr.NewQrCodeImgConfig(pixelsPerModule, border))
		if err != nil {
			return err
		}
		v.w.Header().Set("Content-Type", contentType)
		v.w.Header().Set("Cache-Control", "public, max-age=86400")
		server.Send(v.w, http.StatusOK, image)
		return nil
	}
}
