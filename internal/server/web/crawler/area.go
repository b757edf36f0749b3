// Package crawler is what programs read: robots.txt, the sitemaps, the Atom feeds and the pictures of link previews.
package crawler

import (
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/sitepage"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Pages  *sitepage.Service
	Policy *policy.Service
	Posts  *post.Service
	Tiers  *tier.Service
}

func (a Area) Mount(router *ui.Router) {
	// The feeds are Anonymous, so they hold what a visitor sees whoever asks, unless the address has a token.
	router.Handle("GET "+site.Atom("/"), server.Anonymous, func(r *ui.Request) error {
		return a.atom(r, r.Viewer, "/", r.Site().Name)(a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{}, page.Request{}))
	})
	router.Handle("GET "+site.Atom("/u/{name}"), server.Anonymous, a.authorFeed)
	router.Handle("GET "+site.Atom("/tags/{name}"), server.Anonymous, func(r *ui.Request) error {
		tag := r.PathValue("name")
		return a.atom(r, r.Viewer, site.Tag(post.TagKey(tag)), "#"+tag+" · "+r.Site().Name)(
			a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{Tag: tag}, page.Request{}))
	})

	previews := newPreviews()
	router.Handle("GET /preview.png", server.Anonymous, previews.serve(sitePreview))
	router.Handle("GET /p/{id}/preview.png", server.Anonymous, previews.serve(a.postPreview))

	router.Handle("GET /robots.txt", server.Anonymous, a.robots)
	router.Handle("GET /sitemap.xml", server.Anonymous, a.serveSitemapIndex)
	router.Handle("GET /sitemap-pages.xml", server.Anonymous, a.pagesSitemap)
	router.Handle("GET /sitemap-posts.xml", server.Anonymous, a.postsSitemap)
}
