package editor

import (
	"cmp"
	"crypto/rand"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

var errNoVideo = fault.New(fault.Invalid, "choose_video", "Choose a video first.")

func write(kind string) ui.Handler {
	return func(r *ui.Request) error {
		return showEditor(r,
			url.Values{
				"kind": {kind}, "section": {r.Query("section")}, "tags": {r.Query("tag")}, "client_key": {rand.Text()},
			}, editorState{})
	}
}

func showEditor(r *ui.Request, values url.Values, editing editorState) error {
	return r.Render(editorPage(r.View(), ui.Form{Values: values}, editing))
}

func (a Area) edit(r *ui.Request) error {
	p, err := a.Posts.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	values := editorValues(p)
	values.Set("client_key", rand.Text()) // for a new post, if this one is deleted meanwhile
	return showEditor(r, values, editorState{})
}

func editorValues(p *post.Post) url.Values {
	values := url.Values{
		"id": {p.ID.String()}, "version": {ui.Number(p.Version)},
		"title": {p.Title}, "summary": {p.Summary}, "body": {p.Text.Body}, "tags": {strings.Join(p.Tags, ", ")},
		"section": {p.Section}, "visibility": {string(p.Chosen)}, "kind": {p.Kind},
	}
	setMediaFields(values, p)
	if p.CommentsClosed {
		values.Set("comments_closed", "1")
	}
	// A waiting post may go out at any moment, so it is not saved unasked either.
	if p.State != access.Draft {
		values.Set("published", "1")
	}
	return values
}

// setMediaFields puts a post's files into its form. A video has a field to itself, which its picker replaces.
func setMediaFields(values url.Values, p *post.Post) {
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

// readContent reads the editor's form.
func readContent(r *ui.Request, draft bool) (post.Content, error) {
	c := post.Content{
		Title: r.Form.Get("title"), Summary: r.Form.Get("summary"), Body: r.Form.Get("body"), Tags: r.Form["tags"],
		Section: r.Form.Get("section"), Visibility: r.Form.Get("visibility"),
		CommentsClosed: r.Form.Has("comments_closed"), Draft: draft, Unfinished: draft,
	}
	if r.Form.Get("kind") == post.Video && r.Form.Get("video_id") == "" {
		return c, errNoVideo
	}
	for text := range strings.FieldsSeq(r.Form.Get("video_id") + " " + r.Form.Get("media_ids")) {
		m, err := id.ParseOptional("media_ids", text)
		if err != nil {
			return c, err
		}
		c.MediaIDs = append(c.MediaIDs, m)
	}
	var err error
	c.CoverID, err = id.ParseOptional("cover_id", r.Form.Get("cover_id"))
	return c, err
}

// submit does what the pressed button says: preview, draft, publish, or the
// script's own autosave.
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
	case savesDraft(r):
		return r.Redirect("/me/drafts", "saved")
	case p.State == access.Waiting:
		return r.Redirect(p.Path(""), "waiting")
	case r.Form.Has("published"):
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

func savesDraft(r *ui.Request) bool { return !r.Form.Has("published") && pressedButton(r) != "publish" }

// save stores the form. asNew says that it could not go into its own post, and became another.
func (a Area) save(r *ui.Request) (p *post.Post, asNew bool, err error) {
	content, err := readContent(r, savesDraft(r))
	if err != nil {
		return nil, false, err
	}
	overwrites := r.Form.Has("overwrite")
	if r.Form.Get("id") == "" && !overwrites {
		content.ClientKey = r.Form.Get("client_key")
		p, err = a.Posts.Submit(r.Ctx, r.Viewer, content)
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
		p, err = a.Posts.Submit(r.Ctx, r.Viewer, content)
		return p, true, err
	case err != nil:
		return nil, false, err
	case wouldGoLive(r, current) && r.Form.Get("overwrite") == ui.Number(current.Version):
		// Only the conflict with this version offered a new draft. An earlier one offered to replace.
		content.Visibility = narrower(current.Chosen, content.Visibility)
		p, err = a.Posts.Submit(r.Ctx, r.Viewer, content)
		return p, true, err
	case wouldGoLive(r, current):
		return nil, false, fault.ErrStale
	}

	version, err := strconv.ParseInt(cmp.Or(r.Form.Get("overwrite"), r.Form.Get("version")), 10, 64)
	if err != nil {
		return nil, false, fault.ErrStale
	}
	if overwrites {
		content.Visibility = narrower(current.Chosen, content.Visibility)
	} else if version < current.Version && len(ui.Compare(comparedFields, editorValues(current), r.Form)) == 0 {
		version = current.Version // both sides say the same, as after a lost reply
	}
	p, err = a.Posts.Edit(r.Ctx, r.Viewer, current.ID, post.Replace(content, version))
	return p, false, err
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
	form := r.NewForm(refusal)
	return r.RenderForm(form, editorPage(r.View(), form, editorState{}))
}

func (a Area) showPreview(r *ui.Request) error {
	rendered, err := a.Posts.Preview(r.Ctx, r.Viewer, post.Content{Body: r.Form.Get("body")})
	switch {
	case err != nil:
		return a.refuseEdit(r, err)
	case r.WantsJSON():
		return r.JSON(http.StatusOK, ui.HTMLReply{HTML: rendered.HTML})
	}
	return showEditor(r, r.Form, editorState{Preview: rendered.HTML})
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
	Preview  string // sanitised HTML
	Conflict *conflict
}
