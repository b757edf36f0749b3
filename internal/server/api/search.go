package api

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/search"
)

// SearchQuery is a search for posts or for people.
type SearchQuery struct {
	Paging

	Text string `query:"q" doc:"Plain text, of which the first 1,000 characters count"`
	Type string `query:"type" enum:"posts,users" default:"posts"`
	Tag  string `query:"tag" doc:"Only posts with this tag"`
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
			query := search.Query{Text: in.Text, Tag: in.Tag}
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

	handle(a, forAnyone("suggest-titles", "GET /search/suggest", "List titles that start with a text"),
		func(ctx context.Context, v access.Viewer, in *suggestQuery) (*reply[List[Suggestion]], error) {
			titles, err := a.Search.Suggest(ctx, v, in.Text)
			return listOf(func(s search.Suggestion) Suggestion {
				return Suggestion{Text: s.Text, PostID: s.Post}
			})(page.List[search.Suggestion]{Items: titles}, err)
		})
}

func (a *API) hit(h *search.Hit) Hit {
	return Hit{Post: a.post(h.Post), Highlight: Highlight{Title: h.TitleHTML, Snippet: h.SnippetHTML}}
}
