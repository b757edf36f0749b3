package web

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/when"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// bareAddress starts with a domain, as people type addresses.
var bareAddress = regexp.MustCompile(`^[^\s/:?#@]+\.[^\s/:?#@]+(:\d+)?([/?#]|$)`)

func (w *web) linkRoutes() {
	w.handle("GET /links", server.Members, func(v *visit) error { return v.myLinks(nil) })
	w.handle("POST /links", server.Members, (*visit).shorten)
	w.handle("GET /links/{code}", server.Members, (*visit).linkPage)
	w.handle("GET /links/{code}/edit", server.Members, func(v *visit) error { return v.editLink(nil) })
	w.handle("POST /links/{code}/edit", server.Members, (*visit).saveLink)
	w.handle("POST /links/{code}/disable", server.Members, (*visit).disableLink)
	w.handle("GET /links/{code}/delete", server.Members, (*visit).confirmDeleteLink)
	w.handle("POST /links/{code}/delete", server.Members, (*visit).deleteLink)
}

func (v *visit) code() string { return v.r.PathValue("code") }

// myLinks shows the list, under the refusal of a new link if there is one.
func (v *visit) myLinks(refusal error) error {
	filter := link.Filter{Words: v.query("q"), Tag: v.query("tag")}
	list, err := v.Links.List(v.ctx, v.viewer, filter, v.paging())
	if err != nil {
		return err
	}
	links := view.Links{Items: list.Items, More: v.nextPage(list.Next), Filter: filter}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component { return view.MyLinks(f, links, form) })
}

func (v *visit) shorten() error {
	settings, err := v.readLink(link.Settings{})
	if err != nil {
		return v.myLinks(err)
	}
	l, fresh, err := v.Links.Shorten(v.ctx, v.viewer, settings, strings.TrimSpace(v.form.Get("code")), v.form.Get("password"))
	switch {
	case err != nil:
		return v.myLinks(err)
	case fresh:
		return v.goTo(view.LinkURL(l), "shortened")
	}
	return v.goTo(view.LinkURL(l), "shortened_before")
}

// readLink reads a link's form, which was filled from old.
func (v *visit) readLink(old link.Settings) (s link.Settings, err error) {
	s = link.Settings{
		URL: strings.TrimSpace(v.form.Get("url")), Title: v.form.Get("title"), Tags: v.form["tags"],
		ForwardQuery: v.form.Has("forward_query"), Disabled: old.Disabled,
	}
	if bareAddress.MatchString(s.URL) {
		s.URL = "https://" + s.URL
	}
	if s.MaxClicks, err = v.whole("max_clicks"); err != nil || strings.TrimSpace(v.form.Get("expires_at")) == "" {
		return s, err
	}
	zone, err := when.Zone(strings.TrimSpace(v.form.Get("time_zone")))
	if err != nil {
		return s, err
	}
	s.ExpiresAt, err = v.localTime("expires_at", zone, old.ExpiresAt)
	return s, err
}

// linkValues fills a link's form. Its time is in UTC until the script moves it to the reader's zone.
func linkValues(l *link.Link) url.Values {
	values := url.Values{"url": {l.URL}, "title": {l.Title}, "tags": {strings.Join(l.Tags, ", ")}}
	if !l.ExpiresAt.IsZero() {
		values.Set("expires_at", l.ExpiresAt.In(time.UTC).Format(localLayout))
	}
	if l.MaxClicks > 0 {
		values.Set("max_clicks", strconv.FormatInt(l.MaxClicks, 10))
	}
	if l.ForwardQuery {
		values.Set("forward_query", "1")
	}
	return values
}

func (v *visit) linkPage() error {
	l, linkErr := v.Links.Get(v.ctx, v.viewer, v.code())
	stats, err := v.Links.Stats(v.ctx, v.viewer, v.code())
	if err := cmp.Or(linkErr, err); err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.Link(f, l, stats, v.query("span")) })
}

// editLink shows the form. As with a drop, a stale one gets the present version, so that saving again replaces it.
func (v *visit) editLink(refusal error) error {
	l, err := v.Links.Get(v.ctx, v.viewer, v.code())
	if err != nil {
		return err
	}
	values, stale := v.form, errors.Is(refusal, fault.ErrStale)
	if refusal == nil {
		values = linkValues(l)
	}
	if refusal == nil || stale {
		values.Set("version", strconv.FormatInt(l.Version, 10))
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		if form.Values = values; stale {
			form.Problem = f.T("link.conflict")
		}
		return view.EditLink(f, l, form)
	})
}

func (v *visit) saveLink() error {
	old, err := v.Links.Get(v.ctx, v.viewer, v.code())
	if err != nil {
		return err
	}
	settings, err := v.readLink(old.Settings)
	if err != nil {
		return v.editLink(err)
	}
	change := link.Change{Apply: func(s *link.Settings) { *s = settings }}
	if change.Version, err = strconv.ParseInt(v.form.Get("version"), 10, 64); err != nil {
		return v.editLink(fault.ErrStale)
	}
	if password := v.form.Get("password"); password != "" || v.form.Has("no_password") {
		change.Password = &password
	}
	if _, err := v.Links.Edit(v.ctx, v.viewer, v.code(), change); err != nil {
		return v.editLink(err)
	}
	return v.goTo(view.LinkURL(old), "saved")
}

func (v *visit) disableLink() error {
	l, err := v.Links.Edit(v.ctx, v.viewer, v.code(), link.Change{Apply: func(s *link.Settings) { s.Disabled = v.on() }})
	if err != nil {
		return err
	}
	return v.goTo(view.LinkURL(l), "saved")
}

func (v *visit) confirmDeleteLink() error {
	l, err := v.Links.Get(v.ctx, v.viewer, v.code())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.ConfirmDeleteLink(f, l) })
}

func (v *visit) deleteLink() error {
	if err := v.Links.Delete(v.ctx, v.viewer, v.code()); err != nil {
		return err
	}
	return v.goTo("/links", "deleted")
}
