package browse

import (
	"context"
	"fmt"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/page"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/ui"
)

func (a Area) latest(ctx context.Context, v access.Viewer, req page.Request) (page.List[*post.Post], error) {
	return a.Posts.Latest(ctx, v, post.Filter{}, req)
}

func (a Area) front(ctx context.Context, v access.Viewer, req page.Request) (page.List[*post.Post], error) {
	return a.Feeds.Front(ctx, v, post.Filter{}, req)
}

func (a Area) hot(ctx context.Context, v access.Viewer, req page.Request) (page.List[*post.Post], error) {
	return a.Feeds.Hot(ctx, v, post.Filter{}, req)
}

func (a Area) reactedTo(kind reaction.Kind) ui.Loader[*post.Post] {
	return func(ctx context.Context, v access.Viewer, req page.Request) (page.List[*post.Post], error) {
		return a.Reactions.Mine(ctx, v, kind, req)
	}
}

func (a Area) tag(r *ui.Request) error {
	name := r.PathValue("name")
	if post.TagKey(name) == "" {
		return fault.ErrNotFound
	}
	list, err := a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{Tag: name}, r.Paging())
	if err != nil {
		return fmt.Errorf("list the tag's posts: %w", err)
	}
	follow, err := a.Topics.FollowButton(r, forum.Subject{Kind: forum.Tag, Name: name}, "")
	if err != nil {
		return err
	}
	return r.Render(tagPage(r.View(), name, ui.Paged(r, list), follow))
}

const (
	// newcomerFollows is the number of follows below which the home page suggests more.
	newcomerFollows = 3
	exploreTags     = 20
	sideTags        = 7
	sidePeople      = 3
)

func (a Area) home(r *ui.Request) error {
	if r.HTTP.URL.RawQuery != "" { // such as WordPress's /?p=12
		if followed, err := r.FollowRedirect(); followed || err != nil {
			return err
		}
	}
	if !r.Viewer.SignedIn() && r.Site().IsPublication() {
		return r.Cached(a.frontPage)
	}
	if !r.Viewer.SignedIn() {
		return r.Cached(ui.ListPage(a.front, latestPage))
	}
	list, err := a.Feeds.ForYou(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return fmt.Errorf("load the feed: %w", err)
	}
	me, err := r.Me()
	if err != nil {
		return fmt.Errorf("load the member: %w", err)
	}
	var suggested []*social.Person
	if r.Query("cursor") == "" && me.Counts.Following < newcomerFollows {
		suggested, err = a.Feeds.Suggestions(r.Ctx, r.Viewer)
		if err != nil {
			return fmt.Errorf("suggest people: %w", err)
		}
	}
	return r.Render(forYouPage(r.View(), ui.Paged(r, list), suggested))
}

// discover returns a page or a panel with the hot tags and the people to follow.
func (a Area) discover(
	r *ui.Request, content func(*ui.View, []feed.Tag, []*social.Person) templ.Component,
) (templ.Component, error) {
	tags, err := a.Feeds.HotTags(r.Ctx, page.Request{Limit: exploreTags})
	if err != nil {
		return nil, fmt.Errorf("load the hot tags: %w", err)
	}
	people, err := a.Feeds.Suggestions(r.Ctx, r.Viewer)
	if err != nil {
		return nil, fmt.Errorf("suggest people: %w", err)
	}
	return content(r.View(), tags.Items, people), nil
}

func (a Area) explore(r *ui.Request) error {
	list, err := a.hot(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return fmt.Errorf("list the hot posts: %w", err)
	}
	if r.Query("cursor") != "" {
		return r.Render(explorePage(r.View(), ui.Paged(r, list), nil, nil))
	}
	content, err := a.discover(r, func(v *ui.View, tags []feed.Tag, people []*social.Person) templ.Component {
		return explorePage(v, ui.Paged(r, list), tags, people)
	})
	if err != nil {
		return err
	}
	return r.Render(content)
}
