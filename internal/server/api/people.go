package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/social"
)

// User is a member as the viewer sees them.
type User struct {
	ID          id.ID      `json:"id"`
	Username    string     `json:"username"`
	DisplayName string     `json:"display_name"`
	Bio         string     `json:"bio"`
	AvatarURL   string     `json:"avatar_url"`
	BannerURL   *string    `json:"banner_url"`
	Links       []string   `json:"links"`
	Role        string     `json:"role" enum:"member,seller,moderator,admin"`
	Sample      bool       `json:"sample" doc:"Made by the demo, not by a person"`
	CreatedAt   time.Time  `json:"created_at"`
	Counts      UserCounts `json:"counts"`
	Viewer      UserViewer `json:"viewer"`
}

// UserCounts are a member's totals.
type UserCounts struct {
	Posts     int64 `json:"posts" doc:"Published public posts"`
	Followers int64 `json:"followers"`
	Following int64 `json:"following"`
	Likes     int64 `json:"likes" doc:"Likes received on posts"`
}

// UserViewer is the viewer's relation to a member.
type UserViewer struct {
	Following  bool `json:"following"`
	FollowedBy bool `json:"followed_by"`
	Blocking   bool `json:"blocking"`

	AwaitsApproval bool `json:"awaits_approval,omitempty" doc:"I follow, but see posts for followers only once approved"`
	NeedsApproval  bool `json:"needs_approval,omitempty" doc:"Their follow of me waits for my approval"`
}

// ByUsername is the path of a route about one member.
type ByUsername struct {
	Username string `path:"username"`
}

func (a *API) peopleRoutes() {
	handle(a, forAnyone("get-user", "GET /users/{username}", "Get a member"), oneOn[ByUsername](a.Social.Find, a.user))
	handle(a, forAnyone("list-followers", "GET /users/{username}/followers", "List a member's followers"),
		listOfPerson(a, a.Social.Followers, a.user))
	handle(a, forAnyone("list-following", "GET /users/{username}/following", "List whom a member follows"),
		listOfPerson(a, a.Social.Following, a.user))
	handle(a, forAnyone("list-user-posts", "GET /users/{username}/posts",
		"List a member's posts, the pinned one first"),
		listOfPerson(a, a.Posts.By, a.post))
	handle(a, forAnyone("list-user-videos", "GET /users/{username}/videos", "List a member's videos"),
		listOfPerson(a, a.Posts.VideosBy, a.post))
	handle(a, forMembers("list-blocked", "GET /me/blocks", "List whom I block"), listOfViewer(a.Social.Blocked, a.user))

	a.followerRoutes()
	toggle(a, "follow", "/users/{username}/follow", "a member", setOn[ByUsername](a.Social.SetFollow))
	toggle(a, "block", "/users/{username}/block", "a member", setOn[ByUsername](a.Social.SetBlock))
}

func (a *API) followerRoutes() {
	handle(a, forMembers("list-follow-requests", "GET /me/follow-requests", "List my followers who wait for approval"),
		listOfViewer(a.Social.Unapproved, a.user))
	handle(a, forMembers("approve-follower", "PUT /me/followers/{username}",
		"Let a follower see my posts for followers"),
		doOn[ByUsername](a.Social.Approve))
	handle(a, forMembers("remove-follower", "DELETE /me/followers/{username}", "Remove a follower"),
		doOn[ByUsername](a.Social.RemoveFollower))
}

// PersonPaging is the input of a list that belongs to one member.
type PersonPaging struct {
	ByUsername
	Paging
}

func listOfPerson[From, To any](a *API,
	list func(context.Context, access.Viewer, *social.Person, page.Request) (page.List[From], error),
	convert func(From) To,
) func(context.Context, access.Viewer, *PersonPaging) (*reply[List[To]], error) {
	return func(ctx context.Context, v access.Viewer, in *PersonPaging) (*reply[List[To]], error) {
		person, err := a.Social.Find(ctx, v, in.Username)
		if err != nil {
			return nil, err
		}
		return listOf(convert)(list(ctx, v, person, in.request()))
	}
}

func (a *API) user(p *social.Person) User {
	out := User{
		ID: p.ID, Username: p.Username, DisplayName: p.DisplayName, Bio: p.Bio, AvatarURL: a.assetURL + p.AvatarURL(),
		Role: string(p.Role), Sample: p.Sample, CreatedAt: p.JoinedAt, Counts: UserCounts(p.Counts),
		Links: append([]string{}, p.Links...),
		Viewer: UserViewer{
			Following: p.Relation.Following, FollowedBy: p.Relation.FollowedBy, Blocking: p.Relation.Blocking,
			AwaitsApproval: p.Relation.AwaitsApproval(), NeedsApproval: p.Relation.NeedsApproval(),
		},
	}
	if p.Banner != 0 {
		out.BannerURL = new(a.assetURL + site.Media(p.Banner))
	}
	return out
}
