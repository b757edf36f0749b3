package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/social"
	"plaza/internal/server"
)

// NewReport tells the moderators of something.
type NewReport struct {
	TargetType string `json:"target_type" doc:"post, comment, user, message, link or drop" example:"post"`
	TargetID   string `json:"target_id" doc:"Its id; for a link, its code"`
	Reason     string `json:"reason"`
}

// Receipt is a report as its reporter sees it.
type Receipt struct {
	ID id.ID `json:"id"`
	NewReport
}

// Report is an entry of the moderators' queue.
type Report struct {
	ID         id.ID     `json:"id"`
	TargetType string    `json:"target_type"`
	TargetID   string    `json:"target_id" doc:"As it was reported: an id or, for a link, its code"`
	ContentID  id.ID     `json:"content_id" doc:"What a decision names"`
	Author     *User     `json:"author,omitempty"`
	Guest      bool      `json:"guest,omitempty" doc:"It is an imported comment, and author only has it under their post"`
	AuthorName string    `json:"author_name,omitempty" doc:"Their username when it was reported"`
	Reporter   *User     `json:"reporter,omitempty" doc:"Left out if a filter has held it"`
	Reason     string    `json:"reason"`
	Outcome    string    `json:"outcome,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	Excerpt    string    `json:"excerpt" doc:"Its text when it was reported"`
	Current    string    `json:"current"`
	Gone       bool      `json:"gone"`
	Moderation string    `json:"moderation,omitempty" doc:"held or removed"`
	Media      []Media   `json:"media"`
	Context    []Line    `json:"context" doc:"What came before a comment or a message"`
	Shortened  bool      `json:"shortened,omitempty" doc:"Get this report alone for all of its texts and uploads"`
	Version    string    `json:"version,omitempty" doc:"To send with a decision"`
}

// Line is something that someone said.
type Line struct {
	By   *User  `json:"by,omitempty"`
	Text string `json:"text"`
}

// Decision settles a target, and closes its reports.
type Decision struct {
	Action  string `json:"action" doc:"remove, restore or dismiss" example:"dismiss"`
	Reason  string `json:"reason,omitempty" doc:"Its author sees it; needed to remove"`
	Version string `json:"version,omitempty" doc:"Of the report that I saw. Restoring or dismissing gets 409 if it has changed"`
}

// StaffAction is an entry of the staff's log.
type StaffAction struct {
	ID         id.ID     `json:"id"`
	By         *User     `json:"by,omitempty"`
	Action     string    `json:"action"`
	TargetType string    `json:"target_type,omitempty"`
	TargetID   id.ID     `json:"target_id,omitempty"`
	Member     *User     `json:"member,omitempty"`
	Detail     string    `json:"detail"`
	At         time.Time `json:"at"`
}

// ReportQuery chooses the open reports or the handled ones.
type ReportQuery struct {
	Paging

	Handled bool `query:"handled"`
}

// AccountQuery chooses among the accounts.
type AccountQuery struct {
	Paging

	Only  string `query:"only" doc:"waiting, banned, muted or a role"`
	Words string `query:"q" doc:"The start of a username or an email"`
}

// RoleChange names a role.
type RoleChange struct {
	Role string `json:"role" doc:"member, seller, moderator or admin" example:"seller"`
}

func (a *API) moderationRoutes() {
	handle(a, forMembers("report", "POST /reports", "Report something to the moderators").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewReport]) (*reply[Receipt], error) {
			report, err := a.Moderation.Report(ctx, v, in.Body.TargetType, in.Body.TargetID, in.Body.Reason)
			return &reply[Receipt]{Receipt{ID: report, NewReport: in.Body}}, err
		})
	handle(a, forStaff("list-reports", "GET /admin/reports", "List the open reports, the oldest first"),
		func(ctx context.Context, v access.Viewer, in *ReportQuery) (*reply[List[Report]], error) {
			return listOf(a.report)(a.Moderation.Queue(ctx, v, in.Handled, in.request()))
		})
	handle(a, forStaff("get-report", "GET /admin/reports/{id}", "Get a whole report"),
		oneOn[ByID](a.Moderation.GetReport, a.report))
	handle(a, forStaff("inspect", "GET /admin/content/{id}", "Get anything by its id, for a decision"),
		oneOn[ByID](a.Moderation.Inspect, a.report))
	handle(a, forStaff("decide", "POST /admin/content/{id}/decision",
		"Remove or restore anything by its id, or dismiss its reports"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Decision]) (*none, error) {
			return &none{}, a.Moderation.Decide(ctx, v, in.id(), moderation.Decision(in.Body))
		})
	handle(a, forStaff("list-staff-actions", "GET /admin/log", "List what staff have done"),
		listOfViewer(a.Moderation.Log, func(x *moderation.Action) StaffAction {
			return StaffAction{
				ID: x.ID, By: a.userOrNil(x.By), Action: x.Action, TargetType: x.TargetType, TargetID: x.Target,
				Member: a.userOrNil(x.Member), Detail: x.Detail, At: x.At,
			}
		}))
	a.memberRoutes()
}

func (a *API) memberRoutes() {
	const user = "/admin/users/{username}/"
	handle(a, forStaff("list-accounts", "GET /admin/users", "List accounts, hidden ones too"),
		func(ctx context.Context, v access.Viewer, in *AccountQuery) (*reply[List[Me]], error) {
			return listOf(a.me)(a.Admin.Members(ctx, v, in.Only, in.Words, in.request()))
		})
	for _, op := range []operation{
		{
			id: moderation.Ban, route: "PUT " + user + "ban",
			summary: "Ban a member: end their logins, and hide all they wrote",
		},
		{id: moderation.Mute, route: "PUT " + user + "mute", summary: "Keep a member from writing"},
		{id: moderation.Clear, route: "POST " + user + "clear", summary: "Ban a spammer, and remove all they wrote"},
	} {
		op.who = server.Staff
		handle(a, op, func(ctx context.Context, v access.Viewer, in *byUsernameWith[Sanction]) (*none, error) {
			sanction := access.Sanction{Reason: in.Body.Reason}
			set(&sanction.Until, in.Body.Until)
			return &none{}, a.Moderation.Sanction(ctx, v, in.Username, op.id, sanction)
		})
	}
	for _, op := range []operation{
		{id: moderation.Unban, route: "DELETE " + user + "ban", summary: "Lift a ban"},
		{id: moderation.Unmute, route: "DELETE " + user + "mute", summary: "Lift a mute"},
		{id: admin.Approve, route: "POST " + user + "approve", summary: "Let in a member who waits for approval"},
		{id: admin.Reject, route: "POST " + user + "reject", summary: "Delete an account that waits for approval"},
	} {
		op.who = server.Staff
		handle(a, op, func(ctx context.Context, v access.Viewer, in *ByUsername) (*none, error) {
			if op.id == admin.Approve || op.id == admin.Reject {
				return &none{}, a.Admin.DecideSignUp(ctx, v, in.Username, op.id == admin.Approve)
			}
			return &none{}, a.Moderation.LiftSanction(ctx, v, in.Username, op.id)
		})
	}
	handle(a, forAdmins("set-role", "PUT "+user+"role", "Give a member a role"),
		func(ctx context.Context, v access.Viewer, in *byUsernameWith[RoleChange]) (*none, error) {
			role := access.Role(in.Body.Role)
			if role.IsStaff() && v.UsesAPIKey() { // whoever had the key could promote an account of their own
				return nil, access.ErrKeyNotAllowed
			}
			return &none{}, a.Admin.SetRole(ctx, v, in.Username, role)
		})
}

// userOrNil is user for a member who may be hidden, or nil.
func (a *API) userOrNil(m *account.Member) *User {
	if m == nil {
		return nil
	}
	return new(a.user(&social.Person{Member: m}))
}

func (a *API) report(r *moderation.Report) Report {
	return Report{
		ID: r.ID, TargetType: r.TargetType, TargetID: r.Name(), ContentID: r.Target, Author: a.userOrNil(r.Author),
		Reporter: a.userOrNil(r.Reporter), Reason: r.Reason, Outcome: r.Outcome, CreatedAt: r.CreatedAt,
		Excerpt: r.Excerpt, Current: r.Current, Gone: r.Gone, Moderation: string(r.Moderation),
		Guest:      r.Guest,
		AuthorName: r.AuthorName, Shortened: r.Shortened, Version: r.Version, Media: each(r.Uploads, a.media),
		Context: each(r.Context, func(l moderation.Line) Line { return Line{By: a.userOrNil(l.By), Text: l.Text} }),
	}
}
