// Package search is the search page and its suggestions.
package search

import (
	"net/http"
	"strings"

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
	query := search.Query{
		Text: r.Query("q"), Tag: r.Query("tag"), Author: r.Query("author"), Kind: r.Query("kind"),
		Section: r.Query("section"), After: r.Query("after"), Before: r.Query("before"),
	}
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
	if !query.Filtered() && r.Query("cursor") == "" {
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
	Kind string `json:"kind,omitempty"` // in the reader's language; a post has none
}

func (a Area) suggest(r *ui.Request) error {
	found, err := a.Search.Suggest(r.Ctx, r.Viewer, r.Query("q"))
	if err != nil {
		return err
	}
	reply := suggestReply{Suggestions: []suggestion{}}
	for _, p := range found.Posts {
		reply.Suggestions = append(reply.Suggestions, suggestion{Text: p.Title, URL: site.Post(p.ID)})
	}
	words := r.Language()
	for _, p := range found.People {
		name := strings.TrimSpace(p.DisplayName + " @" + p.Username)
		reply.Suggestions = append(reply.Suggestions,
			suggestion{name, site.Profile(p.Username), words.T("search.person")})
	}
	for _, tag := range found.Tags {
		reply.Suggestions = append(reply.Suggestions, suggestion{"#" + tag, site.Tag(tag), words.T("search.tag")})
	}
	return r.JSON(http.StatusOK, reply)
}
