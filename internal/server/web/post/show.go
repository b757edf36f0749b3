package post

import (
	"fmt"
	"net/http"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/feature/readership"
	"plaza/internal/server/web/ui"
)

// relatedShown posts end an article.
const relatedShown = 3

func (a Area) related(r *ui.Request, p *post.Post, part *post.Part) ([]*post.Post, error) {
	similar, err := a.Search.Related(r.Ctx, r.Viewer, p, relatedShown, neighbours(part)...)
	if err != nil {
		return nil, err
	}
	return a.Feeds.Recommendable(r.Ctx, similar)
}

// neighbours are the posts around one in its series, which its page links to anyway.
func neighbours(part *post.Part) (ids []id.ID) {
	if part == nil {
		return nil
	}
	for _, card := range []*post.Card{part.Previous, part.Next} {
		if card != nil {
			ids = append(ids, card.ID)
		}
	}
	return ids
}

// showPost answers at a post's id alone, and with its slug. Any other slug, such as an earlier one, leads there.
func (a Area) showPost(r *ui.Request) error {
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	if slug := r.PathValue("slug"); slug != "" && slug != p.Slug {
		return r.Moved(p.Address)
	}
	a.Feeds.Opened(r.Viewer, p)
	a.countView(r, p)
	return r.Cached(a.renderPost)
}

func (a Area) renderPost(r *ui.Request) error {
	p, err := a.Posts.Get(r.Ctx, r.Viewer, r.ID())
	if err == nil && r.Query("as") == "teaser" && p.ManagedBy(r.Viewer) {
		p, err = a.Posts.AsTeaser(r.Ctx, r.Viewer, p.ID)
	}
	if err != nil {
		return err
	}
	page := article{Post: p}
	page.part, err = a.Posts.PartOf(r.Ctx, r.Viewer, p)
	if err != nil {
		return fmt.Errorf("find the post's place in its series: %w", err)
	}
	if p.State == access.Published {
		page.related, err = a.related(r, p, page.part)
		if err != nil {
			return fmt.Errorf("find related posts: %w", err)
		}
	}
	if p.Locked {
		page.paywall, err = a.Tiers.Paywall(r, p)
	} else if p.ManagedBy(r.Viewer) && p.Chosen == access.Public {
		page.unusedPaywall, err = a.Posts.HasPaywall(r.Ctx, p.Text.Body)
	}
	if err != nil {
		return err
	}
	page.comments, err = a.Comments.Discussion(r, p)
	if err != nil {
		return err
	}
	page.subscribe, err = a.Newsletters.Box(r, &p.By)
	if err != nil {
		return err
	}
	return r.Render(postPage(r.View(), page))
}

// countView leaves out a reader who comes back to the page for more of its comments.
func (a Area) countView(r *ui.Request, p *post.Post) {
	if r.HTTP.Method == http.MethodHead || r.Query("cursor") != "" || r.Query("sort") != "" {
		return
	}
	a.Readership.Viewed(r.Viewer, p, readership.Visit{
		UserAgent: r.HTTP.UserAgent(), Referrer: r.HTTP.Referer(), Prefetch: r.IsPrefetch(),
	})
}

func (a Area) showStats(r *ui.Request) error {
	stats, err := a.Readership.Stats(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Render(statsPage(r.View(), stats, r.Query("span")))
}
