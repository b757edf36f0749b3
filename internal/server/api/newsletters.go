package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/social"
	"plaza/internal/server"
)

// SubscribeRequest asks for a creator's newsletter.
type SubscribeRequest struct {
	CaptchaProof

	Email    string `json:"email"`
	Language string `json:"language,omitempty" doc:"Of the mails: en or zh"`
}

// NewsletterChoice is how I hear of a creator's posts.
type NewsletterChoice struct {
	Via string `json:"via" doc:"mail, notification or none"`
}

// Newsletter is a creator whose posts I hear of.
type Newsletter struct {
	Creator User   `json:"creator"`
	Via     string `json:"via" enum:"mail,notification"`
}

// Subscriber is an address on my list.
type Subscriber struct {
	ID             string     `json:"id"`
	Email          string     `json:"email"`
	Name           string     `json:"name"`
	State          string     `json:"state" enum:"subscribed,unsubscribed"`
	Source         string     `json:"source" enum:"form,member,import"`
	Suppressed     bool       `json:"suppressed" doc:"Its server has refused it for good, so it is not mailed"`
	SubscribedAt   *time.Time `json:"subscribed_at"`
	UnsubscribedAt *time.Time `json:"unsubscribed_at"`
}

// Mailing is the sending of one post.
type Mailing struct {
	PostID     string     `json:"post_id"`
	State      string     `json:"state" enum:"planned,sending,paused,sent,stopped"`
	StopReason string     `json:"stop_reason,omitempty" enum:"author,post,sanction,server,restore,interrupted"`
	Reply      string     `json:"reply,omitempty" doc:"The mail server's words, if it has paused or stopped the mailing"`
	Recipients int64      `json:"recipients" doc:"The sum of the next five. It is 0 until the first mails go out"`
	Waiting    int64      `json:"waiting"`
	Sent       int64      `json:"sent"`
	Failed     int64      `json:"failed"`
	Bounced    int64      `json:"bounced"`
	Skipped    int64      `json:"skipped"`
	StartedAt  *time.Time `json:"started_at"`
	EndedAt    *time.Time `json:"ended_at"`
}

// Suppression is an address that no newsletter is sent to.
type Suppression struct {
	ID        string    `json:"id"`
	Email     string    `json:"email"`
	Reply     string    `json:"reply" doc:"The mail server's refusal"`
	CreatedAt time.Time `json:"created_at"`
}

func subscriberOf(s newsletter.Subscriber) Subscriber {
	return Subscriber{
		ID: s.ID.String(), Email: s.Email, Name: s.Name, State: s.State, Source: s.Source, Suppressed: s.Suppressed,
		SubscribedAt: nonZero(s.SubscribedAt), UnsubscribedAt: nonZero(s.EndedAt),
	}
}

func mailingOf(m *newsletter.Mailing) Mailing {
	c := m.Counts
	return Mailing{
		PostID: m.PostID.String(), State: m.State, StopReason: m.StopReason, Reply: m.Reply, Recipients: c.Total(),
		Waiting: c.Waiting, Sent: c.Sent, Failed: c.Failed, Bounced: c.Bounced, Skipped: c.Skipped,
		StartedAt: nonZero(m.StartedAt), EndedAt: nonZero(m.EndedAt),
	}
}

func suppressionOf(s newsletter.Suppression) Suppression {
	return Suppression{ID: s.ID.String(), Email: s.Email, Reply: s.Reply, CreatedAt: s.CreatedAt}
}

func (op operation) accepted() operation {
	op.status = http.StatusAccepted
	return op
}

func (a *API) newsletterRoutes() {
	a.subscribingRoutes()
	a.subscriberRoutes()
	a.mailingRoutes()
}

