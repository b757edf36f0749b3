package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/money"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

const (
	// currentDrops lead the list of all; the side column has room for sideDrops.
	currentDrops = 12
	sideDrops    = 3
)

func (w *web) dropRoutes() {
	w.handle("GET /drops", server.Anyone, (*visit).drops)
	w.handle("GET /u/{name}/drops", server.Anyone, (*visit).sellerDrops)
	w.handle("GET /drops/{id}", server.Anyone, func(v *visit) error { return v.showDrop(nil) })
	w.handle("POST /drops/{id}/pass", server.Members, (*visit).pass)
	w.handle("POST /drops/{id}/orders", server.Members, (*visit).buy)
	w.handle("POST /drops/{id}/reminder", server.Members, func(v *visit) error {
		return v.backToDrop(v.Drops.SetReminder(v.ctx, v.viewer, v.id(), v.on()))
	})
	w.handle("POST /drops/{id}/waiting-list", server.Members, func(v *visit) error {
		return v.backToDrop(v.Drops.SetWaiting(v.ctx, v.viewer, v.id(), v.on()))
	})
}

func (v *visit) drops() error {
	current, currentErr := v.Drops.Current(v.ctx, v.viewer, currentDrops)
	list, err := v.Drops.List(v.ctx, v.viewer, v.paging())
	if err := cmp.Or(err, currentErr); err != nil {
		return err
	}
	others := slices.DeleteFunc(list.Items, func(d *drop.Drop) bool {
		return slices.ContainsFunc(current, func(c *drop.Drop) bool { return c.ID == d.ID })
	})
	if v.query("cursor") != "" {
		current = nil
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.AllDrops(f, current, view.Drops{Items: others, More: v.nextPage(list.Next)})
	})
}

func (v *visit) sellerDrops() error {
	seller, err := v.person()
	if err != nil {
		return err
	}
	list, err := v.Drops.By(v.ctx, v.viewer, seller, v.paging())
	if err != nil {
		return err
	}
	var stripe *bool
	if v.viewer.Role == access.Admin && v.Drops.HasStripe() {
		allowed, err := v.Drops.MayUseStripe(v.ctx, seller.ID)
		if err != nil {
			return err
		}
		stripe = &allowed
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.SellerDrops(f, seller, view.Drops{Items: list.Items, More: v.nextPage(list.Next)}, stripe)
	})
}

// showDrop shows a drop's page, with the refusal of one of its forms if there is one.
func (v *visit) showDrop(refusal error) error {
	if refusal != nil && v.scripted() {
		return refusal // the crowd that is turned away must cost no query
	}
	d, err := v.Drops.Get(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	standing, err := v.Drops.Standing(v.ctx, v.viewer, d)
	if err != nil {
		return err
	}
	v.shareable = true
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		return view.Drop(f, d, standing, v.challenged(form, d.Captcha && v.viewer.SignedIn()))
	})
}

func (v *visit) backToDrop(refusal error) error {
	if refusal != nil {
		return v.showDrop(refusal)
	}
	return v.goTo(site.Drop(v.id()), "")
}

func (v *visit) pass() error {
	pass, err := v.Drops.Pass(v.ctx, v.viewer, v.id(), v.client().Captcha)
	if err != nil {
		return err
	}
	return v.tell(http.StatusOK, reply{Pass: pass})
}

// buy gets the pass itself for a plain form, which has only one request.
func (v *visit) buy() (err error) {
	pass := v.form.Get("pass")
	if pass == "" {
		if pass, err = v.Drops.Pass(v.ctx, v.viewer, v.id(), v.client().Captcha); err != nil {
			return v.showDrop(err)
		}
	}
	request := drop.Request{Pass: pass, Note: v.form.Get("note")}
	if v.form.Has("amount") {
		request.Price = &money.Money{Amount: v.count("amount"), Currency: v.form.Get("currency")}
	}
	order, _, err := v.Drops.Buy(v.ctx, v.viewer, v.id(), request)
	if err != nil {
		return v.showDrop(err)
	}
	return v.goTo(site.Order(order.ID), "")
}
