package web_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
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
	refusal := sendFile(amy, "avatar", []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`))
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
