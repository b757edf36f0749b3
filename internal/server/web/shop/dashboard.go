package shop

import (
	"github.com/a-h/templ"

	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// dashboard shows the seller's page, with the refusal of one of its forms if there is one.
func (a Area) dashboard(r *ui.Request, refusal error) error {
	only := r.Query("state")
	list, err := a.Drops.Orders(r.Ctx, r.Viewer, r.ID(), only, r.Paging())
	if err != nil {
		return err
	}
	d, err := a.Drops.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	orders := orderList{List: ui.List[*drop.Order]{Items: list.Items}, Only: only}
	if list.Next != "" {
		orders.More = dashboardURL(d.ID, only, list.Next)
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, dashboardPage(r.View(), d, orders, form))
}

func (a Area) addStock(r *ui.Request) error {
	units, err := r.Uint("stock")
	if err != nil {
		return a.dashboard(r, err)
	}
	if _, err := a.Drops.AddStock(r.Ctx, r.Viewer, r.ID(), 0, units, r.Form["codes"]); err != nil {
		return a.dashboard(r, err)
	}
	return r.Redirect(dashboardURL(r.ID(), "", ""), "stock_added")
}

func (a Area) confirmOnDrop(content func(*ui.View, *drop.Sale) templ.Component) ui.Handler {
	return func(r *ui.Request) error {
		sale, _, err := a.Drops.Offer(r.Ctx, r.Viewer, r.ID())
		if err != nil {
			return err
		}
		return r.Render(content(r.View(), sale))
	}
}

func (a Area) endDrop(r *ui.Request) error {
	if _, err := a.Drops.End(r.Ctx, r.Viewer, r.ID()); err != nil {
		return a.dashboard(r, err)
	}
	return r.Redirect(dashboardURL(r.ID(), "", ""), "sale_ended")
}

func (a Area) deleteDrop(r *ui.Request) error {
	if err := a.Drops.Delete(r.Ctx, r.Viewer, r.ID()); err != nil {
		return a.dashboard(r, err)
	}
	return r.Redirect("/drops", "deleted")
}

func (a Area) exportOrders(r *ui.Request) error {
	table, err := a.Desk.Export(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	server.SendDownload(r.W, r.HTTP, "orders-"+r.ID().String()+".csv", table)
	return nil
}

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
