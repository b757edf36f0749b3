package shop

import (
	"errors"
	"net/url"
	"strconv"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

func (a Area) newDrop(r *ui.Request) error {
	if !r.Viewer.Role.Sells() {
		return fault.ErrForbidden
	}
	return a.showSellForm(r, url.Values{
		"currency": {r.Language().T("sell.default_currency")}, "payment": {drop.Manual}, "time_zone": {"UTC"},
		"pay_within_seconds": {seconds(drop.DefaultPayWithin)},
	}, nil)
}

func (a Area) createDrop(r *ui.Request) error {
	offer, err := readSellForm(r, drop.NewOffer())
	if err != nil {
		return a.refuseSellForm(r, err)
	}
	stock, err := r.Uint("stock")
	if err != nil {
		return a.refuseSellForm(r, err)
	}
	offer.Variants = []drop.Variant{{Units: stock}}
	d, err := a.Drops.Create(r.Ctx, r.Viewer, offer, r.Form["codes"])
	if err != nil {
		return a.refuseSellForm(r, err)
	}
	return r.Redirect(site.Drop(d.ID), "published")
}

func (a Area) editDrop(r *ui.Request) error {
	sale, offer, err := a.Drops.Offer(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	values, err := sellFormValues(offer)
	if err != nil {
		return err
	}
	values.Set("version", ui.Number(sale.Version))
	return a.showSellForm(r, values, nil)
}

func (a Area) saveDrop(r *ui.Request) error {
	_, old, err := a.Drops.Offer(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return a.refuseSellForm(r, err)
	}
	offer, err := readSellForm(r, old)
	if err != nil {
		return a.refuseSellForm(r, err)
	}
	version, err := strconv.ParseInt(r.Form.Get("version"), 10, 64)
	if err != nil {
		return a.refuseSellForm(r, fault.ErrStale)
	}
	replace := func(o *drop.Offer) error {
		*o = offer
		return nil
	}
	if _, err := a.Drops.Edit(r.Ctx, r.Viewer, r.ID(), version, replace, nil); err != nil {
		return a.refuseSellForm(r, err)
	}
	return r.Redirect(site.Drop(r.ID()), "saved")
}

func (a Area) refuseSellForm(r *ui.Request, refusal error) error {
	return a.showSellForm(r, r.Form, refusal)
}

// showSellForm shows the form. A stale one gets the present version, so that the seller,
// who is told so, can replace it by saving again; reloading would lose their text.
func (a Area) showSellForm(r *ui.Request, values url.Values, refusal error) error {
	selling, seller, stale := sellState{Drop: r.ID(), Fresh: refusal == nil && r.ID() == 0}, r.Viewer.ID, false
	if selling.Drop != 0 {
		switch d, err := a.Drops.Peek(r.Ctx, r.Viewer, selling.Drop); {
		case err == nil:
			seller, selling.Started = d.SellerID, d.State != drop.Upcoming
			stale = errors.Is(refusal, fault.ErrStale)
			if stale {
				values.Set("version", ui.Number(d.Version))
			}
		case refusal == nil:
			return err
		}
	}
	allowed, err := a.Billing.MayUseStripe(r.Ctx, seller)
	r.LogError(err)
	selling.Stripe = allowed || values.Get("payment") == drop.Stripe
	form := r.NewForm(refusal)
	form.Values = values
	if stale {
		form.Problem = r.Language().T("sell.conflict")
	}
	return r.RenderForm(form, sellPage(r.View(), form, selling))
}
