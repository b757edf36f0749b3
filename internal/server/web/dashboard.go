package web

import (
	"github.com/a-h/templ"

	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) dashboardRoutes() {
	w.handle("GET /drops/{id}/dashboard", server.Members, func(v *visit) error { return v.dashboard(nil) })
	w.handleUpTo(server.MaxLargeBody, "POST /drops/{id}/stock", server.Members, (*visit).addStock)
	w.handle("GET /drops/{id}/end", server.Members, confirmOnDrop(view.ConfirmEnd))
	w.handle("POST /drops/{id}/end", server.Members, (*visit).endDrop)
	w.handle("GET /drops/{id}/delete", server.Members, confirmOnDrop(view.ConfirmDeleteDrop))
	w.handle("POST /drops/{id}/delete", server.Members, (*visit).deleteDrop)
	w.handle("GET /u/{name}/takings", server.Members, (*visit).takings)
	w.handle("POST /u/{name}/stripe", server.Members, (*visit).setStripe)
	w.handleDownload("GET /drops/{id}/orders.csv", (*visit).exportOrders)
}

// dashboard shows the seller's page, with the refusal of one of its forms if there is one.
func (v *visit) dashboard(refusal error) error {
	only := v.query("state")
	list, err := v.Drops.Orders(v.ctx, v.viewer, v.id(), only, v.paging())
	if err != nil {
		return err
	}
	d, err := v.Drops.Peek(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	orders := view.Orders{Items: list.Items, Only: only}
	if list.Next != "" {
		orders.More = view.DashboardURL(d.ID, only, list.Next)
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component { return view.Dashboard(f, d, orders, form) })
}

func (v *visit) addStock() error {
	units, err := v.whole("stock")
	if err == nil {
		_, err = v.Drops.AddStock(v.ctx, v.viewer, v.id(), units, v.form["codes"])
	}
	if err != nil {
		return v.dashboard(err)
	}
	return v.goTo(view.DashboardURL(v.id(), "", ""), "stock_added")
}

func confirmOnDrop(content func(*view.Frame, *drop.Sale) templ.Component) func(*visit) error {
	return func(v *visit) error {
		sale, _, err := v.Drops.Offer(v.ctx, v.viewer, v.id())
		if err != nil {
			return err
		}
		return v.show(func(f *view.Frame) templ.Component { return content(f, sale) })
	}
}

func (v *visit) endDrop() error {
	if _, err := v.Drops.End(v.ctx, v.viewer, v.id()); err != nil {
		return v.dashboard(err)
	}
	return v.goTo(view.DashboardURL(v.id(), "", ""), "sale_ended")
}

func (v *visit) deleteDrop() error {
	if err := v.Drops.Delete(v.ctx, v.viewer, v.id()); err != nil {
		return v.dashboard(err)
	}
	return v.goTo("/drops", "deleted")
}

func (v *visit) exportOrders() error {
	table, err := v.Drops.Export(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	server.SendDownload(v.w, v.r, "orders-"+v.id().String()+".csv", table)
	return nil
}

func (v *visit) takings() error {
	seller, err := v.Drops.Seller(v.ctx, v.viewer, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	list, err := v.Drops.Statement(v.ctx, v.viewer, seller, v.paging())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.Takings(f, seller, list.Items, v.nextPage(list.Next)) })
}

func (v *visit) setStripe() error {
	name := v.r.PathValue("name")
	if err := v.Moderation.SetStripe(v.ctx, v.viewer, name, v.on()); err != nil {
		return err
	}
	return v.goTo(site.Profile(name)+"/drops", "saved")
}
