package api

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/feature/search"
)

// SearchQuery is a search for posts or for people.
type SearchQuery struct {
	Paging

	Text string `query:"q" doc:"Plain text, of which the first 1,000 characters count"`
	Type string `query:"type" enum:"posts,users" default:"posts"`
	Tag  string `query:"tag" doc:"Only posts with this tag"`

	Author  string `query:"author" doc:"Only posts by the member with this username"`
	Kind    string `query:"kind" doc:"article or video"`
	Section string `query:"section"`
	After   string `query:"after" doc:"Only posts published from this day in UTC, or this RFC 3339 time, on"`
	Before  string `query:"before" doc:"Only posts published before this day or time"`
}

// Hit is a post that a search found.
type Hit struct {
	Post

	Highlight Highlight `json:"highlight"`
}

// Highlight shows where a post matches, as escaped HTML whose only tag is mark.
type Highlight struct {
	Title   string `json:"title"`
	Snippet string `json:"snippet" doc:"A short passage of the body or the summary"`
}

// Suggestion is a title that starts with what was typed.
type Suggestion struct {
	Text   string `json:"text"`
	PostID id.ID  `json:"post_id"`
}

// Suggestions are the titles, people and tags that start with what was typed.
type Suggestions struct {
	List[Suggestion]

	Users []User   `json:"users"`
	Tags  []string `json:"tags"`
}

type suggestQuery struct {
	Text string `query:"q"`
}

func (a *API) searchRoutes() {
	handle(a, forAnyone("search", "GET /search", "Search posts or people, the best first"),
		func(ctx context.Context, v access.Viewer, in *SearchQuery) (*reply[any], error) {
			if in.Type == "users" {
				people, err := bodyOf(listOf(a.user)(a.Search.People(ctx, v, in.Text, in.request())))
				return &reply[any]{people}, err
			}
			query := search.Query{
				Text: in.Text, Tag: in.Tag, Author: in.Author, Kind: in.Kind, Section: in.Section,
				After: in.After, Before: in.Before,
			}
			hits, err := bodyOf(listOf(a.hit)(a.Search.Posts(ctx, v, query, in.request())))
			return &reply[any]{hits}, err
		})
	// The type of this reply depends on the request, so huma cannot derive it.
	schemas := a.huma.OpenAPI().Components.Schemas
	body := a.huma.OpenAPI().Paths["/search"].Get.Responses["200"].Content["application/json"]
	body.Schema = &huma.Schema{AnyOf: []*huma.Schema{
		schemas.Schema(reflect.TypeFor[List[Hit]](), true, ""),
		schemas.Schema(reflect.TypeFor[List[User]](), true, ""),
	}}

	handle(a, forAnyone("suggest-titles", "GET /search/suggest", "List titles, people and tags that start with a text"),
		func(ctx context.Context, v access.Viewer, in *suggestQuery) (*reply[Suggestions], error) {
			found, err := a.Search.Suggest(ctx, v, in.Text)
			if err != nil {
				return nil, err
			}
			return &reply[Suggestions]{a.suggestions(found)}, nil
		})

	handle(a, forAnyone("list-related-posts", "GET /posts/{id}/related", "List posts to read after a post"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[List[Post]], error) {
			p, err := a.Posts.Peek(ctx, v, in.id())
			if err != nil {
				return nil, err
			}
			related, err := a.Search.Related(ctx, v, p, search.MaxRelated)
			if err != nil {
				return nil, err
			}
			related, err = a.Feeds.Recommendable(ctx, related)
			return listOf(a.post)(page.List[*post.Post]{Items: related}, err)
		})
}

func (a *API) suggestions(found search.Suggestions) Suggestions {
	all := Suggestions{
		List: List[Suggestion]{Items: []Suggestion{}}, Users: []User{}, Tags: append([]string{}, found.Tags...),
	}
	for _, p := range found.Posts {
		all.Items = append(all.Items, Suggestion{Text: p.Title, PostID: p.ID})
	}
	for _, p := range found.People {
		all.Users = append(all.Users, a.user(p))
	}
	return all
}

func (a *API) hit(h *search.Hit) Hit {
	return Hit{Post: a.post(h.Post), Highlight: Highlight{Title: h.TitleHTML, Snippet: h.SnippetHTML}}
}
