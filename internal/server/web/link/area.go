// Package link is short links: their pages and statistics, the redirects, and sharing.
package link

import (
	"plaza/internal/feature/drop"
	"plaza/internal/feature/link"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/csvimport"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Drops *drop.Service
	Links *link.Service
	Posts *post.Service
}

func (a Area) Mount(router *ui.Router) {
	csvimport.Page{Importer: a.Links, Path: "/links/import", Back: "/links", Strings: "link_import"}.Mount(router)
	router.HandleDownload("GET /links/export", ui.Download("links.csv", a.Links.Export))

	router.Handle("GET /links", server.Members, func(r *ui.Request) error { return a.myLinks(r, nil) })
	router.Handle("POST /links", server.Members, a.shorten)
	router.Handle("GET /links/{code}", server.Members, a.linkPage)
	router.Handle("GET /links/{code}/edit", server.Members, func(r *ui.Request) error { return a.editLink(r, nil) })
	router.Handle("POST /links/{code}/edit", server.Members, a.saveLink)
	router.Handle("POST /links/{code}/disable", server.Members, a.disableLink)
	router.Handle("GET /links/{code}/delete", server.Members, a.confirmDeleteLink)
	router.Handle("POST /links/{code}/delete", server.Members, a.deleteLink)

	// Redirects are Static, since the link service has limits of its own and a
	// redirect must not wait for a login to be looked up.
	roots := []string{"/s/"}
	if host := a.Links.ShortHost(); host != "" {
		roots = append(roots, host+"/")
		router.Handle("GET "+host+"/{$}", server.Static, func(r *ui.Request) error { return r.Redirect(r.BaseURL, "") })
	}
	for _, root := range roots {
		router.Handle("GET "+root+"{code}", server.Static, a.openLink)
		router.Handle("POST "+root+"{code}", server.Anonymous, a.openLink)
	}
	router.HandleUnrouted(a.openLinkWithSlash)
	mountQRCodes(router, "/s/{code}", server.Anonymous, "public, max-age=86400", a.workingShortURL)

	router.Handle("GET /drops/{id}/share", server.Anyone, a.shareDrop)
	for root, find := range map[string]findShared{"/p/{id}": a.sharedPost, "/drops/{id}": a.sharedDrop} {
		router.Handle("POST "+root+"/link", server.Members, a.ownLink(find))
		router.Handle("GET "+root+"/shares", server.Members, a.sharers(find))
		mountQRCodes(router, root, server.Anyone, "private, no-cache", find.address)
	}
}
