package importer

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
	"plaza/internal/importer/source"
)

// maxZoneSkew is how far off a date can seem when it had no zone.
const maxZoneSkew = 24 * time.Hour

// audience is who will see a post here. It is never more than who saw it on its old site.
type audience struct {
	visibility access.Visibility
	tier       id.ID
	key        string
	draft      bool
	publishAt  time.Time
	reason     string
}

// isOpen reports whether a link to the post will work for everyone.
func (a audience) isOpen() bool {
	return !a.draft && a.publishAt.IsZero() && (a.visibility.Listed() || a.key == access.NoKey)
}

// chooseAudience decides for a post that replaces old, which came from o. Both are nil for a new one.
func (r *run) chooseAudience(p source.Post, o *origin, old *post.Post) audience {
	a := audience{visibility: p.Visibility, key: p.LinkKey, draft: p.Draft, reason: p.Reason}
	_, err := access.ParseVisibility(string(a.visibility))
	switch {
	case err != nil:
		a.visibility, a.reason = access.Private, cmp.Or(a.reason, "its audience is unknown")
	case old != nil && old.Chosen == access.Paid && o.Audience == signature(p.Audience):
		// Its tier may have been renamed, or it is paid as part of a series. Only its source can open it.
		a.visibility, a.tier = access.Paid, old.TierID
	case a.visibility == access.Public && p.Page:
		a.visibility, a.key = access.Unlisted, access.NoKey
	case a.visibility == access.Paid && len(p.Tiers) > 0:
		a.tier = r.findTier(p.Tiers)
		if a.tier == 0 {
			a.visibility = access.Private
			a.reason = fmt.Sprintf("it is for the tier %q; make a tier with that name and import again", p.Tiers[0])
		}
	}

	now := r.db.Now()
	switch {
	case a.draft:
	case p.Scheduled && p.Date.After(now) && p.Date.Before(now.AddDate(post.MaxScheduleYears, 0, 0)):
		a.publishAt = p.Date
	case p.Date.After(now.Add(maxZoneSkew)), p.Scheduled && p.Date.After(now):
		a.draft, a.reason = true, "its date has not come"
	case p.Scheduled && (old == nil || old.State == access.Draft):
		a.draft, a.reason = true, "it was scheduled for a time that has passed"
	}

	if old != nil && old.State == access.Published && (a.draft || !a.publishAt.IsZero()) {
		// A post that is out cannot become a draft again.
		return audience{visibility: access.Private, reason: cmp.Or(a.reason, "its source does not show it")}
	}
	return a
}

func (r *run) findTier(names []string) id.ID {
	for _, name := range names {
		for _, t := range r.tiers {
			if text.Fold(t.Name) == text.Fold(strings.TrimSpace(name)) {
				return t.ID
			}
		}
	}
	return 0
}

// describe says how a post differs from an ordinary public one, if it does.
func (r *run) describe(a audience) string {
	var parts []string
	if !a.publishAt.IsZero() {
		parts = append(parts, "scheduled for "+a.publishAt.UTC().Format("2006-01-02 15:04 MST"))
	}
	switch {
	case a.draft:
		return cmp.Or(a.reason, "it was a draft")
	case a.key == access.NoKey:
		parts = append(parts, "a page")
	case a.visibility == access.Followers:
		parts = append(parts, "for followers")
	case a.visibility == access.Paid && len(r.tiers) == 0:
		parts = append(parts, "paid, but nobody can pay for it until its author has a tier")
	case a.visibility != access.Public:
		parts = append(parts, string(a.visibility))
	}
	if a.reason != "" && len(parts) > 0 {
		return strings.Join(parts, ", ") + ": " + a.reason
	}
	return strings.Join(parts, ", ")
}
