package access

import "time"

// Moderation is why something is kept from everyone but its author. Empty is shown.
type Moderation string

// The states of moderation.
const (
	Held    Moderation = "held" // by a filter, until a moderator has looked
	Removed Moderation = "removed"
)

// Withheld is the visibility of a post under moderation, which no author can choose.
const Withheld Visibility = "withheld"

// The kinds of thing that can be reported, held and removed.
const (
	PostTarget    = "post"
	CommentTarget = "comment"
	UserTarget    = "user"
	MessageTarget = "message"
	LinkTarget    = "link"
	DropTarget    = "drop"
)

// Sanction is a ban or a mute.
type Sanction struct {
	Reason string
	Until  time.Time // zero if it has no end
}

// IsStaff reports whether a role moderates.
func (r Role) IsStaff() bool { return r == Moderator || r == Admin }

// IsStaff reports whether the viewer moderates.
func (v Viewer) IsStaff() bool { return v.Role.IsStaff() }
