package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/comment"
)

// Comment is a comment as the viewer sees it.
type Comment struct {
	ID         id.ID         `json:"id"`
	PostID     id.ID         `json:"post_id"`
	ParentID   *id.ID        `json:"parent_id" doc:"Null at the top level"`
	Body       string        `json:"body"`
	HTML       string        `json:"html"`
	Author     *User         `json:"author" doc:"Null in a placeholder, and for a guest"`
	GuestName  string        `json:"guest_name,omitempty" doc:"Who wrote it on the site that its post was imported from"`
	Deleted    bool          `json:"deleted" doc:"A placeholder for a deleted or hidden comment that has replies"`
	Moderation string        `json:"moderation,omitempty" doc:"held or removed: only its author sees it"`
	Blocked    bool          `json:"blocked,omitempty" doc:"It is under my post and shown across a block, to be deleted or reported"`
	Picture    *Media        `json:"picture,omitempty" doc:"Its addresses expire within two hours"`
	Accepted   bool          `json:"accepted" doc:"It is the answer to its post's question"`
	Pinned     bool          `json:"pinned"`
	Version    int64         `json:"version"`
	CreatedAt  time.Time     `json:"created_at"`
	EditedAt   *time.Time    `json:"edited_at" doc:"Null unless it was edited"`
	Counts     CommentCounts `json:"counts"`
	Viewer     CommentViewer `json:"viewer"`
}

// CommentCounts are a comment's totals.
type CommentCounts struct {
	Replies int64 `json:"replies" doc:"Direct replies"`
	Likes   int64 `json:"likes"`
}

// CommentViewer holds the viewer's own reaction.
type CommentViewer struct {
	Liked bool `json:"liked"`
}

// CommentLike is a comment's state after a like.
type CommentLike struct {
	Counts CommentCounts `json:"counts"`
	Viewer CommentViewer `json:"viewer"`
}

// NewComment is a comment or, with a parent, a reply.
type NewComment struct {
	Body      string `json:"body" doc:"Markdown. It may be empty if there is a picture"`
	PictureID string `json:"picture_id,omitempty" doc:"An image"`
	ParentID  string `json:"parent_id,omitempty"`
	ClientKey string `json:"client_key,omitempty" doc:"The same key again returns the same comment, unchanged"`
}

