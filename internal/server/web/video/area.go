// Package video is the video feed, and the videos on a profile.
package video

import (
	"embed"

	"plaza/internal/feature/feed"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

//go:embed *.css *.js
var files embed.FS

type Area struct {
	Feeds *feed.Service
	Posts *post.Service
}

func (a Area) Mount(router *ui.Router) {
	router.AddFiles("video", files)
	router.Handle("GET /videos", server.Anyone, a.videos)
	router.Handle("GET /u/{name}/videos", server.Anyone, a.videosBy)
}
