package webhook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/webhook"
	"plaza/internal/server/web/ui"
)

// newForm puts a refusal of the address beside the form's own field for it.
func newForm(r *ui.Request, refusal error) ui.Form {
	if f := fault.From(refusal); f.Field == "url" {
		refusal = f.On("endpoint")
	}
	return r.NewForm(refusal)
}

func (a Area) showList(r *ui.Request, refusal error) error {
	all, err := a.Webhooks.List(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := newForm(r, refusal)
	return r.RenderForm(form, listPage(r.View(), all, form))
}

// create answers with the secret itself, and not with a redirect. A double click or a reload gets that page again.
func (a Area) create(r *ui.Request) error {
	made, err := a.Webhooks.Create(r.Ctx, r.Viewer, r.Form.Get("endpoint"), r.Form.Get("description"), r.Form["events"])
	if err != nil {
		return a.showList(r, err)
	}
	r.View().Here = webhook.Path(made.ID)
	return r.Render(secretPage(r.View(), made, false))
}

func (a Area) showWebhook(r *ui.Request, refusal error) error {
	hook, err := a.Webhooks.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	log, err := a.Webhooks.Log(r.Ctx, r.Viewer, hook.ID, r.Paging())
	if err != nil {
		return err
	}
	saved := url.Values{"endpoint": {hook.URL}, "description": {hook.Description}, "events": hook.Events}
	form := newForm(r, refusal)
	var conflicts []ui.Difference
	if form.Values == nil {
		form.Values = saved
	}
	if errors.Is(refusal, fault.ErrStale) {
		form.Problem = r.Language().T("webhook.conflict")
		conflicts = ui.Compare([]string{"endpoint", "description", "events"}, joined(saved), joined(r.Form))
	}
	if refusal == nil || errors.Is(refusal, fault.ErrStale) {
		form.Set("version", strconv.FormatInt(hook.Version, 10))
	}
	r.View().Here = webhook.Path(hook.ID)
	return r.RenderForm(form, webhookPage(r.View(), hook, ui.Paged(r, log), conflicts, form))
}

// joined gives each field one value, to compare.
func joined(values url.Values) url.Values {
	one := url.Values{}
	for name, all := range values {
		one.Set(name, strings.Join(all, " "))
	}
	return one
}

func (a Area) save(r *ui.Request) error {
	_, err := a.Webhooks.Edit(r.Ctx, r.Viewer, r.ID(), webhook.Change{
		URL: new(r.Form.Get("endpoint")), Description: new(r.Form.Get("description")), Events: new(r.Form["events"]),
		Version: r.Int("version"),
	})
	if err != nil {
		return a.showWebhook(r, err)
	}
	return r.Redirect(webhook.Path(r.ID()), "saved")
}

// setEnabled carries the version, since whoever enables a webhook vouches for the address that they saw.
func (a Area) setEnabled(r *ui.Request) error {
	change := webhook.Change{Enabled: new(r.On())}
	if r.On() {
		change.Version = r.Int("version")
	}
	if _, err := a.Webhooks.Edit(r.Ctx, r.Viewer, r.ID(), change); err != nil {
		return err
	}
	return r.Redirect(webhook.Path(r.ID()), "saved")
}

func (a Area) sendTest(r *ui.Request) error {
	queued, err := a.Webhooks.SendTest(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Redirect(deliveryPath(queued), "delivery_queued")
}

func (a Area) rotate(r *ui.Request) error {
	hook, err := a.Webhooks.RotateSecret(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	r.View().Here = webhook.Path(hook.ID)
	return r.Render(secretPage(r.View(), hook, true))
}

func (a Area) confirmDeletion(r *ui.Request) error {
	hook, err := a.Webhooks.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	v := r.View()
	return r.Render(ui.ConfirmPage(v, ui.Confirmation{
		Action: webhook.Path(hook.ID) + "/delete", Back: webhook.Path(hook.ID), Symbol: "trash",
		Title: v.T("webhook.delete_question"), Lead: v.T("webhook.delete_lead", webhook.Host(hook.URL)),
		Yes: v.T("webhook.delete"),
	}))
}

func (a Area) delete(r *ui.Request) error {
	if err := a.Webhooks.Delete(r.Ctx, r.Viewer, r.ID()); err != nil {
		return err
	}
	return r.Redirect(listPath, "webhook_deleted")
}

func deliveryPath(d *webhook.Delivery) string {
	return webhook.Path(d.Webhook) + "/deliveries/" + d.ID.String()
}

func (a Area) showDelivery(r *ui.Request) error {
	d, err := a.Webhooks.Delivery(r.Ctx, r.Viewer, id.OrNone(r.PathValue("delivery")))
	if err != nil || d.Webhook != r.ID() {
		return fault.ErrNotFound.Unless(err)
	}
	hook, err := a.Webhooks.Get(r.Ctx, r.Viewer, d.Webhook)
	if err != nil {
		return err
	}
	var payload bytes.Buffer
	if d.Payload != nil {
		if err := json.Indent(&payload, d.Payload, "", "  "); err != nil {
			return fmt.Errorf("indent the payload: %w", err)
		}
	}
	if isUnderWay(hook, d, r.Now()) {
		r.W.Header().Set("Refresh", "3")
	}
	return r.Render(deliveryPage(r.View(), hook, d, payload.String()))
}

// isUnderWay reports whether a delivery has just come due, so that its outcome is worth waiting for.
func isUnderWay(hook *webhook.Webhook, d *webhook.Delivery, now time.Time) bool {
	waited := now.Sub(d.DueAt)
	return hook.Stopped == "" && d.State == webhook.Pending && waited >= 0 && waited < 30*time.Second
}

func (a Area) redeliver(r *ui.Request) error {
	queued, err := a.Webhooks.Redeliver(r.Ctx, r.Viewer, id.OrNone(r.PathValue("delivery")))
	if err != nil {
		return err
	}
	return r.Redirect(deliveryPath(queued), "delivery_queued")
}

// eventGroups returns the types of event by their subject.
func eventGroups() (groups [][]webhook.EventType) {
	previous := ""
	for _, t := range webhook.EventTypes() {
		if subject := groupOf(t); subject != previous {
			groups, previous = append(groups, nil), subject
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}

func groupOf(t webhook.EventType) string {
	if t.Subject() == "subscription" {
		return "subscriber"
	}
	return t.Subject()
}
