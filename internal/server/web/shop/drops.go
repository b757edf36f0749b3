package shop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

const (
	// currentDrops lead the list of all; the side column has room for sideDrops.
	currentDrops = 12
	sideDrops    = 3
)

func (a Area) allDrops(r *ui.Request) error {
	current, err := a.Drops.Current(r.Ctx, r.Viewer, currentDrops)
	if err != nil {
		return fmt.Errorf("list the current drops: %w", err)
	}
	list, err := a.Drops.List(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return fmt.Errorf("list drops: %w", err)
	}
	list.Items = slices.DeleteFunc(list.Items, func(d *drop.Drop) bool {
		return slices.ContainsFunc(current, func(c *drop.Drop) bool { return c.ID == d.ID })
	})
	if r.Query("cursor") != "" {
		current = nil
	}
	return r.Render(allDropsPage(r.View(), current, ui.Paged(r, list)))
}

func (a Area) sellerDrops(r *ui.Request) error {
	seller, err := r.Person()
	if err != nil {
		return err
	}
	list, err := a.Drops.By(r.Ctx, r.Viewer, seller, r.Paging())
	if err != nil {
		return err
	}
	var stripe *bool
	if r.Viewer.Role == access.Admin && a.Billing.HasStripe() {
		allowed, err := a.Billing.MayUseStripe(r.Ctx, seller.ID)
		if err != nil {
			return err
		}
		stripe = &allowed
	}
	return r.Render(sellerDropsPage(r.View(), seller, ui.Paged(r, list), stripe))
}

// showDrop shows a drop's page, with the refusal of one of its forms if there is one.
func (a Area) showDrop(r *ui.Request, refusal error) error {
	if refusal != nil && r.WantsJSON() {
		return refusal // in a rush, a refusal must cost no query
	}
	d, err := a.Drops.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	mine, err := a.Drops.BuyerStatus(r.Ctx, r.Viewer, d)
	if err != nil {
		return err
	}
	r.Cacheable = true
	form := r.NewCaptchaForm(refusal, d.Captcha && r.Viewer.SignedIn())
	v, b := r.View(), newBuyer(r, d, mine, form)
	if name := d.Variant(b.Variant).Name; name != "" && errors.Is(refusal, drop.ErrSoldOut) {
		b.Form.Problem = v.T("drop.variant_sold_out", name)
	}
	return r.RenderForm(form, dropPage(v, b))
}

func (a Area) backToDrop(r *ui.Request, refusal error, notice string) error {
	if refusal != nil {
		return a.showDrop(r, refusal)
	}
	return r.Redirect(site.Drop(r.ID()), notice)
}

func (a Area) sidePanel(r *ui.Request) (templ.Component, error) {
	drops, err := a.Drops.Current(r.Ctx, r.Viewer, sideDrops)
	if err != nil {
		return nil, fmt.Errorf("list the current drops: %w", err)
	}
	return dropsPanel(r.View(), drops), nil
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
