package importing

import (
	"net/url"

	"plaza/internal/feature/redirect"
	"plaza/internal/server/web/ui"
)

func (a Area) redirects(r *ui.Request, refusal error) error {
	search := r.Query("q")
	list, last, err := a.Redirects.List(r.Ctx, r.Viewer, search, r.Query("after"))
	if err != nil {
		return err
	}
	more := ""
	if last != "" {
		more = redirectsPath + "?" + url.Values{"q": {search}, "after": {last}}.Encode()
	}
	form := r.NewForm(refusal)
	if refusal == nil { // a redirect's link fills the form in
		form.Values = url.Values{"old": {r.Query("old")}, "new": {r.Query("new")}, "seen": {r.Query("new")}}
	}
	return r.RenderForm(form, redirectsPage(r.View(), form, search, list, more))
}

func (a Area) saveRedirect(r *ui.Request) error {
	old := r.Form.Get("old")
	err := a.Redirects.Save(r.Ctx, r.Viewer, old, r.Form.Get("new"), r.Form.Get("seen"))
	if err != nil {
		return a.redirects(r, err)
	}
	return r.Redirect(redirectsPath+"?q="+url.QueryEscape(redirect.PathPart(old)), "saved")
}

func editPath(each redirect.Redirect) string {
	return redirectsPath + "?" + url.Values{"q": {each.Path}, "old": {each.Path}, "new": {each.To}}.Encode()
}
