package forum

import (
	"errors"
	"fmt"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/post"
	"plaza/internal/feature/tier"
	"plaza/internal/server/web/ui"
)

// board is a page of topics: those of one section, or with an empty slug all.
type board struct {
	post.Section

	topics     ui.List[*forum.Topic]
	unanswered bool
	admitted   bool
	tier       *tier.Tier      // that it is limited to, if the viewer may see that
	follow     templ.Component // nil without a section
}

func (b board) path() string {
	if b.Slug == "" {
		return "/sections"
	}
	return site.Section(b.Slug)
}

func (a Area) topics(r *ui.Request) error {
	b := board{unanswered: r.Query("show") == "unanswered", admitted: true}
	if slug := r.PathValue("slug"); slug != "" {
		if err := a.loadSection(r, slug, &b); err != nil {
			return err
		}
	}
	list, err := a.Forum.Topics(r.Ctx, r.Viewer, post.Filter{Section: b.Slug, Unanswered: b.unanswered}, r.Paging())
	if err != nil {
		return fmt.Errorf("list the topics: %w", err)
	}
	b.topics = ui.Paged(r, list)
	return r.Render(boardPage(r.View(), b))
}

func (a Area) loadSection(r *ui.Request, slug string, b *board) (err error) {
	b.Section, err = a.Posts.Section(r.Ctx, slug)
	if err != nil {
		return err
	}
	b.follow, err = a.FollowButton(r, forum.Subject{Kind: forum.Section, Name: slug}, "")
	if err != nil || b.Tier == 0 {
		return err
	}
	b.admitted, err = a.Posts.Admits(r.Ctx, r.Viewer.ID, b.Section.Section)
	if err != nil {
		return err
	}
	limit, err := a.Tiers.Get(r.Ctx, r.Viewer, b.Tier)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	b.tier = limit
	return err
}

// topicURL leads to the first comment that the viewer has not read, if there is one.
func topicURL(t *forum.Topic) string {
	if len(t.Unread.Comments) == 0 {
		return t.Path("")
	}
	return t.Path("?since=" + t.Unread.Since.String() + "#unread")
}
