package editor

import (
	"cmp"
	"crypto/rand"
	"errors"
	"math"
	"net/url"
	"strconv"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

func (a Area) write(kind string) ui.Handler {
	return func(r *ui.Request) error {
		return a.showEditor(r, ui.Form{Values: url.Values{
			"kind": {kind}, "section": {r.Query("section")}, "tags": {r.Query("tag")}, "client_key": {rand.Text()},
			"series_id": {r.Query("series")},
		}}, editorState{})
	}
}

func (a Area) showEditor(r *ui.Request, form ui.Form, editing editorState) error {
	if r.Viewer.ID != 0 && !r.WantsJSON() {
		series, err := a.Posts.SeriesBy(r.Ctx, r.Viewer, r.Viewer.ID)
		if err != nil {
			return err
		}
		editing.Series = series
	}
	return r.RenderForm(form, editorPage(r.View(), form, editing))
}

func (a Area) edit(r *ui.Request) error {
	p, err := a.Posts.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	values := editorValues(p)
	values.Set("client_key", rand.Text()) // for a new post, if this one is deleted meanwhile
	return a.showEditor(r, ui.Form{Values: values}, editorState{})
}

// submit does what the pressed button says: preview, draft, publish, the script's own autosave,
// or for a scheduled post, now or unschedule.
func (a Area) submit(r *ui.Request) error {
	action := pressedButton(r)
	if action == "preview" {
		return a.showPreview(r)
	}
	p, asNew, err := a.save(r)
	switch {
	case err != nil:
		return a.refuseEdit(r, err)
	case action == "autosave":
		return finishAutosave(r, p, asNew)
	case asNew && p.State == access.Draft:
		return r.Redirect("/me/drafts", "saved_as_new")
	case action == "unschedule":
		return r.Redirect(site.Post(p.ID)+"/edit", "unscheduled")
	case savesDraft(r):
		return r.Redirect("/me/drafts", "saved")
	case p.Scheduled():
		return r.Redirect(p.Path(""), "scheduled")
	case p.State == access.Waiting:
		return r.Redirect(p.Path(""), "waiting")
	case r.Form.Has("published") && !r.Form.Has("scheduled"):
		return r.Redirect(p.Path(""), "saved")
	}
	return r.Redirect(p.Path(""), "published")
}

// autosaveReply tells editor.js where the draft now is.
type autosaveReply struct {
	URL     string `json:"url"`
	ID      string `json:"id"`
	Version int64  `json:"version"`
	Notice  string `json:"notice,omitempty"`
}

func finishAutosave(r *ui.Request, p *post.Post, asNew bool) error {
	saved := autosaveReply{URL: site.Post(p.ID) + "/edit", ID: p.ID.String(), Version: p.Version}
	if asNew && r.Form.Has("overwrite") { // the editor loads again, so the notice belongs on the next page
		return r.Redirect(saved.URL, "saved_as_new")
	} else if asNew {
		saved.Notice = r.Language().T("notice.saved_as_new")
	}
	return r.Done(saved.URL, saved)
}

func savesDraft(r *ui.Request) bool {
	action := pressedButton(r)
	return action == "unschedule" || !r.Form.Has("published") && action != "publish"
}

// save stores the form. asNew says that it could not go into its own post, and became another.
func (a Area) save(r *ui.Request) (p *post.Post, asNew bool, err error) {
	content, err := readContent(r, savesDraft(r))
	if err != nil {
		return nil, false, err
	}
	overwrites := r.Form.Has("overwrite")
	if r.Form.Get("id") == "" && !overwrites {
		content.ClientKey = r.Form.Get("client_key")
		p, err = a.create(r, content)
		return p, false, err
	}

	current, err := a.edited(r)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		// It was deleted elsewhere. Saving changes must not bring it back for its readers.
		content.ClientKey = r.Form.Get("client_key")
		if r.Form.Has("published") {
			content.Draft, content.Unfinished = true, true
		}
		p, err = a.create(r, content)
		return p, true, err
	case err != nil:
		return nil, false, err
	case wouldGoLive(r, current) && r.Form.Get("overwrite") == ui.Number(current.Version):
		// Only the conflict with this version offered a new draft. An earlier one offered to replace.
		content.Visibility = narrower(current.Chosen, content.Visibility)
		p, err = a.create(r, content)
		return p, true, err
	case wouldGoLive(r, current):
		return nil, false, fault.ErrStale
	}

	version, err := strconv.ParseInt(cmp.Or(r.Form.Get("overwrite"), r.Form.Get("version")), 10, 64)
	if err != nil {
		return nil, false, fault.ErrStale
	}
	switch {
	case overwrites:
		content.Visibility = narrower(current.Chosen, content.Visibility)
	case version < current.Version && len(differences(r, current)) == 0:
		version = current.Version // both sides say the same, as after a lost reply
	}
	if version != current.Version {
		return nil, false, fault.ErrStale // before its time is judged, or a series made for it
	}
	err = a.readPlans(r, &content, current.Card)
	if err != nil {
		return nil, false, err
	}
	p, err = a.Posts.Edit(r.Ctx, r.Viewer, current.ID, post.Replace(content, version))
	return p, false, err
}

func (a Area) create(r *ui.Request, content post.Content) (*post.Post, error) {
	err := a.readPlans(r, &content, &post.Card{})
	if err != nil {
		return nil, err
	}
	return a.Posts.Submit(r.Ctx, r.Viewer, content)
}

// edited returns the form's post. One that lost its first reply has only its key.
func (a Area) edited(r *ui.Request) (*post.Post, error) {
	edited := id.OrNone(r.Form.Get("id"))
	if r.Form.Get("id") == "" {
		keyed, err := a.Posts.ByClientKey(r.Ctx, r.Viewer, r.Form.Get("client_key"))
		if err != nil {
			return nil, err
		}
		edited = keyed
	}
	return a.Posts.Own(r.Ctx, r.Viewer, edited)
}

// pressedButton is what the pressed button asks for. Overwriting repeats what was refused.
func pressedButton(r *ui.Request) string { return cmp.Or(r.Form.Get("action"), r.Form.Get("refused")) }

func (a Area) refuseEdit(r *ui.Request, refusal error) error {
	if errors.Is(refusal, fault.ErrStale) {
		return a.showConflict(r)
	}
	return a.showEditor(r, r.NewForm(refusal), editorState{})
}

func videoHint(v *ui.View) string {
	formats := v.T("video.mp4_only")
	if v.Limits.Transcodes {
		formats = v.T("video.formats")
	}
	return formats + " · " + v.T("video.length", math.Floor(v.Limits.VideoLength.Minutes()*10)/10) + " · " +
		media.FormatSize(v.Limits.VideoBytes)
}

// editorState is what the editor shows besides its form.
type editorState struct {
	Preview  *post.Rendered
	Series   []*post.Series // the author's
	Conflict *conflict
}
