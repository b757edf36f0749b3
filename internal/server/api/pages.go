package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/sitepage"
)

// SitePage is one of the site's own pages. A list leaves out its text and version.
type SitePage struct {
	ID        id.ID     `json:"id"`
	Slug      string    `json:"slug"`
	URL       string    `json:"url"`
	Title     string    `json:"title"`
	Body      string    `json:"body,omitempty" doc:"Markdown"`
	HTML      string    `json:"html,omitempty"`
	UpdatedAt time.Time `json:"updated_at"`
	Version   int64     `json:"version,omitempty"`
}

// SitePageDraft is the whole of a page.
type SitePageDraft struct {
	Title     string `json:"title"`
	Body      string `json:"body" doc:"Markdown"`
	Slug      string `json:"slug,omitempty" doc:"By default made from the title"`
	Version   int64  `json:"version,omitempty" minimum:"0" maximum:"9007199254740991"`
	AddToMenu bool   `json:"add_to_menu,omitempty"`
}

func (a *API) pageRoutes() {
	present := func(p *sitepage.Page) SitePage {
		return SitePage{
			ID: p.ID, Slug: p.Slug, URL: a.baseURL + p.Path(), Title: p.Title, Body: p.Body, HTML: p.HTML,
			UpdatedAt: p.UpdatedAt, Version: p.Version,
		}
	}
	handle(a, forAnyone("list-pages", "GET /pages", "List the site's own pages"),
		wholeList(func(ctx context.Context, _ access.Viewer) ([]*sitepage.Page, error) {
			return a.Pages.List(ctx)
		}, present))
	handle(a, forAnyone("get-page", "GET /pages/{id}", "Get one of the site's own pages"),
		oneOn[ByID](a.Pages.Get, present))
	handle(a, forAdmins("add-page", "POST /admin/pages", "Add a page to the site").created().largeBody(),
		func(ctx context.Context, v access.Viewer, in *withBody[SitePageDraft]) (*reply[SitePage], error) {
			return oneOf(present)(a.Pages.Add(ctx, v, sitepage.Draft(in.Body)))
		})
	handle(a, forAdmins("replace-page", "PUT /admin/pages/{id}", "Replace a page").largeBody(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[SitePageDraft]) (*reply[SitePage], error) {
			return oneOf(present)(a.Pages.Replace(ctx, v, in.id(), sitepage.Draft(in.Body)))
		})
	handle(a, forAdmins("delete-page", "DELETE /admin/pages/{id}", "Delete a page"), doOn[ByID](a.Pages.Delete))
}
