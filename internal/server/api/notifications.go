package api

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/subscription"
)

// Notification is what one or more people did.
type Notification struct {
	ID           id.ID                     `json:"id"`
	Kind         string                    `json:"kind" doc:"like, comment, reply, mention, follow, order, drop, drop_ended, not_drawn, subscription, billing, moderation, video_failed, backup_failed, certificate_failed or webhook; more kinds may come"`
	Actor        User                      `json:"actor" doc:"The latest person"`
	ActorCount   int64                     `json:"actor_count" doc:"How many people, the latest included"`
	Title        string                    `json:"title,omitempty" doc:"Of what it is about"`
	URL          string                    `json:"url" doc:"The page to which it leads"`
	Post         *Post                     `json:"post,omitempty"`
	CommentID    id.ID                     `json:"comment_id,omitempty"`
	Excerpt      string                    `json:"excerpt,omitempty" doc:"Of the comment, as plain text"`
	Drop         *NotificationDrop         `json:"drop,omitempty"`
	Subscription *NotificationSubscription `json:"subscription,omitempty"`
	Billing      *BillingAlert             `json:"billing,omitempty"`
	Ruling       *Ruling                   `json:"ruling,omitempty"`
	Read         bool                      `json:"read"`
	CreatedAt    time.Time                 `json:"created_at" doc:"When the latest person acted"`
}

// NotificationDrop is the drop that starts soon, has ended or was drawn, or in which an order has changed.
type NotificationDrop struct {
	Drop  id.ID  `json:"id"`
	Title string `json:"title"`
	Order id.ID  `json:"order_id,omitempty"`
	State string `json:"order_state,omitempty"`
	Cause string `json:"order_cause,omitempty"`
}

// NotificationSubscription is the paid subscription that has changed.
type NotificationSubscription struct {
	Subscription id.ID  `json:"id"`
	Tier         id.ID  `json:"tier_id"`
	Cause        string `json:"cause"`
}

// BillingAlert is trouble with the money of something that I sell.
type BillingAlert struct {
	Kind     string `json:"kind" doc:"order or subscription"`
	Purchase id.ID  `json:"purchase_id"`
	Title    string `json:"title"`
	Cause    string `json:"cause"`
	Reason   string `json:"reason,omitempty" doc:"As Stripe gave it"`
}

// Ruling is what the moderators did about me or something of mine.
type Ruling struct {
	Action     string `json:"action"`
	TargetType string `json:"target_type,omitempty"`
	Target     id.ID  `json:"target_id,omitempty"`
	Reason     string `json:"reason"`
}

// Notifications is one page, and the badge.
type Notifications struct {
	List[Notification]

	Unread int64 `json:"unread" doc:"Unread notifications on all pages, up to 1,000"`
}

// ReadNotifications names the notifications to mark.
type ReadNotifications struct {
	IDs []string `json:"ids,omitempty" maxItems:"1000" doc:"All of them if left out"`
}

// NotificationSettings say for each kind whether it is switched on.
type NotificationSettings map[string]bool

// Schema implements huma.SchemaProvider. describeSwitches adds the properties, which only the registry knows.
func (NotificationSettings) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
}

func (a *API) describeSwitches() {
	const json = "application/json"
	path := a.huma.OpenAPI().Paths["/me/notification-settings"]
	for _, body := range []*huma.MediaType{
		path.Get.Responses["200"].Content[json], path.Patch.Responses["200"].Content[json],
		path.Patch.RequestBody.Content[json],
	} {
		for _, kind := range a.Notifications.Switches() {
			body.Schema.Properties[kind] = &huma.Schema{Type: huma.TypeBoolean}
		}
		body.Schema.PrecomputeMessages()
	}
}

// UnmarshalJSON takes null to mean "as it is", like other edits, and not "off".
func (s *NotificationSettings) UnmarshalJSON(b []byte) error {
	var given map[string]*bool
	if err := json.Unmarshal(b, &given); err != nil {
		return err
	}
	*s = NotificationSettings{}
	for kind, on := range given {
		if on != nil {
			(*s)[kind] = *on
		}
	}
	return nil
}

func (a *API) notificationRoutes() {
	handle(a, forMembers("list-notifications", "GET /notifications", "List my notifications"),
		func(ctx context.Context, v access.Viewer, in *Paging) (*reply[Notifications], error) {
			list, err := listOf(a.notification)(a.Notifications.List(ctx, v, in.request()))
			if err != nil {
				return nil, err
			}
			unread, err := a.Notifications.Unread(ctx, v)
			return &reply[Notifications]{Body: Notifications{List: list.Body, Unread: unread}}, err
		})
	handle(a, forMembers("read-notifications", "POST /notifications/read", "Mark notifications as read"),
		func(ctx context.Context, v access.Viewer, in *withBody[*ReadNotifications]) (*none, error) {
			ids, err := id.ParseAll("ids", cmp.Or(in.Body, &ReadNotifications{}).IDs)
			if err != nil {
				return nil, err
			}
			return &none{}, a.Notifications.MarkRead(ctx, v, ids)
		})

	settings := func(s notify.Settings) NotificationSettings { return NotificationSettings(s) }
	handle(a, forMembers("get-notification-settings", "GET /me/notification-settings",
		"Get which kinds are switched on"),
		oneOfViewer(a.Notifications.Settings, settings))
	handle(a, forMembers("edit-notification-settings", "PATCH /me/notification-settings", "Switch kinds on or off"),
		func(
			ctx context.Context, v access.Viewer, in *withBody[NotificationSettings],
		) (*reply[NotificationSettings], error) {
			return oneOf(settings)(a.Notifications.ChangeSettings(ctx, v, notify.Settings(in.Body)))
		})
	a.describeSwitches()
}

func (a *API) notification(n *notify.Notification) Notification {
	out := Notification{
		ID: n.ID, Kind: n.Kind, Actor: a.user(n.Actor), ActorCount: n.Actors, CommentID: n.Comment, Excerpt: n.Excerpt,
		Read: !n.Unread, CreatedAt: n.At, Title: n.Title, URL: a.baseURL + n.Path,
	}
	switch details := n.Details.(type) {
	case *post.Post:
		out.Post = new(a.post(details))
	case *drop.News:
		out.Drop = (*NotificationDrop)(details)
	case *subscription.News:
		out.Subscription = (*NotificationSubscription)(details)
	case *billing.Alert:
		out.Billing = (*BillingAlert)(details)
	case *moderation.Ruling:
		out.Ruling = (*Ruling)(details)
	}
	return out
}

// DigestSettings say how often, at most, I am mailed the replies, mentions and messages that stay unread.
type DigestSettings struct {
	Frequency string `json:"frequency" doc:"hourly, daily or never"`
}

func (a *API) digestRoutes() {
	handle(a, forMembers("get-digest-settings", "GET /me/digest-settings", "Get how often I am mailed what is unread"),
		oneOfViewer(a.Digests.Frequency, func(frequency string) DigestSettings { return DigestSettings{frequency} }))
	handle(a, forMembers("set-digest-settings", "PUT /me/digest-settings", "Choose how often I get that mail"),
		func(ctx context.Context, v access.Viewer, in *withBody[DigestSettings]) (*reply[DigestSettings], error) {
			return &reply[DigestSettings]{in.Body}, a.Digests.SetFrequency(ctx, v, in.Body.Frequency)
		})
}
