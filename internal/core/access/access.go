// Package access answers four questions for every kind of content: who may see it (Sight), manage it (ManagedBy),
// report it (Viewer.Reporting) and write at all (Viewer.May). Features load the facts and ask; they decide none of it.
//
// Whatever a rule does not know, such as an audience that was added later, is hidden.
package access

import (
	"net/netip"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

// Role is what a member may do beyond the ordinary.
type Role string

// The roles.
const (
	Member    Role = "member"
	Seller    Role = "seller"
	Moderator Role = "moderator"
	Admin     Role = "admin"
)

// IsStaff reports whether a role moderates.
func (r Role) IsStaff() bool { return r == Moderator || r == Admin }

// Sells reports whether a role can make drops.
func (r Role) Sells() bool { return r == Seller || r == Admin }

// Viewer is whoever a service acts for. The zero value is a signed-out visitor.
type Viewer struct {
	ID        id.ID
	Role      Role
	Login     id.ID      // the login or the API key that the request came with
	Scopes    Scopes     // of that API key; none for a login
	Address   netip.Addr // the client, for rate limits
	Key       string     // of an unlisted post, from the address that was requested
	Mute, Ban *Sanction  // nil unless it is in force
	Newcomer  bool       // their account is new, and has lower limits

	reporting bool
}

// SignedIn reports whether the viewer is a member.
func (v Viewer) SignedIn() bool { return v.ID != 0 }

// IsStaff reports whether the viewer moderates.
func (v Viewer) IsStaff() bool { return v.Role.IsStaff() }

// Require returns a fault unless the viewer is a member.
func (v Viewer) Require() error {
	if !v.SignedIn() {
		return fault.ErrSignIn
	}
	return nil
}

// RequireStaff returns a fault unless the viewer is a moderator or an admin.
func (v Viewer) RequireStaff() error {
	if !v.IsStaff() {
		return fault.ErrForbidden.Unless(v.Require())
	}
	return nil
}

// RequireAdmin returns a fault unless the viewer is an admin.
func (v Viewer) RequireAdmin() error {
	if v.Role != Admin {
		return fault.ErrForbidden.Unless(v.Require())
	}
	return nil
}

// Reporting returns the viewer as they look for something to report. Members may report whatever they would see
// without a block, so that blocking someone never stops a victim from reporting abuse.
func (v Viewer) Reporting() Viewer {
	v.reporting = true
	return v
}

func (v Viewer) is(member id.ID) bool { return v.SignedIn() && v.ID == member }

// cutOff reports whether nothing that the other member wrote is shown to the viewer.
func (v Viewer) cutOff(rel Relation) bool { return rel.Hidden || rel.Blocked() && !v.reporting }

// Relation is how the viewer stands to another member.
type Relation struct {
	Following, FollowedBy bool
	// ApprovedBy says that the viewer's follow is approved, and Approving that the other's is.
	ApprovedBy, Approving bool
	Blocking, BlockedBy   bool
	// Paying says that the viewer pays the other member for the very thing that is asked about.
	Paying bool
	// Admitted says that the viewer may read the limited section that the thing is in.
	Admitted bool
	// Hidden says that the other member is hidden from everyone. See AccountStatus.
	Hidden bool
}

// Blocked reports whether either side blocks the other.
func (r Relation) Blocked() bool { return r.Blocking || r.BlockedBy }

// Mutual reports whether the two follow each other.
func (r Relation) Mutual() bool { return r.Following && r.FollowedBy }

// AwaitsApproval reports whether the viewer follows, but does not see posts for followers yet.
func (r Relation) AwaitsApproval() bool { return r.Following && !r.ApprovedBy }

// NeedsApproval reports whether the other member's follow waits for the viewer.
func (r Relation) NeedsApproval() bool { return r.FollowedBy && !r.Approving }

// InTouch reports whether the two may follow, answer, write to and buy from each other.
func (r Relation) InTouch() bool { return !r.Hidden && !r.Blocked() }

// Sight is how much of something a viewer gets.
type Sight int

const (
	// Hidden is answered like something that does not exist.
	Hidden Sight = iota
	// Teaser shows that it exists, without what it says or with only its start.
	Teaser
	// Whole shows all of it.
	Whole
)

func wholeIf(shown bool) Sight {
	if shown {
		return Whole
	}
	return Hidden
}

// Via says how the viewer comes upon a post or a drop.
type Via int

const (
	// ByLink is a viewer who asks for it by its address.
	ByLink Via = iota
	// ByRecord is a viewer who finds it in their own likes, bookmarks, drafts, messages or notifications.
	ByRecord
	// ByList is a viewer who is shown it: profiles, feeds and search.
	ByList
)
