package web

import (
	"context"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) orderRoutes() {
	w.handle("GET /me/orders", server.Members, (*visit).myOrders)
	w.handle("GET /orders/{id}", server.Members, func(v *visit) error { return v.showOrder(nil) })
	w.handle("POST /orders/{id}/checkout", server.Members, (*visit).checkout)
	w.handle("POST /orders/{id}/cancel", server.Members, changeOrder(w.Drops.Cancel))
	w.handle("POST /orders/{id}/claim-paid", server.Members, changeOrder(w.Drops.Claim))
	w.handle("POST /orders/{id}/mark-paid", server.Members, changeOrder(w.Drops.MarkPaid))
	w.handle("GET /orders/{id}/refund", server.Members, (*visit).confirmRefund)
	w.handle("POST /orders/{id}/refund", server.Members, changeOrder(w.Drops.Refund))
}

func (v *visit) myOrders() error {
	list, err := v.Drops.MyOrders(v.ctx, v.viewer, v.paging())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.MyOrders(f, view.Orders{Items: list.Items, More: v.nextPage(list.Next)})
	})
}

// showOrder shows an order's page, with the refusal of one of its forms if there is one.
func (v *visit) showOrder(refusal error) error {
	o, err := v.Drops.Order(v.ctx, v.viewer, v.id())
	returned := v.query("returned") == "1"
	if err == nil && returned {
		err = v.Drops.Returned(v.ctx, v.viewer, o)
	}
	if err != nil {
		return err
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component { return view.Order(f, o, returned, form) })
}

func (v *visit) checkout() error {
	address, err := v.Drops.Checkout(v.ctx, v.viewer, v.id())
	if err != nil {
		return v.showOrder(err)
	}
	return v.goTo(address, "")
}

// changeOrder leads on to the page that the form names, or else to the order.
func changeOrder(change func(context.Context, access.Viewer, id.ID) (*drop.Order, error)) func(*visit) error {
	return func(v *visit) error {
		if _, err := change(v.ctx, v.viewer, v.id()); err != nil {
			return v.showOrder(err)
		}
		return v.goTo(local(v.form.Get("next"), site.Order(v.id())), "")
	}
}

func (v *visit) confirmRefund() error {
	o, err := v.Drops.Order(v.ctx, v.viewer, v.id())
	if err != nil || !o.Sale.ManagedBy(v.viewer) {
		return fault.ErrForbidden.Unless(err)
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.ConfirmRefund(f, o, local(v.query("next"), site.Order(o.ID)))
	})
}
