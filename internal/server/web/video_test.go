//go:build e2e

package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/video/videotest"
)

func idIn(address string) string { return captures(address, `^/p/(\d+)`)[0] }

func TestAWaitingPostTellsItsAuthorWhy(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy, visitor := site.Member("amy").Browser(), site.Visitor().Browser()
	video := upload(amy, "video", apptest.File(t, videotest.Clip(t, "sound.mp4", videotest.Sound(1)...)))
	path := publishVideo(amy, "Only sound", video)
	apptest.Contains(t, page(amy, path), "data-processing", true)
	apptest.Contains(t, page(amy, "/me/drafts"), "Processing video", true)
	visitor.Get(path).Want(http.StatusNotFound)

	site.Restart(apptest.WithWorkers)
	reason := apptest.As[uploadReply](scripted(amy).Get("/uploads/" + processed(t, amy, video))).Media.Failure
	apptest.Are(t, "reason", captures(page(amy, path), `<p class="error">([^<]+)`), reason)
	apptest.Contains(t, page(amy, "/me/drafts"), "Video failed", true)
	site.Drain()
	told := page(amy, "/notifications")
	leadsTo := func(link string) string { return amy.Get(link).Header.Get("Location") }
	apptest.Are(t, "notifications",
		apptest.Pluck(captures(told, `class="notification unread" href="(.*?)"`), leadsTo), path)
	apptest.Contains(t, told, "Your video could not be processed", true)
	apptest.Contains(t, page(visitor, "/videos"), "No videos yet", true)

	path = "/p/" + idIn(path)
	editor := page(amy, path+"/edit")
	apptest.Are(t, "video", hiddenField(editor, "video_id"), video)
	publishVideo(amy, "With a picture", readyVideo(t, amy, videotest.Phone(t, 90, 160, 1)),
		"id", hiddenField(editor, "id")[0], "version", hiddenField(editor, "version")[0], "published", "1")
	apptest.Contains(t, page(visitor, path), "<video", true)
}

func TestTheVideoListsHoldTheVideosThatTheirReaderMaySee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, visitor, clip := api.Browser(), site.Visitor().Browser(), videotest.Phone(t, 90, 160, 1)
	api.Publish("An article", apptest.JSON{"section": "tech"})
	video := readyVideo(t, amy, clip)
	var public []string
	for i := range 8 {
		public = append([]string{idIn(publishVideo(amy, fmt.Sprint("Clip ", i), video))}, public...)
	}
	tech := idIn(publishVideo(amy, `<img src=x>`, video, "section", "tech"))
	private := idIn(publishVideo(amy, "Mine", readyVideo(t, amy, clip), "visibility", "private"))
	public = append([]string{tech}, public...)

	listed := func(c *apptest.Client, path string) (ids []string) {
		for next := []string{path}; len(next) > 0; {
			body := page(c, next[0])
			apptest.Contains(t, body, "<img src=x", false)
			ids, next = append(ids, captures(body, `class="(?:clip|tile)[^"]*" id="p(\d+)"`)...), captures(body,
				`href="([^"]+)" rel="next"`)
		}
		return ids
	}
	apptest.Are(t, "the feed", listed(amy, "/videos"), public...)
	apptest.Are(t, "a section", listed(visitor, "/videos?section=tech"), tech)
	apptest.Are(t, "her grid", listed(visitor, "/u/amy/videos"), public...)
	apptest.Are(t, "her own grid", listed(amy, "/u/amy/videos"), append([]string{private}, public...)...)
	apptest.Equal(t, "players with controls",
		len(captures(page(visitor, "/videos"), `<video src="[^"]+"[^>]* (controls)`)), 6)

	send(site.Member("bob").Browser(), "/p/"+public[8]+"/like", "on", "1")
	site.Drain()
	site.Clock.Advance(time.Minute)
	site.Drain()
	hot := listed(visitor, "/videos?sort=hot")
	apptest.Equal(t, "hot videos", len(hot), len(public))
	apptest.Equal(t, "the hottest", hot[0], public[8])
}

func TestOnlyAPublicPostOffersItsFilesToLinkPreviews(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor, clip := site.Member("amy").Browser(), site.Visitor().Browser(), videotest.Phone(t, 90, 160, 1)
	const previews = `property="og:(?:image|video)" content="([^"]+)"`
	offered := captures(page(visitor, publishVideo(amy, "Open", readyVideo(t, amy, clip))), previews)
	apptest.Equal(t, "files offered", len(offered), 2)
	for _, address := range offered {
		visitor.Get(strings.TrimPrefix(address, site.URL)).Want(http.StatusOK)
	}

	body := page(visitor, publishVideo(amy, "By link", readyVideo(t, amy, clip), "visibility", "unlisted"))
	apptest.Are(t, "files offered", captures(body, previews))
	visitor.Get(captures(body, `<video[^>]* src="([^"]+)"`)[0]).Want(http.StatusOK)
}
