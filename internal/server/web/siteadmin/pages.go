package siteadmin

import (
	"errors"
	"net/url"

	"plaza/internal/core/fault"
	"plaza/internal/feature/sitepage"
	"plaza/internal/server/web/ui"
)

const pagesPath = "/admin/pages"

func editURL(p *sitepage.Page) string { return pagesPath + "/" + p.ID.String() }

func (a Area) showPages(r *ui.Request, menu ui.Form) error {
	pages, err := a.Pages.List(r.Ctx)
	if err != nil {
		return err
	}
	return r.RenderForm(menu, pagesPage(r.View(), pages, menu))
}

func readDraft(r *ui.Request) sitepage.Draft {
	return sitepage.Draft{
		Title: r.Form.Get("title"), Body: r.Form.Get("body"), Slug: r.Form.Get("slug"), Version: r.Int("version"),
		AddToMenu: r.Form.Has("add_to_menu"),
	}
}

func newPage(r *ui.Request, refusal error) error {
	form := r.FormOr(refusal, url.Values{})
	return r.RenderForm(form, pageEditor(r.View(), nil, form, nil))
}

func (a Area) addPage(r *ui.Request) error {
	p, err := a.Pages.Add(r.Ctx, r.Viewer, readDraft(r))
	if err != nil {
		return newPage(r, err)
	}
	return r.Redirect(p.Path(), "saved")
}

// editPage shows a stale form what has changed, and gives it the present version to overrule that.
func (a Area) editPage(r *ui.Request, refusal error) error {
	p, err := a.Pages.Get(r.Ctx, r.Viewer, r.ID())
	if errors.Is(err, fault.ErrNotFound) && refusal != nil { // the text can still become a new page
		r.Form.Del("version")
		return newPage(r, errPageGone)
	}
	if err != nil {
		return err
	}
	saved := url.Values{"title": {p.Title}, "body": {p.Body}, "slug": {p.Slug}, "version": {ui.Number(p.Version)}}
	var conflicts []ui.Difference
	if errors.Is(refusal, fault.ErrStale) {
		refusal, conflicts = errChanged, ui.Compare([]string{"title", "body", "slug"}, saved, r.Form)
		r.Form.Set("version", saved.Get("version"))
	}
	form := r.FormOr(refusal, saved)
	return r.RenderForm(form, pageEditor(r.View(), p, form, conflicts))
}

var errPageGone = fault.New(fault.NotFound, "page_deleted",
	"This page has been deleted. Save again to make a new one with your text.")

func (a Area) replacePage(r *ui.Request) error {
	p, err := a.Pages.Replace(r.Ctx, r.Viewer, r.ID(), readDraft(r))
	if err != nil {
		return a.editPage(r, err)
	}
	return r.Redirect(p.Path(), "saved")
}

func (a Area) confirmDeletePage(r *ui.Request) error {
	p, err := a.Pages.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	v := r.View()
	return r.Render(ui.ConfirmPage(v, ui.Confirmation{
		Action: editURL(p) + "/delete", Back: editURL(p), Symbol: "trash", Title: v.T("siteadmin.delete_page", p.Title),
		Lead: v.T("siteadmin.delete_page_lead"), Yes: v.T("post.delete"),
	}))
}

func (a Area) deletePage(r *ui.Request) error {
	if err := a.Pages.Delete(r.Ctx, r.Viewer, r.ID()); err != nil {
		return err
	}
	return r.Redirect(pagesPath, "deleted")
}
