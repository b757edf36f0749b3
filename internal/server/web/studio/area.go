// Package studio is a creator's overview, and the figures of their posts. The studio's other tabs belong to the areas
// of what they show.
package studio

import (
	"fmt"
	"io"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/link"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Billing       *billing.Service
	Drops         *drop.Service
	Links         *link.Service
	Newsletters   *newsletter.Service
	Readership    *readership.Service
	Social        *social.Service
	Subscriptions *subscription.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /studio", server.Members, a.showOverview)
	router.Handle("GET /studio/posts", server.Members, a.showPosts)
	router.HandleDownload("GET /studio/posts/export", func(r *ui.Request) error {
		server.SendDownload(r.W, r.HTTP, "posts.csv", func(out io.Writer) error {
			return a.Readership.ExportCSV(r.Ctx, r.Viewer, r.BaseURL, out)
		})
		return nil
	})
}

func (a Area) me(r *ui.Request) (*social.Person, error) {
	people, err := a.Social.Everyone(r.Ctx, r.Viewer, []id.ID{r.Viewer.ID})
	if err != nil {
		return nil, fmt.Errorf("load the creator: %w", err)
	}
	return &people[0], nil
}

func (a Area) showPosts(r *ui.Request) error {
	me, err := a.me(r)
	if err != nil {
		return err
	}
	posts, err := a.Readership.List(r.Ctx, r.Viewer, me, r.Paging())
	if err != nil {
		return err
	}
	now := r.Now().UTC()
	firstMonth := time.Date(now.Year()-1, now.Month()+1, 1, 0, 0, 0, 0, time.UTC) // of the chart's twelve
	days, err := a.Readership.DaysSince(r.Ctx, r.Viewer, firstMonth)
	if err != nil {
		return err
	}
	return r.Render(postsPage(r.View(), days, r.Query("span"), ui.Paged(r, posts)))
}
