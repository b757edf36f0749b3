package shop

import (
	"net/url"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/postal"
	"plaza/internal/core/site"
	"plaza/internal/server/web/ui"
)

const addressPath = "/me/address"

// addressState is what the page of the saved address shows around its form.
type addressState struct {
	Saved    postal.Address
	Next     string // where the buyer came from, if anywhere
	ReadOnly bool   // a banned member may only read and delete it
}

func (a Area) showAddress(r *ui.Request, refusal error) error {
	saved, err := a.Addresses.Saved(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	state := addressState{Saved: saved, Next: r.Next(""), ReadOnly: r.Viewer.May(access.Browse) != nil}
	if refusal == nil {
		state.Next = ui.LocalURL(r.Query("next"), "")
		form.Values = addressValues(saved, addressPrefix)
		if saved == (postal.Address{}) {
			form.Values = url.Values{addressPrefix + "country": {r.Query("country")}}
		}
	}
	return r.RenderForm(form, addressPage(r.View(), form, state))
}

func (a Area) saveAddress(r *ui.Request) error {
	// Cleaning it here makes a fault name the field as the form does.
	address, err := readAddress(r, addressPrefix).Clean(addressPrefix)
	if err != nil {
		return a.showAddress(r, err)
	}
	_, err = a.Addresses.Save(r.Ctx, r.Viewer, address)
	if err != nil {
		return a.showAddress(r, err)
	}
	next := r.Next(addressPath)
	if strings.HasPrefix(next, "/drops/") { // that page shows the address, and a toast would cover its button
		return r.Redirect(next, "")
	}
	return r.Redirect(next, "address_saved")
}

func (a Area) deleteAddress(r *ui.Request) error {
	if err := a.Addresses.Delete(r.Ctx, r.Viewer); err != nil {
		return err
	}
	return r.Redirect(ui.WithNext(addressPath, r.Next("")), "address_deleted")
}

func (a Area) showOrderAddress(r *ui.Request, refusal error) error {
	o, err := a.Drops.Order(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	if refusal == nil && o.AddressRefusal() != nil {
		return a.showOrder(r, o.AddressRefusal())
	}
	form, next := r.NewForm(refusal), r.Next(site.Order(o.ID))
	if refusal == nil {
		form.Values, next = addressValues(o.Address, addressPrefix), ui.LocalURL(r.Query("next"), next)
	}
	return r.RenderForm(form, orderAddressPage(r.View(), o, form, next))
}

func (a Area) correctAddress(r *ui.Request) error {
	address, err := readAddress(r, addressPrefix).Clean(addressPrefix)
	if err != nil {
		return a.showOrderAddress(r, err)
	}
	_, err = a.Drops.CorrectAddress(r.Ctx, r.Viewer, r.ID(), address)
	if err != nil {
		return a.showOrderAddress(r, err)
	}
	return r.Redirect(r.Next(site.Order(r.ID())), "address_corrected")
}
