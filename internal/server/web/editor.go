package web

import (
	"cmp"
	"crypto/rand"
	"errors"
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

var errNoVideo = fault.New(fault.Invalid, "choose_video", "Choose a video first.")

func (w *web) editorRoutes() {
	w.handle("GET /write", server.Members, write(post.Article))
	w.handle("GET /write/video", server.Members, write(post.Video))
	w.handle("GET /p/{id}/edit", server.Members, (*visit).edit)
	w.handleWriting(server.MaxLargeBody, "POST /write", (*visit).submit, (*visit).refuseEdit)
}

func write(kind string) func(*visit) error {
	return func(v *visit) error {
		return v.showEditor(url.Values{"kind": {kind}, "section": {v.query("section")}, "tags": {v.query("tag")}, "client_key": {rand.Text()}}, view.Editing{})
	}
}

func (v *visit) showEditor(values url.Values, editing view.Editing) error {
	return v.show(func(f *view.Frame) templ.Component { return view.Editor(f, view.Form{Values: values}, editing) })
}

func (v *visit) edit() error {
	p, err := v.Posts.Own(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	values := editorValues(p)
	values.Set("client_key", rand.Text()) // for a new post, if this one is deleted meanwhile
	return v.showEditor(values, view.Editing{})
}

func editorValues(p *post.Post) url.Values {
	values := url.Values{
		"id": {p.ID.String()}, "version": {strconv.FormatInt(p.Version, 10)},
		"title": {p.Title}, "summary": {p.Summary}, "body": {p.Text.Body}, "tags": {strings.Join(p.Tags, ", ")},
		"section": {p.Section}, "visibility": {string(p.Chosen)}, "kind": {p.Kind},
	}
	keepMedia(values, p)
	if p.CommentsClosed {
		values.Set("comments_closed", "1")
	}
	// A waiting post may go out at any moment, so it is not saved unasked either.
	if p.State != access.Draft {
		values.Set("published", "1")
	}
	return values
}

// keepMedia puts a post's files into its form. A video has a field to itself, which its picker replaces.
func keepMedia(values url.Values, p *post.Post) {
	if p.CoverID != 0 {
		values.Set("cover_id", p.CoverID.String())
	}
	var others []string
	for _, m := range p.MediaIDs {
		if video := p.Video(); video != nil && video.ID == m {
			values.Set("video_id", m.String())
		} else {
			others = append(others, m.String())
		}
	}
	values.Set("media_ids", strings.Join(others, " "))
}

// content reads the editor's form.
func (v *visit) content(draft bool) (post.Content, error) {
	c := post.Content{
		Title: v.form.Get("title"), Summary: v.form.Get("summary"), Body: v.form.Get("body"), Tags: v.form["tags"],
		Section: v.form.Get("section"), Visibility: v.form.Get("visibility"), CommentsClosed: v.form.Has("comments_closed"),
		Draft: draft, Unfinished: draft,
	}
	if v.form.Get("kind") == post.Video && v.form.Get("video_id") == "" {
		return c, errNoVideo
	}
	for text := range strings.FieldsSeq(v.form.Get("video_id") + " " + v.form.Get("media_ids")) {
		m, err := id.ParseOptional("media_ids", text)
		if err != nil {
			return c, err
		}
		c.MediaIDs = append(c.MediaIDs, m)
	}
	var err error
	c.CoverID, err = id.ParseOptional("cover_id", v.form.Get("cover_id"))
	return c, err
}

// submit does what the pressed button says: preview, draft, publish, or the
// script's own autosave.
func (v *visit) submit() error {
	action := v.action()
	if action == "preview" {
		return v.preview()
	}
	p, asNew, err := v.save()
	switch {
	case err != nil:
		return v.refuseEdit(err)
	case action == "autosave":
		return v.finishAutosave(p, asNew)
	case asNew && p.State == access.Draft:
		return v.goTo("/me/drafts", "saved_as_new")
	case v.savesDraft():
		return v.goTo("/me/drafts", "saved")
	case p.State == access.Waiting:
		return v.goTo(p.Path(""), "waiting")
	case v.form.Has("published"):
		return v.goTo(p.Path(""), "saved")
	}
	return v.goTo(p.Path(""), "published")
}

func (v *visit) finishAutosave(p *post.Post, asNew bool) error {
	saved := reply{URL: site.Post(p.ID) + "/edit", ID: p.ID.String(), Version: p.Version}
	if !asNew {
		return v.finish(saved)
	}
	if v.form.Has("overwrite") { // the editor loads again, so the notice belongs on the next page
		return v.goTo(saved.URL, "saved_as_new")
	}
	saved.Notice = v.language().T("notice.saved_as_new")
	return v.finish(saved)
}

func (v *visit) savesDraft() bool { return !v.form.Has("published") && v.action() != "publish" }

// save stores the form. asNew says that it could not go into its own post, and became another.
func (v *visit) save() (p *post.Post, asNew bool, err error) {
	content, err := v.content(v.savesDraft())
	if err != nil {
		return nil, false, err
	}
	overwrites := v.form.Has("overwrite")
	if v.form.Get("id") == "" && !overwrites {
		content.ClientKey = v.form.Get("client_key")
		p, err = v.Posts.Submit(v.ctx, v.viewer, content)
		return p, false, err
	}

	current, err := v.edited()
	switch {
	case errors.Is(err, fault.ErrNotFound):
		// It was deleted elsewhere. Saving changes must not bring it back for its readers.
		content.ClientKey = v.form.Get("client_key")
		if v.form.Has("published") {
			content.Draft, content.Unfinished = true, true
		}
		p, err = v.Posts.Submit(v.ctx, v.viewer, content)
		return p, true, err
	case err != nil:
		return nil, false, err
	case v.wouldGoLive(current) && v.form.Get("overwrite") == strconv.FormatInt(current.Version, 10):
		// Only the conflict with this version offered a new draft. An earlier one offered to replace.
		content.Visibility = narrower(current.Chosen, content.Visibility)
		p, err = v.Posts.Submit(v.ctx, v.viewer, content)
		return p, true, err
	case v.wouldGoLive(current):
		return nil, false, fault.ErrStale
	}

	version, err := strconv.ParseInt(cmp.Or(v.form.Get("overwrite"), v.form.Get("version")), 10, 64)
	if err != nil {
		return nil, false, fault.ErrStale
	}
	if overwrites {
		content.Visibility = narrower(current.Chosen, content.Visibility)
	} else if version < current.Version && len(differences(comparedFields, editorValues(current), v.form)) == 0 {
		version = current.Version // both sides say the same, as after a lost reply
	}
	p, err = v.Posts.Edit(v.ctx, v.viewer, current.ID, post.Replace(content, version))
	return p, false, err
}

// edited returns the form's post. One that lost its first reply has only its key.
func (v *visit) edited() (*post.Post, error) {
	edited := id.OrNone(v.form.Get("id"))
	if v.form.Get("id") == "" {
		keyed, err := v.Posts.Keyed(v.ctx, v.viewer, v.form.Get("client_key"))
		if err != nil {
			return nil, err
		}
		edited = keyed
	}
	return v.Posts.Own(v.ctx, v.viewer, edited)
}

// action is what the pressed button asks for. Overwriting repeats what was refused.
func (v *visit) action() string { return cmp.Or(v.form.Get("action"), v.form.Get("refused")) }

func (v *visit) refuseEdit(refusal error) error {
	if errors.Is(refusal, fault.ErrStale) {
		return v.showConflict()
	}
	return v.refuse(refusal, func(f *view.Frame, form view.Form) templ.Component { return view.Editor(f, form, view.Editing{}) })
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