// CommentChange sets the fields that are given.
type CommentChange struct {
	Body      *string           `json:"body,omitempty"`
	PictureID clearable[string] `json:"picture_id,omitzero" doc:"Null for none"`
	Version   *int64            `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// Answer names the comment to accept.
type Answer struct {
	CommentID string `json:"comment_id"`
}

// CommentQuery chooses one level of a post's comments.
type CommentQuery struct {
	ByID
	Paging

	ParentID string `query:"parent_id" doc:"List this comment's replies instead of the top level"`
	Sort     string `query:"sort" enum:"old,new,top" default:"old" doc:"top is by likes"`
	Since    string `query:"since" doc:"List the comments of all levels that follow this one, the oldest first"`
}

func (a *API) commentRoutes() {
	one := oneOf(a.comment)

	handle(a, forMembers("create-comment", "POST /posts/{id}/comments", "Comment or reply").created(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[NewComment]) (*reply[Comment], error) {
			parent, err := id.ParseOptional("parent_id", in.Body.ParentID)
			if err != nil {
				return nil, err
			}
			picture, err := id.ParseOptional("picture_id", in.Body.PictureID)
			if err != nil {
				return nil, err
			}
			content := comment.Content{Body: in.Body.Body, Picture: picture}
			return one(a.Comments.WriteOnce(ctx, v, in.id(), parent, content, in.Body.ClientKey))
		})
	handle(a, forMembers("edit-comment", "PATCH /comments/{id}", "Change a comment of mine"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[CommentChange]) (*reply[Comment], error) {
			picture, err := changedID("picture_id", in.Body.PictureID.value)
			if err != nil {
				return nil, err
			}
			change := comment.Change{Body: in.Body.Body, Picture: picture, Version: in.Body.Version}
			return one(a.Comments.Edit(ctx, v, in.id(), change))
		})
	handle(a, forAnyone("list-comments", "GET /posts/{id}/comments", "List one level of a post's comments"),
		func(ctx context.Context, v access.Viewer, in *CommentQuery) (*reply[List[Comment]], error) {
			parent, err := id.ParseOptional("parent_id", in.ParentID)
			if err != nil {
				return nil, err
			}
			since, err := id.ParseOptional("since", in.Since)
			if err != nil {
				return nil, err
			}
			thread := comment.Thread{Post: in.id(), Parent: parent, Order: comment.Order(in.Sort), Since: since}
			return listOf(a.comment)(a.Comments.List(ctx, v, thread, in.request()))
		})
	handle(a, forAnyone("get-comment", "GET /comments/{id}", "Get a comment"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Comment], error) {
			c, _, err := a.Comments.Get(ctx, v, in.id())
			return one(c, err)
		})
	handle(a, forMembers("delete-comment", "DELETE /comments/{id}", "Delete a comment; its replies stay"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*none, error) {
			_, err := a.Comments.Delete(ctx, v, in.id())
			return &none{}, err
		})
	toggle(a, "like", "/comments/{id}/like", "a comment",
		func(ctx context.Context, v access.Viewer, in *ByID, on bool) (*reply[CommentLike], error) {
			counts, err := a.Comments.SetLike(ctx, v, in.id(), on)
			return &reply[CommentLike]{Body: CommentLike{CommentCounts(counts), CommentViewer{Liked: on}}}, err
		})
}

func (a *API) markRoutes() {
	toggle(a, "pin", "/comments/{id}/pin", "a comment", setOn[ByID](a.Comments.SetPinned))
	handle(a, forMembers("accept-answer", "PUT /posts/{id}/answer", "Accept a comment as the answer to my question"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Answer]) (*reply[Post], error) {
			answer, err := id.ParseAll("comment_id", []string{in.Body.CommentID})
			if err != nil {
				return nil, err
			}
			if err := a.Comments.Accept(ctx, v, in.id(), answer[0]); err != nil {
				return nil, err
			}
			return oneOf(a.post)(a.Posts.Get(ctx, v, in.id()))
		})
	handle(a, forMembers("unaccept-answer", "DELETE /posts/{id}/answer", "Take back my question's accepted answer"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Post], error) {
			if err := a.Comments.Unaccept(ctx, v, in.id(), 0); err != nil {
				return nil, err
			}
			return oneOf(a.post)(a.Posts.Get(ctx, v, in.id()))
		})
}

func (a *API) comment(c *comment.Comment) Comment {
	return Comment{
		ID: c.ID, PostID: c.Post, ParentID: nonZero(c.Parent), Body: c.Body, HTML: c.HTML,
		Author: optional(c.By, a.user), Deleted: c.Placeholder(), CreatedAt: c.CreatedAt, Blocked: c.AcrossBlock(),
		Counts: CommentCounts(c.Counts), Viewer: CommentViewer{Liked: c.Liked}, Moderation: string(c.Moderation),
		GuestName: c.Guest, Picture: optional(c.Picture, a.media), Accepted: c.Accepted, Pinned: c.Pinned,
		Version: c.Version, EditedAt: nonZero(c.EditedAt),
	}
}

// TransformSchema implements huma.SchemaTransformer.
func (Comment) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return nullable(s, "author")
}

// nullable says that an object in a schema can be null, which Huma cannot derive.
func nullable(s *huma.Schema, property string) *huma.Schema {
	object := s.Properties[property]
	s.Properties[property] = &huma.Schema{
		Description: object.Description, OneOf: []*huma.Schema{{Ref: object.Ref}, {Type: "null"}},
	}
	return s
}
