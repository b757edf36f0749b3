package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
)

// Post is a post as the viewer sees it.
type Post struct {
	ID              id.ID      `json:"id"`
	URL             string     `json:"url" doc:"That of an unlisted post carries its key"`
	Kind            string     `json:"kind" enum:"article,video"`
	Title           string     `json:"title"`
	Summary         string     `json:"summary"`
	Excerpt         string     `json:"excerpt" doc:"Plain text: the start of the summary, or else of the body"`
	Body            *string    `json:"body,omitempty" doc:"Markdown, with its <!-- notes --> only for its author; left out of lists"`
	HTML            *string    `json:"html,omitempty" doc:"Sanitised; left out of lists"`
	Tags            []string   `json:"tags"`
	Section         string     `json:"section" doc:"A section's slug, or empty"`
	Slug            string     `json:"slug" doc:"The last part of its url, or empty"`
	Language        string     `json:"language" doc:"The chosen one, or else inferred from its text"`
	SeriesID        *id.ID     `json:"series_id"`
	Words           int        `json:"words" doc:"Each Chinese, Japanese or Korean character counts as one"`
	PublishAt       *time.Time `json:"publish_at" doc:"Until then only its author sees it. Null once it is out"`
	Author          User       `json:"author"`
	Visibility      string     `json:"visibility" enum:"public,unlisted,followers,paid,private"`
	TierID          *id.ID     `json:"tier_id" doc:"Whom a paid post is for. Null means all who pay its author"`
	Locked          bool       `json:"locked" doc:"It is paid and I do not pay, so its texts and uploads are only its teaser's"`
	Draft           bool       `json:"draft"`
	Moderation      string     `json:"moderation,omitempty" doc:"held or removed: only its author sees it"`
	Waiting         bool       `json:"waiting" doc:"Published, but seen only by its author until its video is ready"`
	Pinned          bool       `json:"pinned"`
	CommentsClosed  bool       `json:"comments_closed"`
	Question        bool       `json:"question"`
	AnswerID        *id.ID     `json:"answer_id" doc:"The comment that its asker has accepted"`
	PinnedCommentID *id.ID     `json:"pinned_comment_id"`
	TopicLocked     bool       `json:"topic_locked" doc:"Staff have ended its comments"`
	TopicPinned     bool       `json:"topic_pinned" doc:"Staff keep it at the top of its section"`
	SectionOnly     bool       `json:"section_only" doc:"It is public only within its section, which is limited to a tier"`
	ActiveAt        *time.Time `json:"active_at" doc:"Of its last comment, or else of its publication. Null until it is out"`
	Media           []Media    `json:"media"`
	CoverURL        *string    `json:"cover_url" doc:"The chosen cover, or else a still of its video or its first picture"`
	Version         int64      `json:"version"`
	CreatedAt       time.Time  `json:"created_at" doc:"When it was published or, for a draft, last saved"`
	UpdatedAt       time.Time  `json:"updated_at" doc:"When its title, summary, body or tags last changed or, for a draft, anything"`
	Counts          PostCounts `json:"counts"`
	Viewer          PostViewer `json:"viewer"`
}

// PostCounts are a post's totals.
type PostCounts struct {
	Likes     int64 `json:"likes"`
	Bookmarks int64 `json:"bookmarks"`
	Comments  int64 `json:"comments" doc:"Replies included"`
}

// PostViewer holds the viewer's own reactions.
type PostViewer struct {
	Liked      bool `json:"liked"`
	Bookmarked bool `json:"bookmarked"`
}

// NewPost is published and public unless it says otherwise.
type NewPost struct {
	Title          string    `json:"title"`
	Body           string    `json:"body" doc:"Markdown"`
	Summary        string    `json:"summary,omitempty"`
	Tags           []string  `json:"tags,omitempty"`
	Section        string    `json:"section,omitempty" doc:"A section's slug"`
	Visibility     string    `json:"visibility,omitempty" doc:"public, unlisted, followers, paid or private"`
	TierID         string    `json:"tier_id,omitempty" doc:"The tier of mine that a paid post is for. If empty, any of them"`
	CommentsClosed bool      `json:"comments_closed,omitempty"`
	Question       bool      `json:"question,omitempty" doc:"I can then accept a comment as its answer"`
	Draft          bool      `json:"draft,omitempty"`
	MediaIDs       []string  `json:"media_ids,omitempty" doc:"Images, and at most one video"`
	CoverID        string    `json:"cover_id,omitempty" doc:"An image"`
	Slug           string    `json:"slug,omitempty" doc:"Follows the title if empty"`
	Language       string    `json:"language,omitempty" doc:"A code such as en or zh-TW. Inferred if empty"`
	SeriesID       string    `json:"series_id,omitempty" doc:"A series of mine, of which it becomes the last post"`
	PublishAt      time.Time `json:"publish_at,omitzero" doc:"Schedules it, unless it is a draft. A time that has passed means now"`
	ClientKey      string    `json:"client_key,omitempty" doc:"The same key again returns the same post, unchanged"`
}

