package access

import "plaza/internal/core/id"

// Section is who may read a section and post in it. The zero value is open to all.
type Section struct {
	StaffOnly     bool  // only staff start topics; whoever reads them may comment
	Tier, Creator id.ID // if not 0, the tier that it is limited to, and whose tier that is
}

// Admits reports whether the viewer, who pays for the section's tier or not, may read it. Staff do, to moderate it.
func (s Section) Admits(v Viewer, paying bool) bool {
	return s.Tier == 0 || paying || v.is(s.Creator) || v.IsStaff()
}

// TakesPosts reports whether a viewer whom the section admits may start a topic in it.
func (s Section) TakesPosts(v Viewer) bool { return !s.StaffOnly || v.IsStaff() }

// Audience returns who sees a post in the section, given its author's choice.
func (s Section) Audience(chosen Visibility) Visibility {
	if s.Tier != 0 && chosen == Public {
		return SectionOnly
	}
	return chosen
}
