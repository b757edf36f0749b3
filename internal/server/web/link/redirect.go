package link

import (
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	qr "github.com/piglig/go-qr"

	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// A scanner needs the quiet modules around a QR code to find it on a dark page.
const pixelsPerModule, quietModules = 16, 4

func (a Area) openLink(r *ui.Request) error {
	asked := r.HTTP.Header
	by := link.Visit{
		Address: r.Viewer.Address, UserAgent: asked.Get("User-Agent"), Referrer: asked.Get("Referer"),
		Country: r.Country(), Query: r.HTTP.URL.RawQuery, Peek: r.HTTP.Method == http.MethodHead,
		Prefetch: strings.HasPrefix(asked.Get("Sec-Purpose"), "prefetch"),
	}
	status := http.StatusFound
	if r.HTTP.Method == http.MethodPost {
		by.Confirmed, by.Password, by.Referrer = true, r.Form.Get("password"), r.Form.Get("from")
		status = http.StatusSeeOther
	}
	target, err := a.Links.Follow(r.Ctx, r.PathValue("code"), &by)
	if err != nil {
		return showRefusal(r, err, by)
	}
	header := r.W.Header()
	header["Location"], header["Cache-Control"] = []string{target}, []string{"no-store"}
	r.W.WriteHeader(status)
	return nil
}

// showRefusal shows why a link does not lead on. These pages need only what is cached.
func showRefusal(r *ui.Request, why error, by link.Visit) error {
	if r.CaptchaLifts(why) {
		return r.AskForCaptcha(why)
	}
	v := r.View()
	problem, status := server.Explain(r.Ctx, why)
	refusal := linkRefusal{
		Message: v.Explain(problem), Dead: problem.Kind == fault.Gone || problem.Kind == fault.NotFound,
		From: by.Referrer,
	}
	var page templ.Component
	switch {
	case errors.Is(why, link.ErrLocked), errors.Is(why, link.ErrPeopleOnly):
		status, page = http.StatusOK, unlockPage(v, refusal, errors.Is(why, link.ErrLocked), ui.Form{})
	case errors.Is(why, link.ErrPassword):
		form := ui.Form{Field: problem.Field, Problem: refusal.Message}
		refusal.Message = v.Explain(link.ErrLocked)
		page = unlockPage(v, refusal, true, form)
	default:
		page = deadLinkPage(v, refusal)
	}
	return r.RenderBare(status, page)
}

// serveQRCode draws a working link's short URL, which tells nothing that its code does not.
// The library measures a PNG's border in modules, but an SVG's in pixels.
func (a Area) serveQRCode(
	contentType string, border int, draw func(*qr.QrCode, *qr.QrCodeImgConfig) ([]byte, error),
) ui.Handler {
	return func(r *ui.Request) error {
		code := r.PathValue("code")
		if _, err := a.Links.Find(r.Ctx, code, r.Viewer.Address); err != nil {
			return err
		}
		symbol, err := qr.EncodeText(a.Links.ShortURL(code), qr.Medium)
		if err != nil {
			return err
		}
		image, err := draw(symbol, qr.NewQrCodeImgConfig(pixelsPerModule, border))
		if err != nil {
			return err
		}
		return r.Send(contentType, "public, max-age=86400", image)
	}
}
