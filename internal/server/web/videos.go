package web

import (
	"github.com/a-h/templ"

	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// clipsShown is a page of the video feed. A browser fetches every clip's poster at once.
const clipsShown = 6

func (w *web) videoRoutes() {
	w.handle("GET /videos", server.Anyone, (*visit).videos)
	w.handle("GET /u/{name}/videos", server.Anyone, (*visit).videosBy)
}

func (v *visit) videos() error {
	channel := view.Channel{Hot: v.query("sort") == "hot", Section: v.query("section")}
	load := v.Posts.Latest
	if channel.Hot {
		load = v.Feeds.Hot
	}
	return v.showPosts(func(f *view.Frame, posts view.Posts) templ.Component {
		return view.Videos(f, channel, posts)
	})(load(v.ctx, v.viewer, post.Filter{Kind: post.Video, Section: channel.Section}, page.Request{Cursor: v.query("cursor"), Limit: clipsShown}))
}

func (v *visit) videosBy() error {
	person, err := v.person()
	if err != nil {
		return err
	}
	return v.showPosts(func(f *view.Frame, posts view.Posts) templ.Component {
		return view.VideoGrid(f, person, posts)
	})(v.Posts.VideosBy(v.ctx, v.viewer, person, v.paging()))
}
