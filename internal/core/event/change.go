package event

import "plaza/internal/core/id"

// Change is something that only programs outside the site care about. It is announced and not emitted, so it is stored
// only if a webhook wants it.
type Change struct {
	Kind    string
	Subject id.ID // the post, member, subscriber or report
}

func (Change) Topic() string { return "change" }

// The kinds of change, by the names that webhooks give them.
const (
	PostListed   = "post.published" // visitors find it in the site's lists, and did not before
	PostUpdated  = "post.updated"
	PostUnlisted = "post.removed"

	MemberJoined  = "member.joined" // they are activated and approved
	MemberUpdated = "member.updated"

	SubscriberAdded   = "subscriber.added"
	SubscriberRemoved = "subscriber.removed"

	ReportCreated = "report.created"
	ReportClosed  = "report.closed"
)