// PostChange sets the fields that are given.
type PostChange struct {
	Title          *string              `json:"title,omitempty"`
	Body           *string              `json:"body,omitempty"`
	Summary        *string              `json:"summary,omitempty"`
	Tags           *[]string            `json:"tags,omitempty"`
	Section        *string              `json:"section,omitempty"`
	Visibility     *string              `json:"visibility,omitempty"`
	CommentsClosed *bool                `json:"comments_closed,omitempty"`
	Question       *bool                `json:"question,omitempty"`
	Draft          *bool                `json:"draft,omitempty" doc:"False publishes a draft"`
	MediaIDs       *[]string            `json:"media_ids,omitempty"`
	CoverID        *string              `json:"cover_id,omitempty" doc:"Empty for the automatic one"`
	Slug           *string              `json:"slug,omitempty" doc:"Empty to follow the title"`
	Language       *string              `json:"language,omitempty" doc:"Empty to have it inferred"`
	SeriesID       clearable[string]    `json:"series_id,omitzero" doc:"Null for none"`
	TierID         clearable[string]    `json:"tier_id,omitzero" doc:"Null for any tier of mine"`
	PublishAt      clearable[time.Time] `json:"publish_at,omitzero" doc:"Null publishes a scheduled post now"`
	Version        *int64               `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// PostQuery chooses among the public posts.
type PostQuery struct {
	Paging

	Sort    string `query:"sort" enum:"new,hot,active" default:"new"`
	Tag     string `query:"tag"`
	Section string `query:"section"`
	Kind    string `query:"kind" doc:"article or video"`
}

// Section is a part of the site.
type Section struct {
	Slug      string `json:"slug"`
	NameEn    string `json:"name_en"`
	NameZh    string `json:"name_zh"`
	StaffOnly bool   `json:"staff_only,omitempty" doc:"Only staff post in it"`
	TierID    *id.ID `json:"tier_id,omitempty" doc:"Only those who pay for this tier read it and post in it"`
}

func (a *API) postRoutes() {
	one := oneOf(a.post)

	handle(a, forMembers("create-post", "POST /posts", "Publish a post or save a draft").created().largeBody(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewPost]) (*reply[Post], error) {
			b := in.Body
			attached, err := id.ParseAll("media_ids", b.MediaIDs)
			if err != nil {
				return nil, err
			}
			cover, err := id.ParseOptional("cover_id", b.CoverID)
			if err != nil {
				return nil, err
			}
			series, err := id.ParseOptional("series_id", b.SeriesID)
			if err != nil {
				return nil, err
			}
			tier, err := id.ParseOptional("tier_id", b.TierID)
			if err != nil {
				return nil, err
			}
			return one(a.Posts.Create(ctx, v, post.Content{
				Title: b.Title, Summary: b.Summary, Body: b.Body, Tags: b.Tags, Section: b.Section, MediaIDs: attached,
				CoverID: cover, Slug: b.Slug, Language: b.Language, SeriesID: series, PublishAt: b.PublishAt,
				Visibility: b.Visibility, CommentsClosed: b.CommentsClosed, Draft: b.Draft, ClientKey: b.ClientKey,
				TierID: tier, Question: b.Question,
			}))
		})
	handle(a, forAnyone("get-post", "GET /posts/{id}", "Get a post"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Post], error) {
			p, err := a.Posts.Get(ctx, v, in.id())
			if err != nil {
				return nil, err
			}
			a.Feeds.Opened(v, p)
			return one(p, nil)
		})
	handle(a, forMembers("edit-post", "PATCH /posts/{id}", "Change a post").largeBody(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[PostChange]) (*reply[Post], error) {
			change, err := in.Body.change()
			if err != nil {
				return nil, err
			}
			return one(a.Posts.Edit(ctx, v, in.id(), change))
		})
	handle(a, forMembers("delete-post", "DELETE /posts/{id}", "Delete a post"), doOn[ByID](a.Posts.Delete))
	handle(a, forMembers("reset-post-key", "POST /posts/{id}/reset-key",
		"Give an unlisted post a new address, which ends the old one"),
		oneOn[ByID](a.Posts.ResetKey, a.post))
	toggle(a, "pin", "/posts/{id}/pin", "a post", setOn[ByID](a.Posts.SetPinned))

	handle(a, forAnyone("list-posts", "GET /posts", "List public posts"),
		func(ctx context.Context, v access.Viewer, in *PostQuery) (*reply[List[Post]], error) {
			list := a.Posts.Latest
			switch in.Sort {
			case "hot":
				list = a.Feeds.Hot
			case "active":
				list = a.Posts.Active
			}
			return listOf(a.post)(list(ctx, v, post.Filter{Tag: in.Tag, Section: in.Section, Kind: in.Kind},
				in.request()))
		})
	handle(a, forMembers("list-drafts", "GET /me/drafts", "List my drafts"), listOfViewer(a.Posts.Drafts, a.post))
	handle(a, forAnyone("list-sections", "GET /sections", "List the sections"),
		func(ctx context.Context, _ access.Viewer, _ *none) (*reply[List[Section]], error) {
			sections, err := a.Posts.Sections(ctx)
			return listOf(section)(page.List[post.Section]{Items: sections}, err)
		})
}

func section(s post.Section) Section {
	return Section{Slug: s.Slug, NameEn: s.NameEn, NameZh: s.NameZh, StaffOnly: s.StaffOnly, TierID: nonZero(s.Tier)}
}

// describePostKey documents the key on the routes that need it for an unlisted post.
// The server reads it for all routes.
func (a *API) describePostKey() {
	key := &huma.Param{
		Name: "key", In: "query", Description: "From the url of an unlisted post",
		Schema: &huma.Schema{Type: huma.TypeString},
	}
	for _, path := range []string{
		"/posts/{id}", "/posts/{id}/like", "/posts/{id}/bookmark", "/posts/{id}/comments",
		"/comments/{id}", "/comments/{id}/like", "/conversations/{username}/messages", "/reports",
		"/posts/{id}/follow", "/posts/{id}/read", "/posts/{id}/lock", "/posts/{id}/section", "/posts/{id}/section-pin",
	} {
		item := a.huma.OpenAPI().Paths[path]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil {
				op.Parameters = append(op.Parameters, key)
			}
		}
	}
}

func (b PostChange) change() (post.Change, error) {
	c := post.Change{
		Title: b.Title, Summary: b.Summary, Body: b.Body, Tags: b.Tags, Section: b.Section,
		Visibility: b.Visibility, CommentsClosed: b.CommentsClosed, Draft: b.Draft, Version: b.Version,
		Slug: b.Slug, Language: b.Language, PublishAt: b.PublishAt.value, Question: b.Question,
	}
	var err error
	c.SeriesID, err = changedID("series_id", b.SeriesID.value)
	if err != nil {
		return c, err
	}
	c.TierID, err = changedID("tier_id", b.TierID.value)
	if err != nil {
		return c, err
	}
	if b.MediaIDs != nil {
		attached, err := id.ParseAll("media_ids", *b.MediaIDs)
		c.MediaIDs = &attached
		if err != nil {
			return c, err
		}
	}
	c.CoverID, err = changedID("cover_id", b.CoverID)
	return c, err
}

// changedID reads an id that a change may leave out, or clear with an empty one.
func changedID(field string, given *string) (*id.ID, error) {
	if given == nil {
		return nil, nil
	}
	parsed, err := id.ParseOptional(field, *given)
	return &parsed, err
}

func (a *API) post(p *post.Post) Post {
	out := Post{
		ID: p.ID, URL: a.baseURL + p.Path(""), Kind: p.Kind, Title: p.Title, Summary: p.Summary, Excerpt: p.Excerpt,
		Tags: p.Tags, Section: p.Section, Author: a.user(&p.By), Visibility: string(p.Chosen),
		Moderation: string(p.Moderation),
		Draft:      p.State == access.Draft, Pinned: p.Pinned, CommentsClosed: p.CommentsClosed, Version: p.Version,
		CreatedAt: p.Date(), UpdatedAt: p.UpdatedAt, Counts: PostCounts(p.Counts), Viewer: PostViewer(p.Marks),
		Waiting: p.AwaitsVideo(), Media: make([]Media, len(p.Media)), CoverURL: a.coverURL(p.Cover),
		Slug: p.Slug, Language: p.Language, SeriesID: nonZero(p.SeriesID), Words: p.Words,
		PublishAt: nonZero(p.PublishAt), TierID: nonZero(p.TierID), Locked: p.Locked,
		Question: p.Question, AnswerID: nonZero(p.Answer), PinnedCommentID: nonZero(p.PinnedComment),
		TopicLocked: p.TopicLocked, TopicPinned: p.TopicPinned, SectionOnly: p.Visibility == access.SectionOnly,
	}
	if p.State == access.Published {
		out.ActiveAt = &p.ActiveAt
	}
	for i, view := range p.Media {
		out.Media[i] = a.media(view)
		if view == p.Video() {
			out.Media[i].CoverURL = out.CoverURL
		}
	}
	if p.Text != nil {
		out.Body, out.HTML = &p.Text.Body, &p.Text.HTML
	}
	return out
}

// Reaction is a post's state after a like or a bookmark.
type Reaction struct {
	Counts PostCounts `json:"counts"`
	Viewer PostViewer `json:"viewer"`
}

func (a *API) reactionRoutes() {
	one := oneOf(func(r post.Reaction) Reaction { return Reaction{PostCounts(r.Counts), PostViewer(r.Marks)} })
	for _, kind := range []reaction.Kind{reaction.Like, reaction.Bookmark} {
		name := string(kind)
		toggle(a, name, "/posts/{id}/"+name, "a post",
			func(ctx context.Context, v access.Viewer, in *ByID, on bool) (*reply[Reaction], error) {
				return one(a.Reactions.Set(ctx, v, in.id(), kind, on))
			})
		handle(a, forMembers("list-"+name+"s", "GET /me/"+name+"s", "List my "+name+"s"),
			func(ctx context.Context, v access.Viewer, in *Paging) (*reply[List[Post]], error) {
				return listOf(a.post)(a.Reactions.Mine(ctx, v, kind, in.request()))
			})
	}
}
