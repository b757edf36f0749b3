package shop

import (
	"errors"
	"net/url"
	"slices"
	"strconv"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// sellState is what the seller's form shows beside its values.
type sellState struct {
	Drop     id.ID // 0 for a new one
	Fresh    bool  // nothing has been typed, so the browser may choose the time zone
	Started  bool
	Zone     string // as it is stored
	Plain    bool   // it has no variants
	HasCodes bool
	Stripe   bool           // is among the ways to pay
	Courses  []*post.Series // that it could open
}

func (a Area) newDrop(r *ui.Request) error {
	if !r.Viewer.Role.Sells() {
		return fault.ErrForbidden
	}
	return a.showSellForm(r, url.Values{
		"currency": {r.Language().T("sell.default_currency")}, "payment": {drop.Manual}, "time_zone": {"UTC"},
		"pay_within_seconds": {seconds(drop.DefaultPayWithin)}, "mode": {drop.Rush}, "max_per_buyer": {"1"},
	}, nil)
}

func (a Area) createDrop(r *ui.Request) error {
	offer := drop.NewOffer()
	if err := readSellForm(r, &offer, false); err != nil {
		return a.refuseSellForm(r, err)
	}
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
	d, err := a.Drops.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	values, err := sellFormValues(offer, d.Variants, r.View().Code)
	if err != nil {
		return err
	}
	values.Set("version", ui.Number(sale.Version))
	return a.showSellForm(r, values, nil)
}

func (a Area) saveDrop(r *ui.Request) error {
	version, err := strconv.ParseInt(r.Form.Get("version"), 10, 64)
	if err != nil {
		version = -1 // which is stale
	}
	d, err := a.Drops.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return a.refuseSellForm(r, err)
	}
	read := func(o *drop.Offer) error { return readSellForm(r, o, d.State != drop.Upcoming) }
	if _, err := a.Drops.Edit(r.Ctx, r.Viewer, r.ID(), version, read, r.Form["codes"]); err != nil {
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
			selling.Plain, selling.HasCodes, selling.Zone = !d.HasVariants(), d.HasCodes, d.TimeZone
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
	series, err := a.Posts.SeriesBy(r.Ctx, r.Viewer, seller)
	r.LogError(err)
	selling.Courses = slices.DeleteFunc(series, func(s *post.Series) bool { return !s.Paid })
	form := r.NewForm(refusal)
	form.Values = values
	if stale {
		form.Problem = r.Language().T("sell.conflict")
	}
	return r.RenderForm(form, sellPage(r.View(), form, selling))
}
