package api

import (
	"context"
	"errors"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/filter"
)

// SectionChange names a section.
type SectionChange struct {
	Slug      string            `json:"slug"`
	NameEn    string            `json:"name_en"`
	NameZh    string            `json:"name_zh"`
	Place     int64             `json:"place,omitempty" minimum:"0" maximum:"1000" doc:"In their order, from 1; by default where it is, or last"`
	StaffOnly *bool             `json:"staff_only,omitempty" doc:"Only staff post in it. Stays as it is if left out"`
	TierID    clearable[string] `json:"tier_id,omitzero" doc:"Only this tier's payers read it. Null for all; stays if left out"`
}

// NewRule is something that the site does not want.
type NewRule struct {
	Kind    string `json:"kind" doc:"word, domain, address or email_domain"`
	Pattern string `json:"pattern"`
	Hold    bool   `json:"hold,omitempty" doc:"For a moderator, instead of refusing"`
}

// Rule is a rule of the filter.
type Rule struct {
	ID id.ID `json:"id"`
	NewRule
}

// NewInvitation says for how many people and how many days.
type NewInvitation struct {
	Uses int64 `json:"uses" minimum:"1" maximum:"10000"`
	Days int64 `json:"days" minimum:"1" maximum:"365"`
}

// Invitation lets people sign up.
type Invitation struct {
	ID        id.ID     `json:"id"`
	Code      string    `json:"code"`
	UsesLeft  int64     `json:"uses_left"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Day counts what was new on one day.
type Day struct {
	Date     time.Time `json:"date"`
	Members  int64     `json:"members"`
	Posts    int64     `json:"posts"`
	Comments int64     `json:"comments"`
	Orders   int64     `json:"orders"`
	Reports  int64     `json:"reports"`
}

func (a *API) siteRoutes() {
	a.optionRoutes()
	a.pageRoutes()
	handle(a, forAdmins("put-section", "PUT /admin/sections", "Add or change the section with a slug"),
		func(ctx context.Context, v access.Viewer, in *withBody[SectionChange]) (*none, error) {
			b := in.Body
			tier, err := changedID("tier_id", b.TierID.value)
			if err != nil {
				return nil, err
			}
			// Limits that are not given stay, so that renaming a section cannot open it.
			section, err := a.Posts.Section(ctx, b.Slug)
			if err != nil && !errors.Is(err, fault.ErrNotFound) {
				return nil, err
			}
			section.Slug, section.NameEn, section.NameZh = b.Slug, b.NameEn, b.NameZh
			set(&section.StaffOnly, b.StaffOnly)
			set(&section.Tier, tier)
			return &none{}, a.Admin.PutSection(ctx, v, section, b.Place)
		})
	handle(a, forAdmins("delete-section", "DELETE /admin/sections/{id}", "Delete an empty section"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*none, error) {
			return &none{}, a.Admin.DeleteSection(ctx, v, in.ID)
		})
	handle(a, forStaff("get-activity", "GET /admin/activity", "Count what was new on each of the last 30 days"),
		wholeList(a.Admin.Activity, func(d admin.Day) Day { return Day(d) }))
	a.ruleRoutes()
}

func (a *API) ruleRoutes() {
	rule := func(r filter.Rule) Rule { return Rule{r.ID, NewRule{Kind: r.Kind, Pattern: r.Pattern, Hold: r.Hold}} }
	handle(a, forStaff("list-rules", "GET /admin/rules", "List the filter's rules"), wholeList(a.Admin.Rules, rule))
	handle(a, forStaff("add-rule", "POST /admin/rules", "Add a rule").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewRule]) (*reply[Rule], error) {
			return oneOf(rule)(a.Admin.PutRule(ctx, v, filter.Rule{
				Kind: in.Body.Kind, Pattern: in.Body.Pattern, Hold: in.Body.Hold,
			}))
		})
	handle(a, forStaff("delete-rule", "DELETE /admin/rules/{id}", "Delete a rule"), doOn[ByID](a.Admin.DeleteRule))

	invitation := func(i account.Invitation) Invitation { return Invitation(i) }
	handle(a, forStaff("list-invitations", "GET /admin/invitations", "List the invitations that still work"),
		wholeList(a.Admin.Invitations, invitation))
	handle(a, forStaff("invite", "POST /admin/invitations", "Make an invitation").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewInvitation]) (*reply[Invitation], error) {
			return oneOf(invitation)(a.Admin.Invite(ctx, v, in.Body.Uses, in.Body.Days))
		})
	handle(a, forStaff("revoke-invitation", "DELETE /admin/invitations/{id}", "End an invitation"),
		doOn[ByID](a.Admin.Revoke))
}
