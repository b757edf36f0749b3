package access

import (
	"slices"

	"plaza/internal/core/fault"
)

// Part is something that admins can switch off for the whole site.
type Part string

// The parts.
const (
	Videos   Part = "videos"
	Drops    Part = "drops"
	Links    Part = "links"
	Messages Part = "messages"
)

// Parts lists them all.
func Parts() []Part { return []Part{Videos, Drops, Links, Messages} }

// Publishers is who may publish posts. Commenting is not limited by it.
type Publishers string

// The choices of publishers, from wide to narrow. Each includes those after it.
const (
	AllMembers Publishers = "members"
	Sellers    Publishers = "sellers"
	Staff      Publishers = "staff"
)

var errNotPublisher = fault.New(fault.Forbidden, "not_a_publisher",
	"Only this site's own authors can publish here. You can still comment.")

// Site is what admins have decided about who reads and writes, and what there is. Its JSON is stored.
type Site struct {
	MembersOnly bool       `json:"members_only"` // reading needs an account
	Publishers  Publishers `json:"publishers"`
	Off         []Part     `json:"off"`
}

// Has reports whether all of some parts are switched on.
func (s Site) Has(parts ...Part) bool {
	return !slices.ContainsFunc(s.Off, func(off Part) bool { return slices.Contains(parts, off) })
}

// Switch turns a part on or off. It leaves alone any copy of the site.
func (s *Site) Switch(part Part, on bool) {
	s.Off = slices.DeleteFunc(slices.Clone(s.Off), func(each Part) bool { return each == part })
	if !on {
		s.Off = append(s.Off, part)
	}
}

// MayRead returns the fault of a viewer whom a site for members keeps out.
func (s Site) MayRead(v Viewer) error {
	switch {
	case !s.MembersOnly:
		return nil
	case !v.SignedIn():
		return fault.ErrSignIn
	}
	return v.May(Browse)
}

// MayPublish returns the fault of a role that may not publish posts. An unknown choice leaves that to staff.
func (s Site) MayPublish(role Role) error {
	if s.Publishers == AllMembers || s.Publishers == Sellers && role.Sells() || role.IsStaff() {
		return nil
	}
	return errNotPublisher
}

// ShowsVideo reports whether the site has a place for a video post. Without videos, only its author can still open it,
// to export or delete it.
func (s Site) ShowsVideo(p Post, v Viewer, via Via) bool {
	return s.Has(Videos) || via != ByList && p.ManagedBy(v)
}
