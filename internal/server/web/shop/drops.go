package shop

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/money"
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
	return r.RenderForm(form, dropPage(r.View(), d, mine, form))
}

func (a Area) backToDrop(r *ui.Request, refusal error) error {
	if refusal != nil {
		return a.showDrop(r, refusal)
	}
	return r.Redirect(site.Drop(r.ID()), "")
}

func (a Area) setWaiting(r *ui.Request) error {
	if !r.On() {
		return a.backToDrop(r, a.Drops.StopWaiting(r.Ctx, r.Viewer, r.ID(), 0))
	}
	return a.backToDrop(r, a.Drops.Wait(r.Ctx, r.Viewer, r.ID(), drop.Choice{}))
}

type passReply struct {
	Pass string `json:"pass"`
}

func (a Area) buyerPass(r *ui.Request) error {
	pass, err := a.Drops.Pass(r.Ctx, r.Viewer, r.ID(), r.Client().Captcha)
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, passReply{pass})
}

// buy gets the pass itself for a plain form, which has only one request.
func (a Area) buy(r *ui.Request) (err error) {
	pass := r.Form.Get("pass")
	if pass == "" {
		pass, err = a.Drops.Pass(r.Ctx, r.Viewer, r.ID(), r.Client().Captcha)
		if err != nil {
			return a.showDrop(r, err)
		}
	}
	request := drop.Request{Pass: pass, Note: r.Form.Get("note")}
	if r.Form.Has("amount") {
		request.Price = &money.Money{Amount: r.Int("amount"), Currency: r.Form.Get("currency")}
	}
	order, _, err := a.Drops.Buy(r.Ctx, r.Viewer, r.ID(), request)
	if err != nil {
		return a.showDrop(r, err)
	}
	return r.Redirect(site.Order(order.ID), "")
}

func (a Area) sidePanel(r *ui.Request) (templ.Component, error) {
	drops, err := a.Drops.Current(r.Ctx, r.Viewer, sideDrops)
	if err != nil {
		return nil, fmt.Errorf("list the current drops: %w", err)
	}
	return dropsPanel(r.View(), drops), nil
}
