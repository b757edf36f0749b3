package editor

import (
	"fmt"
	"net/http"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// comparedFields are what an author decides in the editor.
var comparedFields = []string{
	"title", "body", "summary", "tags", "section", "visibility", "comments_closed", "cover_id", "video_id", "media_ids",
}

// narrower returns the audience of a stale copy that replaces a saved one. It is the
// copy's only if that lets in nobody new.
func narrower(saved access.Visibility, mine string) string {
	if access.Visibility(mine).Within(saved) {
		return mine
	}
	return string(saved)
}

// showConflict tells the author of a stale copy what differs, and lets them replace the
// saved version knowingly. The general advice, to reload, would lose their text.
func (a Area) showConflict(r *ui.Request) error {
	current, err := a.edited(r)
	if err != nil {
		return a.refuseEdit(r, err)
	}
	c := &conflict{
		Current: current, Action: pressedButton(r),
		Differences: ui.Compare(comparedFields, editorValues(current), r.Form),
		Published:   current.State != access.Draft && !r.Form.Has("published"), AsNewDraft: wouldGoLive(r, current),
	}
	if mine := r.Form.Get("visibility"); !c.AsNewDraft && narrower(current.Chosen, mine) != mine {
		c.SavedAudience = current.Chosen
	}
	message := r.Language().T("editor.conflict")
	if c.AsNewDraft {
		message = r.Language().T("conflict.not_saved")
	}
	if !r.WantsJSON() {
		form := r.NewForm(fault.ErrStale)
		form.Problem = message
		return r.RenderForm(form, editorPage(r.View(), form, editorState{Conflict: c}))
	}
	if err := r.View().LoadSections(); err != nil {
		return fmt.Errorf("load the sections: %w", err)
	}
	html, err := r.Fragment(conflictNotice(r.View(), c))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusConflict, conflictReply{ui.ErrorReply{Code: fault.ErrStale.Code, Message: message}, html})
}

// wouldGoLive reports whether the form saves a draft over a post that has been published meanwhile.
func wouldGoLive(r *ui.Request, current *post.Post) bool {
	return savesDraft(r) && current.State != access.Draft
}

// conflict is how a stale copy of a post differs from the saved one.
type conflict struct {
	Current     *post.Post
	Action      string // that was refused
	Differences []ui.Difference
	Published   bool // since the copy was loaded
	AsNewDraft  bool // the copy is a draft, and so cannot replace it
	// SavedAudience is set if replacing will not take the copy's wider audience.
	SavedAudience access.Visibility
}

// conflictReply is an error with the table of differences.
type conflictReply struct {
	ui.ErrorReply

	HTML string `json:"html"`
}
