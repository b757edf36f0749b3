// Package video is the video feed, and the videos on a profile.
package video

import (
	"fmt"

	"plaza/internal/core/page"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Feeds *feed.Service
	Posts *post.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /videos", server.Anyone, a.videos)
	router.Handle("GET /u/{name}/videos", server.Anyone, ui.PersonListPage(a.Posts.VideosBy, videoGridPage))
}

// clipsShown is a page of the video feed. A browser fetches every clip's poster at once.
const clipsShown = 6

func (a Area) videos(r *ui.Request) error {
	shown := videoFilter{Hot: r.Query("sort") == "hot", Section: r.Query("section")}
	load := a.Feeds.Front
	if shown.Hot {
		load = a.Feeds.Hot
	}
	filter := post.Filter{Kind: post.Video, Section: shown.Section}
	list, err := load(r.Ctx, r.Viewer, filter, page.Request{Cursor: r.Query("cursor"), Limit: clipsShown})
	if err != nil {
		return fmt.Errorf("list videos: %w", err)
	}
	return r.Render(videosPage(r.View(), shown, ui.Paged(r, list)))
}

// videoFilter is which videos the feed shows.
type videoFilter struct {
	Hot     bool
	Section string // a slug, or empty
}

// tall reports whether a video is shaped enough like a phone to fill one.
func tall(video *media.View) bool { return video.Height*5 >= video.Width*8 }
