package shop

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

// showOrder shows an order's page, with the refusal of one of its forms if there is one.
func (a Area) showOrder(r *ui.Request, refusal error) error {
	o, err := a.Drops.Order(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	returned := r.Query("returned") == "1"
	if returned {
		if err := a.Drops.CheckOnReturn(r.Ctx, r.Viewer, o); err != nil {
			return err
		}
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, orderView(r.View(), o, returned, form))
}

func (a Area) checkout(r *ui.Request) error {
	address, err := a.Drops.Checkout(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return a.showOrder(r, err)
	}
	return r.Leave("Stripe", address)
}

// changeOrder leads on to the page that the form names, or else to the order.
func (a Area) changeOrder(change func(context.Context, access.Viewer, id.ID) (*drop.Order, error)) ui.Handler {
	return func(r *ui.Request) error {
		if _, err := change(r.Ctx, r.Viewer, r.ID()); err != nil {
			return a.showOrder(r, err)
		}
		return r.Redirect(r.Next(site.Order(r.ID())), "")
	}
}

func (a Area) settleOrder(r *ui.Request) error {
	return a.changeOrder(func(ctx context.Context, v access.Viewer, order id.ID) (*drop.Order, error) {
		return a.Drops.Settle(ctx, v, order, r.Form.Get("outcome"))
	})(r)
}

func (a Area) shipOrder(r *ui.Request) error {
	return a.changeOrder(func(ctx context.Context, v access.Viewer, order id.ID) (*drop.Order, error) {
		return a.Drops.Ship(ctx, v, order, r.Form.Get("carrier"), r.Form.Get("tracking"))
	})(r)
}

func (a Area) confirmRefund(r *ui.Request) error {
	o, err := a.Drops.Order(r.Ctx, r.Viewer, r.ID())
	if err != nil || !o.Sale.ManagedBy(r.Viewer) {
		return fault.ErrForbidden.Unless(err)
	}
	var shipped, unshipped int64
	if o.State == drop.Paid && o.Shipment != nil {
		shipped = o.Quantity
	} else if o.State == drop.Paid {
		unshipped = o.Quantity
	}
	withdrawn, err := a.Drops.WouldWithdraw(r.Ctx, r.Viewer, o.Sale.ID, shipped, unshipped)
	if err != nil {
		return err
	}
	return r.Render(confirmRefundPage(r.View(), o, withdrawn, ui.LocalURL(r.Query("next"), site.Order(o.ID))))
}
