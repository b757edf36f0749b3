package link

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/when"
	"plaza/internal/feature/link"
	"plaza/internal/server/web/ui"
)

// bareAddress starts with a domain, as people type addresses.
var bareAddress = regexp.MustCompile(`^[^\s/:?#@]+\.[^\s/:?#@]+(:\d+)?([/?#]|$)`)

// myLinks shows the list, under the refusal of a new link if there is one.
func (a Area) myLinks(r *ui.Request, refusal error) error {
	filter := link.Filter{Words: r.Query("q"), Tag: r.Query("tag")}
	list, err := a.Links.List(r.Ctx, r.Viewer, filter, r.Paging())
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, myLinksPage(r.View(), ui.Paged(r, list), filter, form))
}

func (a Area) shorten(r *ui.Request) error {
	settings, err := readLink(r, link.Settings{})
	if err != nil {
		return a.myLinks(r, err)
	}
	l, fresh, err := a.Links.Shorten(r.Ctx, r.Viewer, settings, strings.TrimSpace(r.Form.Get("code")),
		r.Form.Get("password"))
	switch {
	case err != nil:
		return a.myLinks(r, err)
	case fresh:
		return r.Redirect(linkURL(l), "shortened")
	}
	return r.Redirect(linkURL(l), "shortened_before")
}

// readLink reads a link's form, which was filled from old.
func readLink(r *ui.Request, old link.Settings) (s link.Settings, err error) {
	s = link.Settings{
		URL: strings.TrimSpace(r.Form.Get("url")), Title: r.Form.Get("title"), Tags: r.Form["tags"],
		ForwardQuery: r.Form.Has("forward_query"), Disabled: old.Disabled,
	}
	if bareAddress.MatchString(s.URL) {
		s.URL = "https://" + s.URL
	}
	s.MaxClicks, err = r.Uint("max_clicks")
	if err != nil || strings.TrimSpace(r.Form.Get("expires_at")) == "" {
		return s, err
	}
	zone, err := when.Zone(strings.TrimSpace(r.Form.Get("time_zone")))
	if err != nil {
		return s, err
	}
	s.ExpiresAt, err = r.LocalTime("expires_at", zone, old.ExpiresAt)
	return s, err
}

// linkValues fills a link's form. Its time is in UTC until the script moves it to the reader's zone.
func linkValues(l *link.Link) url.Values {
	values := url.Values{"url": {l.URL}, "title": {l.Title}, "tags": {strings.Join(l.Tags, ", ")}}
	if !l.ExpiresAt.IsZero() {
		values.Set("expires_at", l.ExpiresAt.In(time.UTC).Format(ui.LocalTimeLayout))
	}
	if l.MaxClicks > 0 {
		values.Set("max_clicks", ui.Number(l.MaxClicks))
	}
	if l.ForwardQuery {
		values.Set("forward_query", "1")
	}
	return values
}

func (a Area) linkPage(r *ui.Request) error {
	l, err := a.Links.Get(r.Ctx, r.Viewer, r.PathValue("code"))
	if err != nil {
		return fmt.Errorf("load the link: %w", err)
	}
	stats, err := a.Links.Stats(r.Ctx, r.Viewer, r.PathValue("code"))
	if err != nil {
		return fmt.Errorf("load the link's statistics: %w", err)
	}
	return r.Render(statsPage(r.View(), l, stats, r.Query("span")))
}

// editLink shows the form. As with a drop, a stale one gets the present version, so that saving again replaces it.
func (a Area) editLink(r *ui.Request, refusal error) error {
	l, err := a.Links.Get(r.Ctx, r.Viewer, r.PathValue("code"))
	if err != nil {
		return err
	}
	values, stale := r.Form, errors.Is(refusal, fault.ErrStale)
	if refusal == nil {
		values = linkValues(l)
	}
	if refusal == nil || stale {
		values.Set("version", ui.Number(l.Version))
	}
	form := r.NewForm(refusal)
	form.Values = values
	if stale {
		form.Problem = r.Language().T("link.conflict")
	}
	return r.RenderForm(form, editLinkPage(r.View(), l, form))
}

func (a Area) saveLink(r *ui.Request) error {
	old, err := a.Links.Get(r.Ctx, r.Viewer, r.PathValue("code"))
	if err != nil {
		return err
	}
	settings, err := readLink(r, old.Settings)
	if err != nil {
		return a.editLink(r, err)
	}
	change := link.Change{Apply: func(s *link.Settings) { *s = settings }}
	change.Version, err = strconv.ParseInt(r.Form.Get("version"), 10, 64)
	if err != nil {
		return a.editLink(r, fault.ErrStale)
	}
	if password := r.Form.Get("password"); password != "" || r.Form.Has("no_password") {
		change.Password = &password
	}
	if _, err := a.Links.Edit(r.Ctx, r.Viewer, r.PathValue("code"), change); err != nil {
		return a.editLink(r, err)
	}
	return r.Redirect(linkURL(old), "saved")
}

func (a Area) disableLink(r *ui.Request) error {
	l, err := a.Links.Edit(r.Ctx, r.Viewer, r.PathValue("code"), link.Change{
		Apply: func(s *link.Settings) { s.Disabled = r.On() },
	})
	if err != nil {
		return err
	}
	return r.Redirect(linkURL(l), "saved")
}

func (a Area) confirmDeleteLink(r *ui.Request) error {
	l, err := a.Links.Get(r.Ctx, r.Viewer, r.PathValue("code"))
	if err != nil {
		return err
	}
	v := r.View()
	return r.Render(ui.ConfirmPage(v, ui.Confirmation{
		Action: linkURL(l) + "/delete", Back: linkURL(l), Symbol: "trash",
		Title: v.T("link.delete_title"), Lead: v.T("link.delete_lead", shortName(l)), Yes: v.T("post.delete"),
	}))
}

func (a Area) deleteLink(r *ui.Request) error {
	if err := a.Links.Delete(r.Ctx, r.Viewer, r.PathValue("code")); err != nil {
		return err
	}
	return r.Redirect("/links", "deleted")
}
