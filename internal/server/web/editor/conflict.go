package editor

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// comparedFields are what an author decides in the editor.
var comparedFields = []string{
	"title", "body", "summary", "tags", "section", "visibility", "comments_closed", "cover_id", "video_id", "media_ids",
	"slug", "language", "series_id", "publish_at", "tier_id", "question",
}

// differences compares the form with a saved post. Both times are on the clocks of the form's zone.
func differences(r *ui.Request, current *post.Post) []ui.Difference {
	saved := editorValues(current)
	zone, err := zoneOf(r)
	if err == nil && !current.PublishAt.IsZero() {
		saved.Set("publish_at", current.PublishAt.In(zone).Format(ui.LocalTimeLayout))
	}
	return ui.Compare(comparedFields, saved, r.Form)
}

// nameChoices puts the names of series and tiers in place of their ids.
func (a Area) nameChoices(r *ui.Request, all []ui.Difference) error {
	series, err := a.Posts.SeriesBy(r.Ctx, r.Viewer, r.Viewer.ID)
	if err != nil {
		return err
	}
	tiers, err := a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	names := map[string]string{}
	for _, s := range series {
		names[s.ID.String()] = s.Title
	}
	for _, t := range tiers {
		names[t.ID.String()] = r.View().TierName(t)
	}
	for i, d := range all {
		if d.Field == "series_id" || d.Field == "tier_id" {
			all[i].Saved, all[i].Mine = names[d.Saved], names[d.Mine]
		}
	}
	return nil
}

// widens reports whether an audience lets in anyone whom a saved post's does not.
func widens(mine access.Visibility, tier id.ID, saved *post.Card) bool {
	return !mine.Within(saved.Chosen) || mine == access.Paid && saved.TierID != 0 && tier != saved.TierID
}

// keepNarrower lets a stale copy that replaces a saved post keep its own audience only if that lets in nobody new.
func keepNarrower(c *post.Content, saved *post.Card) {
	if widens(access.Visibility(c.Visibility), c.TierID, saved) {
		c.Visibility, c.TierID = string(saved.Chosen), saved.TierID
	}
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
		Differences: differences(r, current), AsNewDraft: wouldGoLive(r, current),
		Published: current.State != access.Draft && !current.Scheduled() &&
			(!r.Form.Has("published") || r.Form.Has("scheduled")),
	}
	if c.Published && current.State == access.Published && (r.Form.Has("scheduled") || asksForTime(r)) {
		c.TooLate, c.OnTime = true, cameOutOnTime(r, current)
		c.Differences = slices.DeleteFunc(c.Differences, func(d ui.Difference) bool { return d.Field == "publish_at" })
	}
	err = a.nameChoices(r, c.Differences)
	if err != nil {
		return err
	}
	mine := access.Visibility(r.Form.Get("visibility"))
	if !c.AsNewDraft && widens(mine, id.OrNone(r.Form.Get("tier_id")), current.Card) {
		c.SavedAudience = current.Chosen
	}
	message := r.Language().T("editor.conflict")
	if c.TooLate {
		message = r.Language().T("conflict.out")
	} else if c.AsNewDraft {
		message = r.Language().T("conflict.not_saved")
	}
	if !r.WantsJSON() {
		form := r.NewForm(fault.ErrStale)
		form.Problem = message
		return a.showEditor(r, form, editorState{Conflict: c})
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
	if pressedButton(r) == "unschedule" {
		return current.State == access.Published
	}
	return savesDraft(r) && current.State != access.Draft
}

// tooLateToSchedule reports whether the form gives a time to a post that is out.
func tooLateToSchedule(r *ui.Request, current *post.Post) bool {
	return asksForTime(r) && current.State == access.Published
}

// cameOutOnTime reports whether a published post waited for the time that it had when the form was loaded.
func cameOutOnTime(r *ui.Request, current *post.Post) bool {
	due, err := strconv.ParseInt(r.Form.Get("scheduled"), 10, 64)
	return err == nil && current.PublishedAt.Unix() >= due
}

// conflict is how a stale copy of a post differs from the saved one.
type conflict struct {
	Current     *post.Post
	Action      string // that was refused
	Differences []ui.Difference
	Published   bool // since the copy was loaded
	TooLate     bool // the copy has a time, which can no longer be kept
	OnTime      bool // the post came out as it was scheduled
	AsNewDraft  bool // the copy is a draft, and so cannot replace it
	// SavedAudience is set if replacing will not take the copy's wider audience.
	SavedAudience access.Visibility
}

// conflictReply is an error with the table of differences.
type conflictReply struct {
	ui.ErrorReply

	HTML string `json:"html"`
}
