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
	CreatedAt  time.Time     `json:"created_at"`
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
	Body      string `json:"body" doc:"Markdown"`
	ParentID  string `json:"parent_id,omitempty"`
	ClientKey string `json:"client_key,omitempty" doc:"The same key again returns the same comment, unchanged"`
}

// CommentQuery chooses one level of a post's comments.
type CommentQuery struct {
	ByID
	Paging

	ParentID string `query:"parent_id" doc:"List this comment's replies instead of the top level"`
	Sort     string `query:"sort" enum:"old,new" default:"old"`
}

func (a *API) commentRoutes() {
	one := oneOf(a.comment)

	handle(a, forMembers("create-comment", "POST /posts/{id}/comments", "Comment or reply").created(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[NewComment]) (*reply[Comment], error) {
			parent, err := id.ParseOptional("parent_id", in.Body.ParentID)
			if err != nil {
				return nil, err
			}
			return one(a.Comments.WriteOnce(ctx, v, in.id(), parent, in.Body.Body, in.Body.ClientKey))
		})
	handle(a, forAnyone("list-comments", "GET /posts/{id}/comments", "List one level of a post's comments"),
		func(ctx context.Context, v access.Viewer, in *CommentQuery) (*reply[List[Comment]], error) {
			parent, err := id.ParseOptional("parent_id", in.ParentID)
			if err != nil {
				return nil, err
			}
			return listOf(a.comment)(a.Comments.List(ctx, v,
				comment.Thread{Post: in.id(), Parent: parent, NewestFirst: in.Sort == "new"}, in.request()))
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

func (a *API) comment(c *comment.Comment) Comment {
	return Comment{
		ID: c.ID, PostID: c.Post, ParentID: nonZero(c.Parent), Body: c.Body, HTML: c.HTML,
		Author: optional(c.By, a.user), Deleted: c.Placeholder(), CreatedAt: c.CreatedAt, Blocked: c.AcrossBlock(),
		Counts: CommentCounts(c.Counts), Viewer: CommentViewer{Liked: c.Liked}, Moderation: string(c.Moderation),
		GuestName: c.Guest,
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
