package subscription

import (
	"context"
	"io"
	"strconv"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const payersPath = "/studio/payers"

// change leads on to the page that the form names, or else to the subscription.
func (a Area) change(do func(context.Context, access.Viewer, id.ID) (*subscription.Subscription, error)) ui.Handler {
	return func(r *ui.Request) error {
		_, err := do(r.Ctx, r.Viewer, r.ID())
		return a.changed(r, err)
	}
}

// changeAsSeen is change for what applies only to the subscription as the form showed it.
func (a Area) changeAsSeen(
	do func(context.Context, access.Viewer, id.ID, subscription.Seen) (*subscription.Subscription, error),
) ui.Handler {
	return func(r *ui.Request) error {
		_, err := do(r.Ctx, r.Viewer, r.ID(), seenIn(r))
		return a.changed(r, err)
	}
}

func (a Area) refund(r *ui.Request) error {
	_, err := a.Subscriptions.Refund(r.Ctx, r.Viewer, r.ID(), seenIn(r), r.Form.Has("direct_returned"))
	return a.changed(r, err)
}

func (a Area) settle(r *ui.Request) error {
	_, err := a.Subscriptions.Settle(r.Ctx, r.Viewer, r.ID(), r.Form.Get("outcome"), seenIn(r))
	return a.changed(r, err)
}

func (a Area) changed(r *ui.Request, refusal error) error {
	if refusal != nil {
		return a.show(r, r.ID(), refusal)
	}
	return r.Redirect(r.Next(site.Subscription(r.ID())), "")
}

// seenIn reads what seenField wrote.
func seenIn(r *ui.Request) subscription.Seen {
	version, err := strconv.ParseInt(r.Form.Get("version"), 10, 64)
	if err != nil {
		return subscription.Seen{}
	}
	return subscription.Seen{Version: &version}
}

func (a Area) confirmRefund(r *ui.Request) error {
	sub, err := a.Subscriptions.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil || !sub.ManagedBy(r.Viewer) {
		return fault.ErrForbidden.Unless(err)
	}
	here := site.Subscription(sub.ID)
	return r.Render(refundPage(r.View(), refund{
		Path: here, Back: ui.LocalURL(r.Query("next"), here), Buyer: sub.Member, Payments: sub.Refundable, Of: sub,
	}, ui.Form{}))
}

func (a Area) confirmPaymentRefund(r *ui.Request, refusal error) error {
	p, err := a.Billing.Payment(r.Ctx, r.Viewer, r.ID())
	if err != nil || !p.ManagedBy(r.Viewer) {
		return fault.ErrForbidden.Unless(err)
	}
	buyer, err := a.Social.Everyone(r.Ctx, r.Viewer, []id.ID{p.Buyer})
	if err != nil {
		return err
	}
	question := refund{
		Path: paymentPath(p.ID), Back: r.Next(ui.LocalURL(r.Query("next"), site.Income)), Buyer: buyer[0].Member,
	}
	if !p.Returned() {
		question.Payments = []billing.Payment{*p}
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, refundPage(r.View(), question, form))
}

func (a Area) changePayment(do func(context.Context, access.Viewer, id.ID) (*billing.Payment, error)) ui.Handler {
	return func(r *ui.Request) error {
		if _, err := do(r.Ctx, r.Viewer, r.ID()); err != nil {
			return a.confirmPaymentRefund(r, err)
		}
		return r.Redirect(r.Next(site.Income), "")
	}
}

// payers shows the studio's page, with the refusal of its form for gifts if there is one.
func (a Area) payers(r *ui.Request, refusal error) (err error) {
	all := payerLists{Only: r.Query("state")}
	all.Summary, err = a.Subscriptions.Summary(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	all.Tiers, err = a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	list, err := a.Subscriptions.Payers(r.Ctx, r.Viewer, all.Only, r.Paging())
	if err != nil {
		return err
	}
	all.List = ui.Paged(r, list)
	if all.Summary.Awaiting > 0 && all.Only == "" && r.Paging().Cursor == "" {
		all.Waiting, err = a.Subscriptions.Payers(r.Ctx, r.Viewer, subscription.Claimed, page.Request{})
		if err != nil {
			return err
		}
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, payersPage(r.View(), all, form))
}

func (a Area) give(r *ui.Request) error {
	months, err := r.Uint("months")
	if err != nil {
		return a.payers(r, err)
	}
	_, err = a.Subscriptions.Give(r.Ctx, r.Viewer, id.OrNone(r.Form.Get("gift_tier")), r.Form.Get("username"), months)
	if err != nil {
		return a.payers(r, err)
	}
	return r.Redirect(payersPath, "period_given")
}

func download(name string, export func(context.Context, access.Viewer) (func(io.Writer) error, error)) ui.Handler {
	return func(r *ui.Request) error {
		table, err := export(r.Ctx, r.Viewer)
		if err != nil {
			return err
		}
		server.SendDownload(r.W, r.HTTP, name, table)
		return nil
	}
}
