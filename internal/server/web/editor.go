package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) editorRoutes() {
	w.handle("GET /write", server.Members, func(v *visit) error {
		return v.showEditor(url.Values{"section": {v.query("section")}, "tags": {v.query("tag")}}, view.Editing{})
	})
	w.handle("GET /p/{id}/edit", server.Members, (*visit).edit)
	w.handleUpTo(server.MaxLargeBody, "POST /write", server.Members, (*visit).submit)
}

func (v *visit) showEditor(values url.Values, editing view.Editing) error {
	return v.show(func(f *view.Frame) templ.Component { return view.Editor(f, view.Form{Values: values}, editing) })
}

func (v *visit) edit() error {
	p, err := v.Posts.Own(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	values := url.Values{
		"id": {p.ID.String()}, "version": {strconv.FormatInt(p.Version, 10)},
		"title": {p.Title}, "summary": {p.Summary}, "body": {p.Text.Body}, "tags": {strings.Join(p.Tags, ", ")},
		"section": {p.Section}, "visibility": {string(p.Visibility)},
	}
	if p.CommentsClosed {
		values.Set("comments_closed", "1")
	}
	if p.State == access.Published {
		values.Set("published", "1")
	}
	return v.showEditor(values, view.Editing{})
}

// submit does what the pressed button says: preview, draft, publish, or the
// script's own autosave.
func (v *visit) submit() error {
	action := v.form.Get("action")
	if action == "preview" {
		return v.preview()
	}
	draft := !v.form.Has("published") && action != "publish"
	p, err := v.save(post.Content{
		Title: v.form.Get("title"), Summary: v.form.Get("summary"), Body: v.form.Get("body"), Tags: v.form["tags"],
		Section: v.form.Get("section"), Visibility: v.form.Get("visibility"), CommentsClosed: v.form.Has("comments_closed"),
		Draft: draft, Unfinished: draft,
	})
	switch {
	case err != nil:
		return v.refuseEdit(err)
	case action == "autosave":
		return v.finish(reply{URL: site.Post(p.ID) + "/edit", ID: p.ID.String(), Version: p.Version})
	case draft:
		return v.goTo("/me/drafts", "saved")
	case v.form.Has("published"):
		return v.goTo(site.Post(p.ID), "saved")
	}
	return v.goTo(site.Post(p.ID), "published")
}

func (v *visit) save(content post.Content) (*post.Post, error) {
	if v.form.Get("id") == "" {
		return v.Posts.Create(v.ctx, v.viewer, content)
	}
	version, err := strconv.ParseInt(cmp.Or(v.form.Get("overwrite"), v.form.Get("version")), 10, 64)
	if err != nil {
		return nil, fault.ErrStale
	}
	change := post.Replace(content, version)
	if content.Draft {
		change.Draft = nil // saving is not unpublishing, if another tab has published meanwhile
	}
	return v.Posts.Edit(v.ctx, v.viewer, id.OrNone(v.form.Get("id")), change)
}

// refuseEdit offers the author of a stale copy to overwrite the version that is
// there now, knowingly.
func (v *visit) refuseEdit(refusal error) error {
	var editing view.Editing
	if errors.Is(refusal, fault.ErrStale) {
		current, err := v.Posts.Own(v.ctx, v.viewer, id.OrNone(v.form.Get("id")))
		if err != nil {
			refusal = err
		} else if editing.Newer = current.Version; v.scripted() {
			return v.tell(http.StatusConflict, reply{Code: fault.ErrStale.Code, Message: v.language().Explain(fault.ErrStale), Version: current.Version})
		}
	}
	return v.refuse(refusal, func(f *view.Frame, form view.Form) templ.Component { return view.Editor(f, form, editing) })
}

func (v *visit) preview() error {
	html, err := v.Posts.Preview(v.ctx, v.viewer, v.form.Get("body"))
	switch {
	case err != nil:
		return v.refuseEdit(err)
	case v.scripted():
		return v.finish(reply{HTML: html})
	}
	return v.showEditor(v.form, view.Editing{Preview: html})
}
