package web

import (
	"net/http"

	"github.com/a-h/templ"

	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/search"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// peopleAbovePosts is how many matching people head the first page of posts.
const peopleAbovePosts = 2

func (w *web) searchRoutes() {
	w.handle("GET /search", server.Anyone, (*visit).search)
	w.handle("GET /search/suggest", server.Anyone, (*visit).suggest)
}

func (v *visit) search() error {
	query := search.Query{Text: v.query("q"), Tag: v.query("tag")}
	if text.IsBlank(query.Text) {
		return v.goTo("/explore", "")
	}
	if v.query("type") == "users" {
		people, err := v.Search.People(v.ctx, v.viewer, query.Text, v.paging())
		if err != nil {
			return err
		}
		return v.show(func(f *view.Frame) templ.Component {
			return view.FoundPeople(f, query.Text, view.People{Items: people.Items, More: v.nextPage(people.Next)})
		})
	}

	hits, err := v.Search.Posts(v.ctx, v.viewer, query, v.paging())
	var people page.List[*social.Person]
	if err == nil && query.Tag == "" && v.query("cursor") == "" {
		people, err = v.Search.People(v.ctx, v.viewer, query.Text, page.Request{Limit: peopleAbovePosts})
	}
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.FoundPosts(f, query, hits.Items, v.nextPage(hits.Next), people.Items)
	})
}

type suggestion struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

func (v *visit) suggest() error {
	found, err := v.Search.Suggest(v.ctx, v.viewer, v.query("q"))
	if err != nil {
		return err
	}
	var r reply
	for _, s := range found {
		r.Suggestions = append(r.Suggestions, suggestion{Text: s.Text, URL: site.Post(s.Post)})
	}
	return v.tell(http.StatusOK, r)
}
