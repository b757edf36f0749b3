package subscription

import (
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
	"plaza/internal/server/web/ui"
)

// nextOf is the page that the member came from, such as a paid post, or "".
func nextOf(r *ui.Request) string { return ui.LocalURL(r.Query("next"), "") }

// offer shows how a tier can be paid, with the refusal of its form if there is one.
func (a Area) offer(r *ui.Request, refusal error) error {
	mine, err := a.Subscriptions.To(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	if mine != nil && mine.State != subscription.Ended {
		return r.Redirect(ui.WithNext(site.Subscription(mine.ID), nextOf(r)), "")
	}
	t, err := a.Tiers.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	open, err := a.Subscriptions.TakesPayers(r.Ctx, r.Viewer, t)
	if err != nil {
		return err
	}
	creator, err := a.Social.Everyone(r.Ctx, r.Viewer, []id.ID{t.Creator})
	if err != nil {
		return err
	}
	charged, err := a.Subscriptions.ChargedBy(r.Ctx, r.Viewer, t.Creator)
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, offerPage(r.View(), t, creator[0].Member, charged, open, nextOf(r), form))
}

func (a Area) subscribe(r *ui.Request) error {
	sub, _, err := a.Subscriptions.Subscribe(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return a.offer(r, err)
	}
	if sub.Tier.Payment == tier.Stripe && sub.State == subscription.Pending {
		return a.checkout(r, sub.ID)
	}
	return r.Redirect(ui.WithNext(site.Subscription(sub.ID), nextOf(r)), "")
}

// show shows a subscription's page, with the refusal of one of its forms if there is one.
func (a Area) show(r *ui.Request, subscriptionID id.ID, refusal error) error {
	sub, err := a.Subscriptions.Get(r.Ctx, r.Viewer, subscriptionID)
	if err != nil {
		return err
	}
	page := visit{Next: nextOf(r), Returned: r.Query("returned") == "1", Manages: sub.ManagedBy(r.Viewer)}
	if page.Returned {
		if err := a.Billing.CheckOnReturn(r.Ctx, r.Viewer, sub.ID); err != nil {
			return err
		}
	}
	// Until then, the box's "Subscribe" would be taken for the way to pay.
	hasBegun := sub.State != subscription.Pending && sub.State != subscription.Ended
	if sub.Member.ID == r.Viewer.ID && hasBegun && sub.Barrier == "" {
		people, err := a.Social.Everyone(r.Ctx, r.Viewer, []id.ID{sub.Creator.ID})
		if err != nil {
			return err
		}
		page.Box, err = a.Newsletters.Box(r, &people[0])
		if err != nil {
			return err
		}
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, subscriptionPage(r.View(), sub, page, form))
}

func (a Area) checkout(r *ui.Request, sub id.ID) error {
	address, err := a.Subscriptions.Checkout(r.Ctx, r.Viewer, sub, !r.Form.Has("once"), nextOf(r))
	if err != nil {
		return a.show(r, sub, err)
	}
	return r.Leave("Stripe", address)
}

func (a Area) portal(r *ui.Request) error {
	address, err := a.Subscriptions.Portal(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return a.show(r, r.ID(), err)
	}
	return r.Leave("Stripe", address)
}

func (a Area) claim(r *ui.Request) error {
	if _, err := a.Subscriptions.Claim(r.Ctx, r.Viewer, r.ID(), r.Form.Get("note")); err != nil {
		return a.show(r, r.ID(), err)
	}
	return r.Redirect(ui.WithNext(site.Subscription(r.ID()), nextOf(r)), "")
}
