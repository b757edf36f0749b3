// Package report is the form for reporting something to the moderators.
package report

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Links      *link.Service
	Messages   *message.Service
	Moderation *moderation.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /report", server.Members, reportForm)
	router.Handle("GET /messages/{name}/report", server.Members, a.hiddenChat)
	router.Handle("POST /report", server.Members, a.sendReport)
}

var errNoLink = fault.New(fault.Invalid, "not_a_short_link",
	"This is not a working short link of this site. Paste its whole address.").On("short_url")

// reportForm does not look at its target, so it cannot reveal one.
func reportForm(r *ui.Request) error {
	values := r.HTTP.URL.Query()
	values.Set("next", r.Referer("/"))
	return r.Render(reportFormPage(r.View(), ui.Form{Values: values}))
}

func (a Area) sendReport(r *ui.Request) error {
	targetType, name, reason := r.Form.Get("type"), r.Form.Get("id"), r.Form.Get("reason")
	if targetType == access.LinkTarget {
		name = a.codeIn(r, r.Form.Get("short_url"))
	}
	// A common reason is stored by its name, which each moderator reads in their own language.
	if common := r.Form.Get("common"); slices.Contains(moderation.CommonReasons(), common) {
		reason = common + "\n" + reason
	}
	_, err := a.Moderation.Report(r.Ctx, r.Viewer, targetType, name, reason)
	if targetType == access.LinkTarget && errors.Is(err, fault.ErrNotFound) {
		err = errNoLink
	}
	if err != nil {
		form := r.NewForm(err)
		return r.RenderForm(form, reportFormPage(r.View(), form))
	}
	return r.Redirect(r.Next("/"), "reported")
}

// hiddenChat lists the messages that a block hides, so that they can be reported.
func (a Area) hiddenChat(r *ui.Request) error {
	with, err := r.Person()
	if err != nil {
		return err
	}
	history, err := a.Messages.History(r.Ctx, r.Viewer.Reporting(), with, r.Paging())
	if err != nil {
		return err
	}
	history.Items = slices.DeleteFunc(history.Items, func(m *message.Message) bool {
		return m.Sender.ID == r.Viewer.ID || m.Moderation != ""
	})
	return r.Render(hiddenChatPage(r.View(), with, ui.Paged(r, history)))
}

// codeIn returns the code in a short URL of this site, which may lack its scheme, or else "".
func (a Area) codeIn(r *ui.Request, pasted string) string {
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
	for _, root := range []string{address(r.BaseURL) + "/s", address(a.Links.ShortURL(""))} {
		if code, found := strings.CutPrefix(given, root+"/"); found {
			return code
		}
	}
	return ""
}
