package desk

import (
	"github.com/a-h/templ"

	"plaza/internal/core/id"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

func (a Area) addStock(r *ui.Request) error {
	l, err := a.readListing(r)
	if err != nil {
		return err
	}
	units, err := r.Uint("stock")
	if err != nil {
		return a.dashboard(r, err)
	}
	variant, err := id.ParseOptional("variant_id", r.Form.Get("variant_id"))
	if err != nil {
		return a.dashboard(r, err)
	}
	if _, err := a.Drops.AddStock(r.Ctx, r.Viewer, r.ID(), variant, units, r.Form["codes"]); err != nil {
		return a.dashboard(r, err)
	}
	return r.Redirect(l.url(), "stock_added")
}

func (a Area) confirmOnDrop(content func(*ui.View, *drop.Sale) templ.Component) ui.Handler {
	return func(r *ui.Request) error {
		sale, err := a.Drops.Managed(r.Ctx, r.Viewer, r.ID())
		if err != nil {
			return err
		}
		return r.Render(content(r.View(), sale))
	}
}

// endDraws reports whether ending a sale now makes a draw.
func endDraws(v *ui.View, s *drop.Sale) bool { return s.Mode == drop.Draw && !v.Now.Before(s.StartsAt) }

func (a Area) endDrop(r *ui.Request) error {
	d, err := a.Drops.End(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return a.dashboard(r, err)
	}
	if d.Mode == drop.Draw && d.Entries > 0 {
		return r.Redirect(listing{Drop: d.ID}.url(), "entries_closed")
	}
	return r.Redirect(listing{Drop: d.ID}.url(), "sale_ended")
}

func (a Area) deleteDrop(r *ui.Request) error {
	if err := a.Drops.Delete(r.Ctx, r.Viewer, r.ID()); err != nil {
		return a.dashboard(r, err)
	}
	return r.Redirect("/drops", "deleted")
}
