// Package search is the search page and its suggestions.
package search

import (
	"net/http"

	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/search"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Search *search.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /search", server.Anyone, a.showResults)
	router.Handle("GET /search/suggest", server.Anyone, a.suggest)
}

// peopleAbovePosts is how many matching people head the first page of posts.
const peopleAbovePosts = 2

func (a Area) showResults(r *ui.Request) error {
	query := search.Query{Text: r.Query("q"), Tag: r.Query("tag")}
	if text.IsBlank(query.Text) {
		return r.Redirect("/explore", "")
	}
	if r.Query("type") == "users" {
		people, err := a.Search.People(r.Ctx, r.Viewer, query.Text, r.Paging())
		if err != nil {
			return err
		}
		return r.Render(foundPeoplePage(r.View(), query.Text, ui.Paged(r, people)))
	}

	hits, err := a.Search.Posts(r.Ctx, r.Viewer, query, r.Paging())
	if err != nil {
		return err
	}
	var people page.List[*social.Person]
	if query.Tag == "" && r.Query("cursor") == "" {
		people, err = a.Search.People(r.Ctx, r.Viewer, query.Text, page.Request{Limit: peopleAbovePosts})
		if err != nil {
			return err
		}
	}
	return r.Render(foundPostsPage(r.View(), query, ui.Paged(r, hits), people.Items))
}

type suggestReply struct {
	Suggestions []suggestion `json:"suggestions"`
}

type suggestion struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

func (a Area) suggest(r *ui.Request) error {
	found, err := a.Search.Suggest(r.Ctx, r.Viewer, r.Query("q"))
	if err != nil {
		return err
	}
	reply := suggestReply{Suggestions: []suggestion{}}
	for _, s := range found {
		reply.Suggestions = append(reply.Suggestions, suggestion{Text: s.Text, URL: site.Post(s.Post)})
	}
	return r.JSON(http.StatusOK, reply)
}
