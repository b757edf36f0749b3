package editor

import (
	"crypto/rand"
	"errors"
	"math"
	"net/url"
	"regexp"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/feature/tier"
	"plaza/internal/server/web/ui"
)

func (a Area) write(kind string) ui.Handler {
	return func(r *ui.Request) error {
		if err := r.Site().MayPublish(r.Viewer.Role); err != nil {
			return err
		}
		form := ui.Form{Values: url.Values{
			"kind": {kind}, "section": {r.Query("section")}, "tags": {r.Query("tag")}, "client_key": {rand.Text()},
			"series_id": {r.Query("series")},
		}}
		if r.Query("question") != "" {
			form.Set("question", "1")
		}
		return a.showEditor(r, form, editorState{})
	}
}

func (a Area) showEditor(r *ui.Request, form ui.Form, editing editorState) error {
	if r.Viewer.ID != 0 && !r.WantsJSON() {
		series, err := a.Posts.SeriesBy(r.Ctx, r.Viewer, r.Viewer.ID)
		if err != nil {
			return err
		}
		editing.Series = series
		editing.Mail, err = a.loadMailChoice(r, form)
		if err != nil {
			return err
		}
		editing.Tiers, err = a.Tiers.By(r.Ctx, r.Viewer.ID)
		if err != nil {
			return err
		}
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

// submit does what the pressed button says: preview, draft, publish, or for a scheduled post, now or unschedule.
// The script sends autosave for a draft, and save for Ctrl+S in any other post.
func (a Area) submit(r *ui.Request) error {
	if r.Form.Has("title") {
		r.Form.Set("title", lineBreaks.ReplaceAllString(r.Form.Get("title"), " "))
	}
	if r.Form.Get("visibility") != string(access.Paid) {
		r.Form.Del("tier_id") // the form hides it, but sends it
	}
	if pressedButton(r) == "preview" {
		return a.showPreview(r)
	}
	saved, err := a.save(r)
	if err != nil {
		return a.refuseEdit(r, err)
	}
	if savesInPlace(r) {
		return finishInPlace(r, saved)
	}
	address, notice := destination(r, saved)
	return r.Redirect(address, saved.notices(notice))
}

// lineBreaks can be typed into the title where no script runs.
var lineBreaks = regexp.MustCompile(`[ \t]*[\r\n]\s*`)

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
	Tiers    []*tier.Tier   // likewise
	Mail     mailChoice
	Conflict *conflict
}
