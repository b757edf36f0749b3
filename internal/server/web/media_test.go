package web_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

// uploadReply is what the pages' scripts are told about an upload.
type uploadReply struct {
	ID, Message string
	Target      struct {
		Method  string            `json:"method"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	Media struct{ State, URL, Failure string }
}

func scripted(c *apptest.Client) *apptest.Client { return c.WithHeader("Accept", "application/json") }

// sendFile does what the script does, and returns the answer to its confirmation.
func sendFile(c *apptest.Client, purpose string, content []byte) *apptest.Response {
	announced := form("purpose", purpose, "content_type", "application/octet-stream", "size",
		strconv.Itoa(len(content)))
	begun := apptest.As[uploadReply](scripted(c).Do(post, "/uploads", announced).Want(http.StatusOK))
	target := apptest.Upload{ID: begun.ID}
	target.Upload = begun.Target
	c.Transfer(target, content)
	return scripted(c).Do(post, "/uploads/"+begun.ID+"/complete", form())
}

func upload(c *apptest.Client, purpose string, content []byte) string {
	return apptest.As[uploadReply](sendFile(c, purpose, content).Want(http.StatusOK)).ID
}

// processed waits until a video has been dealt with.
func processed(t *testing.T, c *apptest.Client, id string) string {
	t.Helper()
	for deadline, tick := time.Now().Add(time.Minute), time.Tick(
		20*time.Millisecond); time.Now().Before(deadline); <-tick {
		if apptest.As[uploadReply](scripted(c).Get("/uploads/"+id).Want(http.StatusOK)).Media.State != "processing" {
			return id
		}
	}
	t.Fatalf("video %s is still being processed", id)
	return ""
}

func readyVideo(t *testing.T, c *apptest.Client, path string) string {
	t.Helper()
	return processed(t, c, upload(c, "video", apptest.File(t, path)))
}

func publishVideo(c *apptest.Client, title, video string, more ...string) string {
	return send(c, "/write",
		append([]string{
			"action", "publish", "kind", "video", "title", title, "video_id", video, "visibility", "public",
		}, more...)...)
}

func TestTheEditorKeepsAPostsCoverAndGallery(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, photo := api.Browser(), picturetest.JPEG(t, 90, 60, 1)
	cover, one, two := upload(amy, "image", photo), upload(amy, "image", photo), upload(amy, "image", photo)
	path := "/p/" + api.Publish("Album", apptest.JSON{"cover_id": cover, "media_ids": []string{one, two}}).ID

	fields := []string{"action", "publish", "title", "Renamed", "visibility", "public"}
	for _, name := range []string{"id", "version", "published", "kind", "media_ids", "cover_id"} {
		fields = append(fields, name, hiddenField(page(amy, path+"/edit"), name)[0])
	}
	send(amy, "/write", fields...)
	body := page(amy, path)
	apptest.Contains(t, body, "Renamed", true)
	apptest.Are(t, "pictures", captures(body, `<img[^>]* src="/media/(\d+)`), cover, one, two)
	apptest.Are(t, "pictures on the card", captures(page(amy, "/latest"), `<img[^>]* src="/media/(\d+)`), cover)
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

func TestAnAvatarIsShownUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, visitor := api.Browser(), site.Visitor().Browser()
	api.Publish("Hello")
	avatar := upload(amy, "avatar", picturetest.JPEG(t, 90, 60, 1))
	for _, chosen := range []string{avatar, ""} {
		send(amy, "/settings/avatar", "avatar_id", chosen)
		for _, path := range []string{"/u/amy", "/latest"} {
			apptest.Contains(t, page(visitor, path), `src="/media/`+avatar, chosen != "")
			apptest.Contains(t, page(visitor, path), `src="/avatars/`+api.ID, chosen == "")
		}
	}
}

func TestARefusedFileIsExplainedInTheMembersLanguage(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy").Browser(), site.Member("bob").Browser()
	send(amy, "/preferences", "language", "zh")
	refusal := sendFile(amy, "image", []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`))
	apptest.Equal(t, "refused", refusal.Status >= http.StatusBadRequest, true)
	apptest.Contains(t, apptest.As[uploadReply](refusal).Message, "。", true)

	hers := upload(amy, "image", picturetest.JPEG(t, 90, 60, 1))
	scripted(bob).Get("/uploads/" + hers).Want(http.StatusNotFound)
	scripted(bob).Do(post, "/uploads/"+hers+"/cancel", form()).Want(http.StatusNotFound)
	body := bob.Do(post, "/write", form("action", "publish", "kind", "video", "title", "Keep me")).
		Want(http.StatusUnprocessableEntity).Body
	for _, part := range []string{"Choose a video first.", "Keep me", `id="video-picker"`} {
		apptest.Contains(t, body, part, true)
	}
}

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
	apptest.Are(t, "notifications", captures(told, `class="notification unread" href="(.*?)"`), path)
	apptest.Contains(t, told, "Your video could not be processed", true)
	apptest.Contains(t, page(visitor, "/videos"), "No videos yet", true)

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
		public = append([]string{strings.TrimPrefix(publishVideo(amy, fmt.Sprint("Clip ", i), video), "/p/")},
			public...)
	}
	tech := strings.TrimPrefix(publishVideo(amy, `<img src=x>`, video, "section", "tech"), "/p/")
	private := strings.TrimPrefix(publishVideo(amy, "Mine", readyVideo(t, amy, clip), "visibility", "private"), "/p/")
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
