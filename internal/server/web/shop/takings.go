package shop

import (
	"plaza/internal/core/site"
	"plaza/internal/server/web/ui"
)

func (a Area) takings(r *ui.Request) error {
	seller, err := a.Drops.Seller(r.Ctx, r.Viewer, r.PathValue("name"))
	if err != nil {
		return err
	}
	list, err := a.Drops.Statement(r.Ctx, r.Viewer, seller, r.Paging())
	if err != nil {
		return err
	}
	return r.Render(takingsPage(r.View(), seller, ui.Paged(r, list)))
}

func (a Area) setStripe(r *ui.Request) error {
	name := r.PathValue("name")
	if err := a.Admin.SetStripe(r.Ctx, r.Viewer, name, r.On()); err != nil {
		return err
	}
	return r.Redirect(site.Profile(name)+"/drops", "saved")
}
