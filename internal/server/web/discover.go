package web

import (
	"errors"

	"github.com/a-h/templ"

	"plaza/internal/core/page"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// hotTagsShown is enough for the explore page; the side column shows the first few.
const hotTagsShown = 30

func (w *web) discoverRoutes() {
	w.handle("GET /{$}", server.Anyone, (*visit).home)
	w.handle("GET /hot", server.Anyone, func(v *visit) error {
		return v.showPosts(view.Hot)(v.Feeds.Hot(v.ctx, v.viewer, post.Filter{}, v.paging()))
	})
	w.handle("GET /explore", server.Anyone, func(v *visit) error { return v.show(view.Explore) })
}

func (v *visit) home() error {
	if !v.viewer.SignedIn() {
		return v.latest()
	}
	list, err := v.Feeds.ForYou(v.ctx, v.viewer, v.paging())
	if err != nil {
		return err
	}
	posts := view.Posts{More: v.nextPage(list.Next), Reasons: map[*post.Post]feed.Reason{}}
	for _, item := range list.Items {
		posts.Items, posts.Reasons[item.Post] = append(posts.Items, item.Post), item.Reason
	}
	return v.show(func(f *view.Frame) templ.Component { return view.ForYou(f, posts, v.query("cursor") == "") })
}

// discoveries loads the hot tags, the people to follow and the current drops, which every page offers.
func (v *visit) discoveries(f *view.Frame) error {
	tags, tagsErr := v.Feeds.HotTags(v.ctx, page.Request{Limit: hotTagsShown})
	people, peopleErr := v.Feeds.Suggestions(v.ctx, v.viewer)
	drops, dropsErr := v.Drops.Current(v.ctx, v.viewer, sideDrops)
	f.HotTags, f.Suggested, f.Drops = tags.Items, people, drops
	return errors.Join(tagsErr, peopleErr, dropsErr)
}
