// Package event names what can happen, so that a feature can react to another
// without being called by it. An event carries ids only: it may arrive late,
// twice or out of order, so its handler reloads the current state.
package event

import "plaza/internal/core/id"

// Event is something that happened. Its topic and its JSON form are stored,
// so neither may change.
type Event interface {
	Topic() string
}

// MemberChanged says that a member joined or edited their profile.
type MemberChanged struct {
	Member id.ID `json:"member"`
}

// RelationChanged says that a member followed, unfollowed, blocked or
// unblocked another.
type RelationChanged struct {
	Member id.ID `json:"member"`
	Other  id.ID `json:"other"`
}

// PostPublished says that a post came out. Nobody is notified of an import.
type PostPublished struct {
	Post     id.ID `json:"post"`
	Imported bool  `json:"imported,omitempty"`
}

// PostEdited says that a published post's text or audience changed.
type PostEdited struct {
	Post     id.ID `json:"post"`
	Imported bool  `json:"imported,omitempty"`
}

// PostDue says that the time of a scheduled post has come, if At is still its time.
type PostDue struct {
	Post id.ID `json:"post"`
	At   int64 `json:"at"`
}

// PostDeleted says that a post is gone, and what hangs on it can be erased.
type PostDeleted struct {
	Post id.ID `json:"post"`
}

// ReactionChanged says that a like or a bookmark was given or taken back.
type ReactionChanged struct {
	Post   id.ID  `json:"post"`
	Member id.ID  `json:"member"`
	Kind   string `json:"kind"`
}

// CommentChanged says that a comment was written or deleted.
type CommentChanged struct {
	Post    id.ID `json:"post"`
	Comment id.ID `json:"comment"`
	Member  id.ID `json:"member"`
}

// CommentLikeChanged says that a comment's like was given or taken back.
type CommentLikeChanged struct {
	Comment id.ID `json:"comment"`
	Member  id.ID `json:"member"`
}

// VideoReady says that an uploaded video may have become playable, or has failed.
type VideoReady struct {
	Media id.ID `json:"media"`
}

// OrdersChanged says that orders were placed or moved on. It names the entries of their histories.
type OrdersChanged struct {
	Changes []id.ID `json:"changes"`
}

// HoldsDue says that the deadline of some unpaid orders has come.
type HoldsDue struct{}

// DropStarting says that a sale may be about to start.
type DropStarting struct {
	Drop id.ID `json:"drop"`
}

// LinkDeleted says that a short link is gone, and its statistics can be erased.
type LinkDeleted struct {
	Link id.ID `json:"link"`
}

// ClicksSaved says that clicks on short links wait in SQL to be counted.
type ClicksSaved struct {
	Shards []int64 `json:"shards"`
}

// MailDue says that a mail or a text message should be sent.
type MailDue struct {
	Letter id.ID `json:"letter"`
}

// CodeDue is MailDue for a code or a link that someone is waiting for.
type CodeDue struct {
	Letter id.ID `json:"letter"`
}

// HeldForReview says that a filter has held something for a moderator.
type HeldForReview struct {
	Type   string `json:"type"`
	Target id.ID  `json:"target"`
}

// StaffActed says that a member should be notified of what staff did. It names the entry in their log.
type StaffActed struct {
	Action id.ID `json:"action"`
}

// MemberCleared says that all a spammer wrote must be removed.
type MemberCleared struct {
	Member id.ID `json:"member"`
}

// MemberDeleted says that an account is gone, and all that it left must be erased.
type MemberDeleted struct {
	Member id.ID `json:"member"`
}

// BanChanged says that a member's ban may have begun or ended.
type BanChanged struct {
	Member id.ID `json:"member"`
}

// WaitersDue says that a drop has units left to hand to its waiting list.
type WaitersDue struct {
	Drop id.ID `json:"drop"`
}

// StripeDisabled says that an admin has taken the use of Stripe from a seller.
type StripeDisabled struct {
	Seller id.ID `json:"seller"`
}

// SubscriptionChanged says that a paid subscription has a new step in its history.
type SubscriptionChanged struct {
	Subscription id.ID `json:"subscription"`
	Change       id.ID `json:"change"`
}

// CachesStale says that a command changed data behind the server's back.
type CachesStale struct{}

func (MemberChanged) Topic() string      { return "member.changed" }
func (RelationChanged) Topic() string    { return "relation.changed" }
func (PostPublished) Topic() string      { return "post.published" }
func (PostEdited) Topic() string         { return "post.edited" }
func (PostDue) Topic() string            { return "post.due" }
func (PostDeleted) Topic() string        { return "post.deleted" }
func (ReactionChanged) Topic() string    { return "reaction.changed" }
func (CommentChanged) Topic() string     { return "comment.changed" }
func (CommentLikeChanged) Topic() string { return "comment.like_changed" }
func (VideoReady) Topic() string         { return "video.ready" }
func (OrdersChanged) Topic() string      { return "orders.changed" }
func (HoldsDue) Topic() string           { return "holds.due" }
func (DropStarting) Topic() string       { return "drop.starting" }
func (LinkDeleted) Topic() string        { return "link.deleted" }
func (ClicksSaved) Topic() string        { return "clicks.saved" }
func (MailDue) Topic() string            { return "letter.due" }
func (CodeDue) Topic() string            { return "code.due" }
func (HeldForReview) Topic() string      { return "content.held" }
func (StaffActed) Topic() string         { return "staff.acted" }
func (MemberDeleted) Topic() string      { return "member.deleted" }
func (MemberCleared) Topic() string      { return "member.cleared" }
func (BanChanged) Topic() string         { return "ban.changed" }
func (WaitersDue) Topic() string         { return "waiters.due" }
func (CachesStale) Topic() string        { return "caches.stale" }

func (StripeDisabled) Topic() string      { return "stripe.disabled" }
func (SubscriptionChanged) Topic() string { return "subscription.changed" }

// Relayed lists the events that a broker carries, and so outside programs can
// read. Mail, deadlines and what concerns only this program are left out.
func Relayed() []Event {
	return []Event{
		MemberChanged{}, MemberCleared{}, MemberDeleted{}, RelationChanged{},
		PostPublished{}, PostEdited{}, PostDeleted{}, ReactionChanged{}, CommentChanged{}, CommentLikeChanged{},
		VideoReady{}, OrdersChanged{}, LinkDeleted{}, ClicksSaved{}, HeldForReview{}, StaffActed{},
		SubscriptionChanged{},
	}
}
