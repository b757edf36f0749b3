package web

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

var errNoLink = fault.New(fault.Invalid, "not_a_short_link", "This is not a working short link of this site. Paste its whole address.").On("short_url")

func (w *web) reportRoutes() {
	w.handle("GET /about", server.Anyone, func(v *visit) error { return v.show(view.About) })
	w.handle("GET /rules", server.Anyone, func(v *visit) error { return v.show(view.Rules) })
	w.handle("GET /report", server.Members, (*visit).reportForm)
	w.handle("GET /messages/{name}/report", server.Members, (*visit).hiddenChat)
	w.handle("POST /report", server.Members, (*visit).report)
}

// reportForm does not look at its target, so it cannot reveal one.
func (v *visit) reportForm() error {
	values := v.r.URL.Query()
	values.Set("next", v.back("/"))
	return v.show(func(f *view.Frame) templ.Component { return view.ReportForm(f, view.Form{Values: values}) })
}

func (v *visit) report() error {
	targetType, name, reason := v.form.Get("type"), v.form.Get("id"), v.form.Get("reason")
	if targetType == access.LinkTarget {
		name = v.codeIn(v.form.Get("short_url"))
	}
	// A common reason is stored by its name, which each moderator reads in their own language.
	if common := v.form.Get("common"); slices.Contains(moderation.CommonReasons(), common) {
		reason = common + "\n" + reason
	}
	_, err := v.Moderation.Report(v.ctx, v.viewer, targetType, name, reason)
	if targetType == access.LinkTarget && errors.Is(err, fault.ErrNotFound) {
		err = errNoLink
	}
	if err != nil {
		return v.refuse(err, view.ReportForm)
	}
	return v.goTo(v.onward("/"), "reported")
}

// hiddenChat is the way to a message that a block hides.
func (v *visit) hiddenChat() error {
	with, err := v.person()
	if err != nil {
		return err
	}
	history, err := v.Messages.History(v.ctx, v.viewer.Reporting(), with, v.paging())
	if err != nil {
		return err
	}
	received := slices.DeleteFunc(history.Items, func(m *message.Message) bool {
		return m.Sender.ID == v.viewer.ID || m.Moderation != ""
	})
	return v.show(func(f *view.Frame) templ.Component {
		return view.HiddenChat(f, with, received, v.nextPage(history.Next))
	})
}

// codeIn returns the code in a short URL of this site, which may lack its scheme, or else "".
func (v *visit) codeIn(pasted string) string {
	address := func(s string) string {
		if _, rest, found := strings.Cut(s, "://"); found {
			s = rest
		}
		u, err := url.Parse("//" + s)
		if err != nil {
			return ""
		}
		return strings.ToLower(u.Host) + strings.TrimSuffix(u.Path, "/")
	}
	given := address(strings.TrimSpace(pasted))
	code := path.Base(given)
	if given != address(v.Links.ShortURL(code)) && given != address(v.BaseURL)+"/s/"+code {
		return ""
	}
	return code
}

// onward returns the page of this site that a form names as its next.
func (v *visit) onward(otherwise string) string { return local(v.form.Get("next"), otherwise) }
