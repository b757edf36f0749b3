package editor

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// outcome is what a save did.
type outcome struct {
	*post.Post

	asNew   bool // the text could not go into its own post, and became another
	wasOut  bool // the author replaced a post that was published already
	mailed  bool // it is going to the subscribers
	omitted omissions
}

// pressedButton is what the pressed button asks for. Overwriting repeats what was refused.
func pressedButton(r *ui.Request) string { return cmp.Or(r.Form.Get("action"), r.Form.Get("refused")) }

func savesDraft(r *ui.Request) bool {
	action := pressedButton(r)
	return action == "unschedule" || !r.Form.Has("published") && action != "publish"
}

// savesInPlace reports whether the author stays in the editor. Such a save never publishes anything.
func savesInPlace(r *ui.Request) bool {
	action := pressedButton(r)
	return action == "autosave" || action == "save"
}

// save stores the form, and looks for uploads that its text has lost.
func (a Area) save(r *ui.Request) (outcome, error) {
	saved, err := a.storeWithMail(r)
	if err == nil && followedSeries(r, saved) {
		saved.omitted = append(saved.omitted, omission{notice: "series_paid"})
	}
	if err != nil || saved.omitted.has("media_ids") {
		return saved, err
	}
	gone, err := a.Posts.GoneUploads(r.Ctx, saved.Text.Uploads())
	r.LogError(err) // the text is saved all the same
	if len(gone) > 0 {
		saved.omitted = append(saved.omitted, omission{notice: "uploads_gone"})
	}
	return saved, nil
}

func (a Area) store(r *ui.Request) (outcome, error) {
	content, err := readContent(r, savesDraft(r))
	if err != nil {
		return outcome{}, err
	}
	if err := a.checkPaywall(r, content); err != nil {
		return outcome{}, err
	}
	if r.Form.Get("id") == "" && !r.Form.Has("overwrite") {
		content.ClientKey = r.Form.Get("client_key")
		return a.create(r, content, false)
	}

	current, err := a.edited(r)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		// It was deleted elsewhere. Saving changes must not bring it back for its readers.
		content.ClientKey = r.Form.Get("client_key")
		if r.Form.Has("published") {
			content.Draft, content.Unfinished = true, true
		}
		return a.create(r, content, true)
	case err != nil:
		return outcome{}, err
	case wouldGoLive(r, current) && r.Form.Get("overwrite") == ui.Number(current.Version):
		// Only the conflict with this version offered a new draft. An earlier one offered to replace.
		keepNarrower(&content, current.Card)
		return a.create(r, content, true)
	case wouldGoLive(r, current), tooLateToSchedule(r, current) && !r.Form.Has("overwrite"):
		return outcome{}, fault.ErrStale
	}
	return a.replace(r, content, current)
}

func (a Area) replace(r *ui.Request, content post.Content, current *post.Post) (outcome, error) {
	version, err := strconv.ParseInt(cmp.Or(r.Form.Get("overwrite"), r.Form.Get("version")), 10, 64)
	if err != nil {
		return outcome{}, fault.ErrStale
	}
	if savesInPlace(r) && current.State == access.Draft {
		content.Draft = true // it may have been scheduled when the form was loaded
	}
	omitted, refusal := a.readSettings(r, &content, current.Card)
	counts := func(d ui.Difference) bool { return !omitted.has(d.Field) }
	overwrites := r.Form.Has("overwrite")
	switch {
	case overwrites:
		keepNarrower(&content, current.Card)
	case version < current.Version && !slices.ContainsFunc(differences(r, current), counts):
		version = current.Version // both sides say the same, as after a lost reply
	}
	if version != current.Version {
		return outcome{}, fault.ErrStale // before its time is judged, or a series made for it
	}
	if refusal != nil {
		return outcome{}, refusal
	}
	err = a.startSeries(r, &content)
	if err != nil {
		return outcome{}, err
	}
	p, err := a.Posts.Edit(r.Ctx, r.Viewer, current.ID, post.Replace(content, version))
	return outcome{Post: p, wasOut: overwrites && current.State == access.Published, omitted: omitted}, err
}

func (a Area) create(r *ui.Request, content post.Content, asNew bool) (outcome, error) {
	content.Draft = content.Draft || savesInPlace(r)
	omitted, err := a.readSettings(r, &content, &post.Card{})
	if err != nil {
		return outcome{}, err
	}
	err = a.startSeries(r, &content)
	if err != nil {
		return outcome{}, err
	}
	p, err := a.Posts.Submit(r.Ctx, r.Viewer, content)
	return outcome{Post: p, asNew: asNew, omitted: omitted}, err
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