func (a *API) subscribingRoutes() {
	handle(a, anonymous("request-newsletter", "POST /users/{username}/subscribers",
		"Mail an address a link that subscribes it").accepted(),
		func(ctx context.Context, _ access.Viewer, in *byUsernameWith[SubscribeRequest]) (*none, error) {
			b := in.Body
			return &none{}, a.Newsletters.Request(ctx, client(ctx, b.CaptchaProof), in.Username, b.Email, b.Language)
		})
	handle(a, forMembers("choose-newsletter", "PUT /users/{username}/newsletter",
		"Hear of a member's posts by mail, by notification or not at all"),
		func(ctx context.Context, v access.Viewer, in *byUsernameWith[NewsletterChoice]) (*none, error) {
			return &none{}, a.Newsletters.Choose(ctx, v, in.Username, newsletter.Via(in.Body.Via))
		})
	handle(a, forMembers("list-my-newsletters", "GET /me/newsletters", "List whose posts I hear of"),
		listOfViewer(a.Newsletters.Subscriptions, func(s newsletter.Subscription) Newsletter {
			return Newsletter{Creator: a.user(&social.Person{Member: s.Creator}), Via: string(s.Via)}
		}))
}

func (a *API) subscriberRoutes() {
	type subscriberQuery struct {
		Paging

		Q string `query:"q" doc:"A part of the address"`
	}
	handle(a, forMembers("list-subscribers", "GET /me/subscribers", "List my subscribers, and those who unsubscribed"),
		func(ctx context.Context, v access.Viewer, in *subscriberQuery) (*reply[List[Subscriber]], error) {
			return listOf(subscriberOf)(a.Newsletters.Subscribers(ctx, v, in.Q, in.request()))
		})
	handle(a, forMembers("remove-subscriber", "DELETE /me/subscribers/{id}", "Take an address off my list"),
		doOn[ByID](a.Newsletters.Remove))
	a.download(forMembers("export-subscribers", "GET /me/subscribers/export", "Get my subscribers as CSV"),
		"subscribers.csv", func(r *http.Request) (server.Download, error) {
			return func(w io.Writer) error {
				return a.Newsletters.ExportSubscribers(r.Context(), server.Viewer(r.Context()), w)
			}, nil
		})
	a.importSheet(forMembers("import-subscribers", "POST /me/subscribers/import",
		"Import subscribers from Ghost, Substack, Plaza or any CSV; for sellers and admins"), a.Newsletters)

	type suppressionQuery struct {
		Paging

		Email string `query:"email" doc:"Only this address"`
	}
	handle(a, forStaff("list-suppressions", "GET /admin/suppressions", "List the addresses that get no newsletters"),
		func(ctx context.Context, v access.Viewer, in *suppressionQuery) (*reply[List[Suppression]], error) {
			return listOf(suppressionOf)(a.Newsletters.Suppressions(ctx, v, in.Email, in.request()))
		})
	handle(a, forStaff("lift-suppression", "DELETE /admin/suppressions/{id}", "Let an address get newsletters again"),
		doOn[ByID](a.Newsletters.LiftSuppression))
}

func (a *API) mailingRoutes() {
	send := func(ctx context.Context, v access.Viewer, post id.ID) (*newsletter.Mailing, error) {
		return a.Newsletters.Send(ctx, v, post, nil)
	}
	handle(a, forMembers("send-post", "POST /posts/{id}/send",
		"Mail my post to my subscribers, once; a scheduled one when it comes out").accepted(),
		oneOn[ByID](send, mailingOf))
	handle(a, forMembers("test-mailing", "POST /posts/{id}/mailing/test", "Mail my post to myself"),
		doOn[ByID](a.Newsletters.SendTest))
	handle(a, forMembers("get-mailing", "GET /posts/{id}/mailing", "See how far my post's mailing is"),
		oneOn[ByID](a.Newsletters.Mailing, mailingOf))
	handle(a, forMembers("stop-mailing", "POST /posts/{id}/mailing/stop", "Stop a mailing, or drop its plan"),
		doOn[ByID](a.Newsletters.Stop))
	handle(a, forMembers("resume-mailing", "POST /posts/{id}/mailing/resume",
		"Go on with a mailing, and try its failed mails again").accepted(),
		oneOn[ByID](a.Newsletters.Resume, mailingOf))
	handle(a, forMembers("list-mailings", "GET /me/mailings", "List my mailings"),
		listOfViewer(a.Newsletters.Mailings, mailingOf))
}
