package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/webhook"
)

// NewWebhook describes a webhook to add.
type NewWebhook struct {
	URL         string   `json:"url" example:"https://example.com/hooks"`
	Events      []string `json:"events" doc:"The types of event that it takes" example:"[\"post.published\"]"`
	Description string   `json:"description,omitempty"`
}

// WebhookChange sets the fields that are given.
type WebhookChange struct {
	URL         *string   `json:"url,omitempty"`
	Description *string   `json:"description,omitempty"`
	Events      *[]string `json:"events,omitempty"`
	Enabled     *bool     `json:"enabled,omitempty" doc:"Enabling it sends what was pending"`
	Version     int64     `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// Webhook is an address that is told what happens on the site.
type Webhook struct {
	ID           id.ID      `json:"id"`
	URL          string     `json:"url"`
	Description  string     `json:"description"`
	Events       []string   `json:"events"`
	Secret       string     `json:"secret,omitempty" doc:"Verifies its signatures. Only an answer that makes one has it"`
	Enabled      bool       `json:"enabled"`
	Stopped      string     `json:"disabled_because,omitempty" doc:"by_admin, gone, failing or owner_left"`
	OwnerID      id.ID      `json:"owner_id,omitempty" doc:"The admin who gave its address or last enabled it"`
	FailingSince *time.Time `json:"failing_since,omitempty" doc:"Left out unless its last attempt failed"`
	CreatedAt    time.Time  `json:"created_at"`
	Version      int64      `json:"version"`
}

// Delivery is one event for one webhook, with its last attempt.
type Delivery struct {
	ID          id.ID      `json:"id" doc:"Its webhook-id header is msg_ and this"`
	WebhookID   id.ID      `json:"webhook_id"`
	Type        string     `json:"type"`
	State       string     `json:"state" doc:"pending, delivered, failed, or skipped because its subject is gone or hidden"`
	HappenedAt  time.Time  `json:"happened_at"`
	DueAt       *time.Time `json:"next_attempt_at,omitempty"`
	Attempts    int64      `json:"attempts"`
	AttemptedAt *time.Time `json:"last_attempt_at,omitempty"`
	Status      int64      `json:"status,omitempty" doc:"Of the last answer"`
	Failure     string     `json:"error,omitempty" doc:"Why the last attempt got no answer"`
	TookMillis  int64      `json:"duration_ms"`
	Payload     any        `json:"payload,omitempty" doc:"What an attempt would send now. Left out of lists"`
}

// DeliveryQuery chooses a page of a webhook's log.
type DeliveryQuery struct {
	ByID
	Paging
}

func (a *API) webhookRoutes() {
	hooks := a.Webhooks
	handle(a, forAdmins("create-webhook", "POST /admin/webhooks", "Add a webhook").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewWebhook]) (*reply[Webhook], error) {
			return oneOf(webhookOf)(hooks.Create(ctx, v, in.Body.URL, in.Body.Description, in.Body.Events))
		})
	handle(a, forAdmins("list-webhooks", "GET /admin/webhooks", "List the webhooks"), wholeList(hooks.List, webhookOf))
	handle(a, forAdmins("get-webhook", "GET /admin/webhooks/{id}", "Get a webhook"), oneOn[ByID](hooks.Get, webhookOf))
	handle(a, forAdmins("edit-webhook", "PATCH /admin/webhooks/{id}", "Change, disable or enable a webhook"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[WebhookChange]) (*reply[Webhook], error) {
			return oneOf(webhookOf)(hooks.Edit(ctx, v, in.id(), webhook.Change(in.Body)))
		})
	handle(a, forAdmins("delete-webhook", "DELETE /admin/webhooks/{id}", "Delete a webhook with its log"),
		doOn[ByID](hooks.Delete))
	handle(a, forAdmins("rotate-webhook-secret", "POST /admin/webhooks/{id}/rotate",
		"Give a webhook a new secret; the old one also signs for 24 hours"), oneOn[ByID](hooks.RotateSecret, webhookOf))
	handle(a, forAdmins("test-webhook", "POST /admin/webhooks/{id}/test", "Queue a test event").accepted(),
		oneOn[ByID](hooks.SendTest, deliveryOf))
	handle(a, forAdmins("list-deliveries", "GET /admin/webhooks/{id}/deliveries", "List a webhook's log, newest first"),
		func(ctx context.Context, v access.Viewer, in *DeliveryQuery) (*reply[List[Delivery]], error) {
			return listOf(deliveryOf)(hooks.Log(ctx, v, in.id(), in.request()))
		})
	handle(a, forAdmins("get-delivery", "GET /admin/deliveries/{id}", "Get a delivery with its payload"),
		oneOn[ByID](hooks.Delivery, deliveryOf))
	handle(a, forAdmins("redeliver", "POST /admin/deliveries/{id}/redeliver", "Queue a delivery again").accepted(),
		oneOn[ByID](hooks.Redeliver, deliveryOf))
	a.describeEvents()
}

// describeEvents adds what the site sends to the OpenAPI document.
func (a *API) describeEvents() {
	document := a.huma.OpenAPI()
	document.Webhooks = map[string]*huma.PathItem{}
	for _, t := range append(webhook.EventTypes(), webhook.TestType()) {
		payload := &huma.Schema{
			Type: huma.TypeObject, Required: []string{"type", "timestamp", "data"},
			Properties: map[string]*huma.Schema{
				"type":      {Type: huma.TypeString, Enum: []any{t.Name}},
				"timestamp": {Type: huma.TypeString, Format: "date-time", Description: "When it happened"},
				"data":      document.Components.Schemas.Schema(reflect.TypeOf(t.Data), true, ""),
			},
		}
		document.Webhooks[t.Name] = &huma.PathItem{Post: &huma.Operation{
			Method: http.MethodPost, Summary: t.Summary,
			RequestBody: &huma.RequestBody{
				Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: payload}},
			},
			Responses: map[string]*huma.Response{
				"2XX": {Description: "It has arrived. Any other answer is retried"},
				"410": {Description: "Disables the webhook"},
			},
		}}
	}
}

func webhookOf(w *webhook.Webhook) Webhook {
	return Webhook{
		ID: w.ID, URL: w.URL, Description: w.Description, Events: w.Events, Secret: w.Secret, Enabled: w.Stopped == "",
		Stopped: w.Stopped, OwnerID: w.Owner, FailingSince: nonZero(w.FailingSince), CreatedAt: w.CreatedAt,
		Version: w.Version,
	}
}

func deliveryOf(d *webhook.Delivery) Delivery {
	out := Delivery{
		ID: d.ID, WebhookID: d.Webhook, Type: d.Type, State: d.State, HappenedAt: d.HappenedAt, DueAt: nonZero(d.DueAt),
		Attempts: d.Attempts, AttemptedAt: nonZero(d.AttemptedAt), Status: d.Status, Failure: d.Failure,
		TookMillis: d.Took.Milliseconds(),
	}
	if d.Payload != nil {
		out.Payload = json.RawMessage(d.Payload)
	}
	return out
}
