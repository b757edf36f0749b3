package link

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

func (a Area) openLink(r *ui.Request) error {
	asked := r.HTTP.Header
	by := link.Visit{
		Address: r.Viewer.Address, UserAgent: asked.Get("User-Agent"), Referrer: asked.Get("Referer"),
		Country: r.Country(), Query: r.HTTP.URL.RawQuery, Peek: r.HTTP.Method == http.MethodHead,
		Prefetch: r.IsPrefetch(),
	}
	status := http.StatusFound
	if r.HTTP.Method == http.MethodPost {
		by.Confirmed, by.Password, by.Referrer = true, r.Form.Get("password"), r.Form.Get("from")
		status = http.StatusSeeOther
	}
	// No code ends in punctuation, which comes from the sentence that the link stood in.
	code := cmp.Or(strings.TrimRight(r.PathValue("code"), ".,;:!?)。，、；：！？）"), r.PathValue("code"))
	target, err := a.Links.Follow(r.Ctx, code, &by)
	if err != nil {
		return showRefusal(r, err, by)
	}
	header := r.W.Header()
	header["Location"], header["Cache-Control"] = []string{target}, []string{"no-store"}
	r.W.WriteHeader(status)
	return nil
}

// openLinkWithSlash opens a code such as promo/summer. A route for those would hide the assets on the short host.
func (a Area) openLinkWithSlash(r *ui.Request) (handled bool, err error) {
	code, found := strings.CutPrefix(r.HTTP.URL.Path, "/s/")
	if !found && r.OnShortHost() {
		code, found = r.HTTP.URL.Path[1:], true
	}
	if !found || !strings.Contains(code, "/") || r.HTTP.Method != http.MethodGet && r.HTTP.Method != http.MethodHead {
		return false, nil
	}
	if !r.Site().Has(access.Links) {
		return false, nil
	}
	// A link that may ask something first needs the route that takes its form.
	target, err := a.Links.Find(r.Ctx, code, r.Viewer.Address)
	if err == nil && (target.Capped || target.PasswordHash != "") {
		routed := *r.HTTP.URL
		routed.RawPath = strings.TrimSuffix(routed.Path, code) + url.PathEscape(code)
		r.W.Header().Set("Cache-Control", "no-store")
		http.Redirect(r.W, r.HTTP, routed.RequestURI(), http.StatusFound)
		return true, nil
	}
	r.HTTP.SetPathValue("code", code)
	return true, a.openLink(r)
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
