package editor

import (
	"errors"
	"net/url"
	"strconv"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// history is a post's revisions, one of which is compared with the post as it is now.
type history struct {
	Post        *post.Post
	Revisions   []*post.Revision // the current one first
	Chosen      *post.Revision   // nil if there is no earlier one
	Differences []ui.Difference
}

func (h history) path() string { return site.Post(h.Post.ID) + "/revisions" }

func (a Area) revisions(r *ui.Request) error { return a.showRevisions(r, r.Query("version"), nil) }

// showRevisions compares a version, or else the latest earlier one.
func (a Area) showRevisions(r *ui.Request, version string, refusal error) error {
	p, err := a.Posts.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	h := history{Post: p}
	h.Revisions, err = a.Posts.History(r.Ctx, r.Viewer, p.ID)
	if err != nil {
		return err
	}
	if version == "" && len(h.Revisions) > 1 {
		version = ui.Number(h.Revisions[1].Version)
	}
	if version != "" {
		number, err := strconv.ParseInt(version, 10, 64)
		if err != nil {
			return fault.ErrNotFound
		}
		h.Chosen, err = a.Posts.Revision(r.Ctx, r.Viewer, p.ID, number)
		if err != nil {
			return err
		}
		earlier := url.Values{"title": {h.Chosen.Title}, "summary": {h.Chosen.Summary}, "body": {h.Chosen.Body}}
		h.Differences = ui.Compare([]string{"title", "summary", "body"}, earlier, editorValues(p))
	}
	form := r.NewForm(refusal)
	if errors.Is(refusal, fault.ErrStale) {
		form.Problem = r.Language().T("revisions.stale")
	}
	return r.RenderForm(form, revisionsPage(r.View(), form, h))
}

func (a Area) restore(r *ui.Request) error {
	seen := r.Int("seen")
	p, err := a.Posts.Restore(r.Ctx, r.Viewer, r.ID(), r.Int("version"), &seen)
	if err != nil {
		return a.showRevisions(r, r.Form.Get("version"), err)
	}
	return r.Redirect(site.Post(p.ID)+"/edit", "restored")
}

func (a Area) deleteRevisions(r *ui.Request) error {
	err := a.Posts.DeleteRevisions(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Redirect(site.Post(r.ID())+"/revisions", "revisions_deleted")
}
