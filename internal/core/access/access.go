// Package access holds the one rule that decides who sees what. Every surface
// asks it, and answers "not found" for whatever it hides.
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

// Viewer is whoever a service acts for. The zero value is a signed-out visitor.
type Viewer struct {
	ID       id.ID
	Role     Role
	Login    id.ID      // the login that the request came with
	Address  netip.Addr // the client, for rate limits
	Mute     *Sanction  // nil unless they may not write
	Newcomer bool       // their account is new, and has lower limits
}

// SignedIn reports whether the viewer is a member.
func (v Viewer) SignedIn() bool { return v.ID != 0 }

// Require returns a fault unless the viewer is a member.
func (v Viewer) Require() error {
	if !v.SignedIn() {
		return fault.ErrSignIn
	}
	return nil
}

// Relation is how the viewer stands to another member.
type Relation struct {
	Following, FollowedBy bool
	Blocking, BlockedBy   bool
}

// Blocked reports whether either side blocks the other, which hides all that
// one writes from the other.
func (r Relation) Blocked() bool { return r.Blocking || r.BlockedBy }

// Mutual reports whether the two follow each other.
func (r Relation) Mutual() bool { return r.Following && r.FollowedBy }

// State is where a post stands in its life.
type State string

// The states of a post.
const (
	Draft     State = "draft"
	Waiting   State = "waiting" // published by its author, but its video is not ready
	Published State = "published"
	Deleted   State = "deleted"
)

// Visibility is the audience that an author chose for a post.
type Visibility string

// The audiences of a post.
const (
	Public    Visibility = "public"
	Unlisted  Visibility = "unlisted" // anyone with the link, but in no list
	Followers Visibility = "followers"
	Private   Visibility = "private"
)

// ParseVisibility checks the name of an audience.
func ParseVisibility(s string) (Visibility, error) {
	switch v := Visibility(s); v {
	case Public, Unlisted, Followers, Private:
		return v, nil
	}
	return "", fault.ErrChoice.On("visibility").With("choices", "public, unlisted, followers, private")
}

// Post is all that the rule needs to know of a post.
type Post struct {
	Author     id.ID
	State      State
	Visibility Visibility
}

// Public reports whether the post belongs in the lists that everyone shares.
func (p Post) Public() bool { return Viewer{}.Sees(p, Relation{}, ByList) }

// Reach says how the viewer comes upon a post.
type Reach int

const (
	// ByLink is a viewer who already knows the post: its address, or their own
	// likes, bookmarks and drafts.
	ByLink Reach = iota
	// ByList is a viewer who is shown the post: profiles, feeds and search.
	ByList
)

// Sees reports whether the viewer, standing in rel to the author, may see the
// post. Staff get no exception: private means private.
func (v Viewer) Sees(p Post, rel Relation, reach Reach) bool {
	if v.SignedIn() && v.ID == p.Author {
		return p.State == Published || (p.State == Draft || p.State == Waiting) && reach == ByLink
	}
	if p.State != Published || rel.Blocked() {
		return false
	}
	switch p.Visibility {
	case Public:
		return true
	case Unlisted:
		return reach == ByLink
	case Followers:
		return rel.Following
	default:
		return false
	}
}
