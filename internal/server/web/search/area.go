// Package search is the search page and its suggestions.
package search

import (
	"embed"

	"plaza/internal/feature/search"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

//go:embed *.css
var files embed.FS

type Area struct {
	Search *search.Service
}

func (a Area) Mount(router *ui.Router) {
	router.AddFiles("search", files)
	router.Handle("GET /search", server.Anyone, a.showResults)
	router.Handle("GET /search/suggest", server.Anyone, a.suggest)
}
