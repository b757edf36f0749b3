package webhook

import (
	"strings"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
)

// This file is a public contract: names and fields may be added, and never changed.

// The types of event that have no name in package event.
const (
	memberDeleted       = "member.deleted"
	subscriptionChanged = "subscription.changed"
	orderCreated        = "order.created"
	orderShipped        = "order.shipped"
	orderUpdated        = "order.updated"
	// Test is sent on request, whichever types a webhook takes.
	Test = "webhook.test"
)

// EventType describes one type of event.
type EventType struct {
	Name    string
	Summary string
	Data    any // a zero value of its payload's data
}

// Subject is the part of the name before its dot, such as "post".
func (t EventType) Subject() string { return subjectOf(t.Name) }

func subjectOf(eventType string) string {
	subject, _, _ := strings.Cut(eventType, ".")
	return subject
}

// EventTypes lists those that a webhook can choose from.
func EventTypes() []EventType {
	return []EventType{
		{event.PostListed, "A public or paid post came out, or a post became one", PostData{}},
		{event.PostUpdated, "A public or paid post was edited or moved", PostData{}},
		{event.PostUnlisted, "A public or paid post was deleted, withheld or given a smaller audience", IDData{}},
		{event.MemberJoined, "A new member is activated and approved", MemberData{}},
		{event.MemberUpdated, "A member's name, bio, address, role, mute or ban was changed", MemberData{}},
		{memberDeleted, "An account was deleted. Erase what you have of it", IDData{}},
		{event.SubscriberAdded, "Someone subscribed to a member's newsletter", SubscriberData{}},
		{event.SubscriberRemoved, "Someone left a newsletter, or was taken off it", SubscriberData{}},
		{subscriptionChanged, "A paid subscription has a new step in its history", SubscriptionData{}},
		{orderCreated, "An order was placed, or given to someone who waited or won a draw", OrderData{}},
		{"order.paid", "An order was paid. A free one is as soon as it is created", OrderData{}},
		{orderShipped, "An order was shipped", OrderData{}},
		{"order.cancelled", "An unpaid order was cancelled", OrderData{}},
		{"order.expired", "An order was not paid in time", OrderData{}},
		{"order.refunded", "An order was refunded", OrderData{}},
		{orderUpdated, "An order has any other new step in its history", OrderData{}},
		{event.ReportCreated, "A member reported something, or a filter held it", ReportData{}},
		{event.ReportClosed, "Staff decided on a report", ReportData{}},
	}
}

// TestType describes the test event.
func TestType() EventType { return EventType{Test, "An admin asked for a test", IDData{}} }

// payload is the body of a delivery.
type payload struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      any       `json:"data"`
}

// IDData names a post or a member that is gone, or the webhook that is tested.
type IDData struct {
	ID id.ID `json:"id"`
}

// MemberRef names a member.
type MemberRef struct {
	ID       id.ID  `json:"id"`
	Username string `json:"username"`
	Name     string `json:"display_name"`
	URL      string `json:"url"`
}

// PostData is a post as a visitor finds it in a list.
type PostData struct {
	ID          id.ID      `json:"id"`
	URL         string     `json:"url"`
	Kind        string     `json:"kind" doc:"article or video"`
	Title       string     `json:"title"`
	Excerpt     string     `json:"excerpt" doc:"Its summary or its start, and nothing from behind a paywall"`
	Tags        []string   `json:"tags"`
	Section     string     `json:"section" doc:"A slug, or empty"`
	Language    string     `json:"language"`
	Visibility  string     `json:"visibility" doc:"public or paid"`
	Author      *MemberRef `json:"author"`
	PublishedAt time.Time  `json:"published_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
}

// MemberData is a member as staff see them.
type MemberData struct {
	MemberRef

	Bio           string    `json:"bio"`
	Email         string    `json:"email" doc:"Empty if they have none"`
	EmailVerified bool      `json:"email_verified"`
	Role          string    `json:"role" doc:"member, seller, moderator or admin"`
	Muted         bool      `json:"muted"`
	Banned        bool      `json:"banned"`
	CreatedAt     time.Time `json:"created_at"`
}

// SubscriberData is an entry of a newsletter's list.
type SubscriberData struct {
	ID         id.ID      `json:"id"`
	Creator    *MemberRef `json:"creator" doc:"Whose newsletter it is"`
	Subscribed bool       `json:"subscribed"`
	Email      string     `json:"email,omitempty" doc:"Only on the list of the webhook's own admin, until it is erased"`
	Name       string     `json:"name,omitempty" doc:"Likewise"`
}

// Amount is money in its currency's smallest unit.
type Amount struct {
	Amount   int64  `json:"amount" doc:"In the smallest unit, such as cents"`
	Currency string `json:"currency" doc:"ISO 4217"`
}

// SubscriptionData is a paid subscription, with the step that it has taken.
type SubscriptionData struct {
	ID        id.ID      `json:"id"`
	Cause     string     `json:"cause" doc:"Of the step, as in the subscription's history"`
	State     string     `json:"state" doc:"pending, active, past_due or ended"`
	TierID    id.ID      `json:"tier_id"`
	TierName  string     `json:"tier_name"`
	Price     Amount     `json:"price" doc:"Of the tier, for one period"`
	Member    *MemberRef `json:"member,omitempty" doc:"Left out once they are deleted"`
	Creator   *MemberRef `json:"creator,omitempty" doc:"Likewise"`
	PaidUntil time.Time  `json:"paid_until,omitzero" required:"false"`
}

// OrderData is an order, with the step that it has taken. It has no address, note or code.
type OrderData struct {
	ID        id.ID      `json:"id"`
	URL       string     `json:"url"`
	Cause     string     `json:"cause" doc:"Of the step, as in the order's history"`
	State     string     `json:"state" doc:"After the step: held, paid, expired, cancelled, refunding or refunded"`
	DropID    id.ID      `json:"drop_id"`
	Title     string     `json:"title" doc:"Of the drop"`
	Variant   string     `json:"variant" doc:"Its name, or empty"`
	Quantity  int64      `json:"quantity"`
	Total     Amount     `json:"total"`
	Buyer     *MemberRef `json:"buyer,omitempty" doc:"Left out once they are deleted"`
	Seller    *MemberRef `json:"seller,omitempty" doc:"Likewise"`
	CreatedAt time.Time  `json:"created_at"`
}

// ReportData is a report, without the text that was reported.
type ReportData struct {
	ID         id.ID      `json:"id"`
	URL        string     `json:"url" doc:"The staff's page about it"`
	TargetType string     `json:"target_type" doc:"post, comment, user, message, link or drop"`
	ContentID  id.ID      `json:"content_id" doc:"What a decision names"`
	Reason     string     `json:"reason" doc:"Empty if a filter has held it"`
	Outcome    string     `json:"outcome" doc:"remove, restore or dismiss; empty while it is open"`
	Author     *MemberRef `json:"author,omitempty" doc:"Left out once they are deleted"`
	Reporter   *MemberRef `json:"reporter,omitempty" doc:"Likewise, and for a filter"`
	CreatedAt  time.Time  `json:"created_at"`
}
