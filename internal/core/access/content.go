package access

import "plaza/internal/core/id"

// Moderation is why something is hidden from everyone but its author. Empty is shown.
type Moderation string

// The states of moderation.
const (
	HeldForReview Moderation = "held" // by a filter, until a moderator has looked
	Removed       Moderation = "removed"
)

// The kinds of thing that can be reported, held and removed.
const (
	PostTarget    = "post"
	CommentTarget = "comment"
	UserTarget    = "user"
	MessageTarget = "message"
	LinkTarget    = "link"
	DropTarget    = "drop"
)

// Profile is a member's page.
type Profile struct {
	Member id.ID
}

// Sight gives the name and counts across a block, so that it can be lifted or returned.
func (p Profile) Sight(v Viewer, rel Relation) Sight {
	switch {
	case v.is(p.Member):
		return Whole
	case rel.Hidden:
		return Hidden
	case v.cutOff(rel):
		return Teaser
	}
	return Whole
}

// Comment is a comment on a post that the viewer sees.
type Comment struct {
	Author, PostAuthor id.ID
	Deleted            bool
	Moderation         Moderation
	HasReplies         bool
}

// Sight gives a placeholder for a comment that has replies. A post's author sees across a block what all others read
// under their post, since they must be able to delete and report it.
func (c Comment) Sight(v Viewer, rel Relation) Sight {
	if v.is(c.PostAuthor) {
		v = v.Reporting()
	}
	switch {
	case !c.Deleted && (v.is(c.Author) || c.Moderation == "" && !v.cutOff(rel)):
		return Whole
	case c.HasReplies:
		return Teaser
	}
	return Hidden
}

// ManagedBy reports whether the viewer may delete the comment, whether or not they still see it.
func (c Comment) ManagedBy(v Viewer) bool { return v.is(c.Author) || v.is(c.PostAuthor) }

// TakesAnswers reports whether a viewer who stands in rel to its author may like the comment or reply to it.
func (c Comment) TakesAnswers(rel Relation) bool {
	return !c.Deleted && c.Moderation == "" && rel.InTouch()
}

// Message is a message between two members.
type Message struct {
	Sender, Recipient id.ID
	Notice            bool // from an admin, in the site's name
	Moderation        Moderation
}

// Sight takes the viewer's relation to the other of the two. A withheld message keeps its place in the conversation.
func (m Message) Sight(v Viewer, rel Relation) Sight {
	switch {
	case !m.ManagedBy(v), v.cutOff(rel) && !m.Notice:
		return Hidden
	case m.Moderation != "" && !v.is(m.Sender):
		return Teaser
	}
	return Whole
}

// ManagedBy reports whether the viewer may delete the message for themselves.
func (m Message) ManagedBy(v Viewer) bool { return v.is(m.Sender) || v.is(m.Recipient) }

// Delivers reports whether the message can be sent to someone who stands in rel to its sender. Nobody can block the
// site's notices.
func (m Message) Delivers(rel Relation) bool { return m.Notice || rel.InTouch() }

// Link is a short link. Anyone may follow it; its settings and statistics are its owner's.
type Link struct {
	Owner id.ID
}

// ManagedBy reports whether the viewer may see the link's settings and change them.
func (l Link) ManagedBy(v Viewer) bool { return v.is(l.Owner) }

// Drop is a sale.
type Drop struct {
	Seller     id.ID
	Moderation Moderation
}

// Sight shows a drop like a public post, also one that only followers may buy from, so that others know whom to
// follow. Those who manage it can always open it, since its orders go on.
func (d Drop) Sight(v Viewer, rel Relation, via Via) Sight {
	if v.is(d.Seller) || via != ByList && d.ManagedBy(v) {
		return Whole
	}
	return wholeIf(d.Moderation == "" && !v.cutOff(rel))
}

// Suspended reports whether the drop or its seller is off the site, so that it sells to nobody.
func (d Drop) Suspended(sellerHidden bool) bool { return d.Moderation != "" || sellerHidden }

// SellsTo reports whether a member who stands in rel to the seller may be given a unit.
func (d Drop) SellsTo(rel Relation) bool { return d.Moderation == "" && rel.InTouch() }

// ManagedBy reports whether the viewer may change the drop and handle its orders. No block, ban or removal ends that.
func (d Drop) ManagedBy(v Viewer) bool { return v.is(d.Seller) || v.Role == Admin }

// Order is a buyer's claim in a drop.
type Order struct {
	Buyer id.ID
	Drop  Drop
}

// Sight depends on no block or ban, since money may be owed.
func (o Order) Sight(v Viewer) Sight { return wholeIf(v.is(o.Buyer) || o.Drop.ManagedBy(v)) }

// Purchase is a subscription, or a payment for anything.
type Purchase struct {
	Buyer, Seller id.ID
}

// Sight depends on no block or ban, since money may be owed.
func (p Purchase) Sight(v Viewer) Sight { return wholeIf(v.is(p.Buyer) || p.ManagedBy(v)) }

// ManagedBy reports whether the viewer may confirm, refund and end it. No block, ban or change of role ends that.
func (p Purchase) ManagedBy(v Viewer) bool { return v.is(p.Seller) || v.Role == Admin }
