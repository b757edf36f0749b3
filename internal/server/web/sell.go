package web

import (
	"errors"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) sellRoutes() {
	w.handle("GET /drops/new", server.Members, (*visit).newDrop)
	w.handleWriting(server.MaxLargeBody, "POST /drops/new", (*visit).createDrop, (*visit).refuseOffer)
	w.handle("GET /drops/{id}/edit", server.Members, (*visit).editDrop)
	w.handleWriting(server.MaxLargeBody, "POST /drops/{id}/edit", (*visit).saveDrop, (*visit).refuseOffer)
}

func (v *visit) newDrop() error {
	if !v.viewer.Role.Sells() {
		return fault.ErrForbidden
	}
	currency := "USD"
	if v.language().Code == "zh" {
		currency = "CNY"
	}
	return v.showOffer(url.Values{
		"currency": {currency}, "payment": {drop.Manual}, "time_zone": {"UTC"}, "pay_within_seconds": {seconds(drop.DefaultPayWithin)},
	}, nil)
}

func (v *visit) createDrop() error {
	offer, err := v.readOffer(drop.Offer{})
	if err != nil {
		return v.refuseOffer(err)
	}
	stock, err := v.whole("stock")
	if err != nil {
		return v.refuseOffer(err)
	}
	d, err := v.Drops.Create(v.ctx, v.viewer, offer, stock, v.form["codes"])
	if err != nil {
		return v.refuseOffer(err)
	}
	return v.goTo(site.Drop(d.ID), "published")
}

func (v *visit) editDrop() error {
	sale, offer, err := v.Drops.Offer(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	values, err := offerValues(offer)
	if err != nil {
		return err
	}
	values.Set("version", strconv.FormatInt(sale.Version, 10))
	return v.showOffer(values, nil)
}

func (v *visit) saveDrop() error {
	_, old, err := v.Drops.Offer(v.ctx, v.viewer, v.id())
	if err != nil {
		return v.refuseOffer(err)
	}
	offer, err := v.readOffer(old)
	if err != nil {
		return v.refuseOffer(err)
	}
	version, err := strconv.ParseInt(v.form.Get("version"), 10, 64)
	if err != nil {
		return v.refuseOffer(fault.ErrStale)
	}
	if _, err := v.Drops.Edit(v.ctx, v.viewer, v.id(), version, func(o *drop.Offer) { *o = offer }); err != nil {
		return v.refuseOffer(err)
	}
	return v.goTo(site.Drop(v.id()), "saved")
}

func (v *visit) refuseOffer(refusal error) error { return v.showOffer(v.form, refusal) }

// showOffer shows the form. A stale one gets the present version, so that the seller,
// who is told so, can replace it by saving again; reloading would lose their text.
func (v *visit) showOffer(values url.Values, refusal error) error {
	selling, seller, stale := view.Selling{Drop: v.id(), Fresh: refusal == nil && v.id() == 0}, v.viewer.ID, false
	if selling.Drop != 0 {
		switch d, err := v.Drops.Peek(v.ctx, v.viewer, selling.Drop); {
		case err == nil:
			seller, selling.Started = d.SellerID, d.State != drop.Upcoming
			if stale = errors.Is(refusal, fault.ErrStale); stale {
				values.Set("version", strconv.FormatInt(d.Version, 10))
			}
		case refusal == nil:
			return err
		}
	}
	allowed, err := v.Drops.MayUseStripe(v.ctx, seller)
	v.note(err)
	selling.Stripe = allowed || values.Get("payment") == drop.Stripe
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		if form.Values = values; stale {
			form.Problem = f.T("sell.conflict")
		}
		return view.Sell(f, form, selling)
	})
}
