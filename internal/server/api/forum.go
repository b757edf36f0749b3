package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/post"
)

// Topic is a post as a row of the forum.
type Topic struct {
	Post      Post   `json:"post"`
	LastVoice *User  `json:"last_voice,omitempty" doc:"Who wrote the last comment, unless a guest did or I may not see it"`
	New       bool   `json:"new" doc:"I have not opened it, and it was active in the last 14 days"`
	Unread    int    `json:"unread" doc:"Others' comments since I last opened it, up to 100"`
	ReadUntil *id.ID `json:"read_until" doc:"Give it as since, to list the comments that follow my last visit"`
}

// TopicQuery chooses among the topics.
type TopicQuery struct {
	Paging

	Section    string `query:"section"`
	Unanswered bool   `query:"unanswered" doc:"Only questions without an accepted answer"`
}

// FollowedSubject is a discussion, a tag or a section that I follow.
type FollowedSubject struct {
	Kind  string `json:"kind" enum:"post,tag,section"`
	Name  string `json:"name" doc:"The post's id, the tag or the section's slug"`
	Topic *Topic `json:"topic,omitempty" doc:"Of a post"`
}

// TopicMove names where a topic goes.
type TopicMove struct {
	Section string `json:"section" doc:"A section's slug, or empty for none"`
}

func (a *API) forumRoutes() {
	handle(a, forAnyone("list-topics", "GET /topics", "List posts by activity, with a section's pinned ones first"),
		func(ctx context.Context, v access.Viewer, in *TopicQuery) (*reply[List[Topic]], error) {
			filter := post.Filter{Section: in.Section, Unanswered: in.Unanswered}
			return listOf(a.topic)(a.Forum.Topics(ctx, v, filter, in.request()))
		})
	handle(a, forMembers("read-topic", "POST /posts/{id}/read", "Mark a post's comments so far as read"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*none, error) {
			p, err := a.Posts.Peek(ctx, v, in.id())
			if err != nil {
				return nil, err
			}
			return &none{}, a.Forum.Visit(ctx, v, p)
		})

	for _, each := range []struct{ kind, path, object string }{
		{forum.Discussion, "/posts/{id}/follow", "a discussion"},
		{forum.Tag, "/tags/{id}/follow", "a tag"},
		{forum.Section, "/sections/{id}/follow", "a section"},
	} {
		toggle(a, "follow", each.path, each.object,
			func(ctx context.Context, v access.Viewer, in *ByID, on bool) (*none, error) {
				return &none{}, a.Forum.SetFollow(ctx, v, forum.Subject{Kind: each.kind, Name: in.ID}, on)
			})
	}
	handle(a, forMembers("list-followed", "GET /me/followed", "List the discussions, tags and sections that I follow"),
		listOfViewer(a.Forum.Followed, func(f *forum.Followed) FollowedSubject {
			return FollowedSubject{Kind: f.Kind, Name: f.Name, Topic: optional(f.Topic, a.topic)}
		}))
	a.topicStaffRoutes()
}

func (a *API) topicStaffRoutes() {
	handle(a, forStaff("move-topic", "PUT /posts/{id}/section", "Move a topic"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[TopicMove]) (*none, error) {
			return &none{}, a.Forum.Move(ctx, v, in.id(), in.Body.Section)
		})
	to := func(set func(context.Context, access.Viewer, id.ID, bool) error, on bool) handler[ByID, none] {
		return func(ctx context.Context, v access.Viewer, in *ByID) (*none, error) {
			return &none{}, set(ctx, v, in.id(), on)
		}
	}
	handle(a, forStaff("lock-topic", "PUT /posts/{id}/lock", "Lock a topic"), to(a.Forum.SetLocked, true))
	handle(a, forStaff("unlock-topic", "DELETE /posts/{id}/lock", "Unlock a topic"), to(a.Forum.SetLocked, false))
	handle(a, forStaff("pin-topic", "PUT /posts/{id}/section-pin", "Pin a topic in its section"),
		to(a.Forum.SetPinned, true))
	handle(a, forStaff("unpin-topic", "DELETE /posts/{id}/section-pin", "Unpin a topic"), to(a.Forum.SetPinned, false))
}

func (a *API) topic(t *forum.Topic) Topic {
	return Topic{
		Post: a.post(t.Post), LastVoice: optional(t.LastVoice, a.user), New: t.New,
		Unread: len(t.Unread.Comments), ReadUntil: nonZero(t.Unread.Since),
	}
}
