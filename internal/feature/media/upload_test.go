package media_test

import (
	"bytes"
	"image"
	"path"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

type JSON = apptest.JSON

func photo(t *testing.T) []byte { t.Helper(); return picturetest.JPEG(t, 60, 40, 1) }

// stored counts the files in the site's store.
func stored(t *testing.T, site *apptest.Site) int {
	t.Helper()
	files, err := site.Files.List(t.Context(), "media/")
	if err != nil {
		t.Fatal(err)
	}
	return len(files)
}

// after moves the clock, lets the collector run, and returns the member with fresh tokens.
func after(site *apptest.Site, d time.Duration, member *apptest.Client) *apptest.Client {
	site.Drain() // a run under way would set its next time by the new clock
	site.Clock.Advance(d)
	site.Drain()
	return member.SignIn()
}

func TestAPhotoComesOutUprightInSizesWithoutMetadata(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	m := site.Member("amy").Upload("image", picturetest.JPEG(t, 1500, 1200, 6))
	apptest.Are(t, "size", []int{m.Width, m.Height}, 1200, 1500)
	sizes := strings.Split(m.SrcSet, ", ")
	if len(sizes) < 2 {
		t.Errorf("srcset is %q", m.SrcSet)
	}
	for _, size := range sizes {
		address, _, _ := strings.Cut(size, " ")
		served := site.Visitor().At("GET", address, nil).Want(200)
		config, _, err := image.DecodeConfig(strings.NewReader(served.Body))
		if err != nil || config.Width >= config.Height || strings.Contains(served.Body, picturetest.Secret) ||
			strings.Contains(served.Body, "Exif") {
			t.Errorf("%s is %d by %d or has metadata: %v", size, config.Width, config.Height, err)
		}
	}
	apptest.Equal(t, "files", stored(t, site), len(sizes))
}

func TestBadFilesGetAReasonAndLeaveNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, whole := site.Member("amy"), picturetest.JPEG(t, 600, 400, 1)
	for _, c := range []struct {
		purpose string
		content []byte
		status  int
		code    string
	}{
		{"image", whole[:len(whole)/2], 422, "image_truncated"},
		{"image", []byte(`<svg xmlns="http://www.w3.org/2000/svg"><g>`), 422, "image_truncated"},
		{"image", []byte("<html>hello</html>"), 422, "image_format"},
		{"image", picturetest.HugePNG(30_000, 30_000), 413, "image_too_many_pixels"},
		{"video", whole, 422, "video_is_image"},
	} {
		u := amy.Announce(c.purpose, len(c.content))
		amy.Transfer(u, c.content).Want(200)
		reason := amy.Confirm(u).Problem(c.status, c.code).Detail
		apptest.Equal(t, "the reason again", amy.Confirm(u).Problem(c.status, c.code).Detail, reason)
		m := apptest.As[apptest.Media](amy.Get("/media/" + u.ID))
		apptest.Equal(t, "upload", m, apptest.Media{ID: u.ID, State: "failed", Error: reason, ErrorCode: c.code})
		amy.Do("POST", "/posts", JSON{"title": "T", "body": "", "media_ids": []string{u.ID}}).Problem(c.status, c.code)
	}
	amy.Offer("image", picturetest.HugePNG(100, 100)).Problem(422, "image_damaged")
	apptest.Contains(t, site.Log(), "png: invalid format", true) // the decoder's words, which the member does not get
	ask := func(purpose string, size int) *apptest.Response {
		return amy.Do("POST", "/uploads", JSON{"purpose": purpose, "content_type": "", "size": size})
	}
	apptest.Equal(t, "field", ask("image", 0).Problem(422, "empty_upload").Field, "size")
	apptest.Contains(t, ask("video", 1<<30+1).Problem(413, "file_too_large").Detail, "1 GB", true)
	ask("image", 50<<20+1).Problem(413, "file_too_large")
	ask("document", 1).Problem(422, "unknown_choice")
	apptest.Equal(t, "files", stored(t, site), 0)
	apptest.Equal(t, "uploads that take room", site.Rows("media WHERE bytes > 0"), 0)
}

func TestConfirmingTooEarlyLosesNothing(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	u := amy.Announce("image", len(photo(t)))
	amy.Confirm(u).Problem(409, "upload_not_sent")
	amy.Do("POST", "/posts", JSON{"title": "T", "body": "", "media_ids": []string{u.ID}}).
		Problem(422, "media_not_confirmed")
	amy.Transfer(u, photo(t)).Want(200)
	apptest.Equal(t, "state", apptest.As[apptest.Media](amy.Confirm(u).Want(200)).State, "ready")
}

func TestSendingAgainChangesNothingThatIsServed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, content := site.Member("amy"), photo(t)
	u := amy.Announce("image", len(content))
	amy.Transfer(u, content).Want(200)
	m := apptest.As[apptest.Media](amy.Confirm(u).Want(200))
	amy.Publish("Photo", JSON{"media_ids": []string{m.ID}})
	before := amy.At("GET", m.URL, nil).Want(200).Body

	amy.Transfer(u, bytes.Repeat([]byte("x"), len(content))).Want(200)
	again := apptest.As[apptest.Media](amy.Confirm(u).Want(200))
	apptest.Equal(t, "served", amy.At("GET", again.URL, nil).Want(200).Body, before)
	amy.At("GET", "/media/"+m.ID+"/"+path.Base(u.Upload.URL), nil).Want(404)
	after(site, time.Hour, amy)
	apptest.Equal(t, "files", stored(t, site), 1)
}

func TestConcurrentConfirmationsMakeOneSetOfFiles(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	u := amy.Announce("image", len(photo(t)))
	amy.Transfer(u, photo(t)).Want(200)
	apptest.Equal(t, "answers", apptest.Race(8, func(int) *apptest.Response { return amy.Confirm(u) }),
		map[int]int{200: 8})
	apptest.Equal(t, "files", stored(t, site), 1)
}

func TestNobodyUsesAnothersUpload(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	u := amy.Announce("image", len(photo(t)))
	amy.Transfer(u, photo(t)).Want(200)
	bob.Confirm(u).Problem(404, "not_found")
	amy.Confirm(u).Want(200)

	bob.Get("/media/"+u.ID).Problem(404, "not_found")
	bob.Do("DELETE", "/media/"+u.ID, nil).Problem(404, "not_found")
	bob.Do("POST", "/posts", JSON{"title": "T", "body": "", "media_ids": []string{u.ID}}).Problem(422, "unknown_media")
	bob.Do("POST", "/posts", JSON{"title": "T", "body": "", "cover_id": u.ID}).Problem(422, "unknown_media")
	own := bob.Upload("image", photo(t))
	p := bob.Publish("Borrowed", JSON{"body": "![](/media/" + u.ID + ") ![](/media/" + own.ID + ")"})
	apptest.Contains(t, p.HTML, `src="/media/`+u.ID+`"`, true)
	bob.At("GET", "/media/"+u.ID, nil).Want(404)
}

func TestConcurrentUploadsStayWithinTheQuota(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.MediaQuota = "10KB" })
	amy := site.Member("amy")
	first := amy.Announce("image", 2048)
	ask := func(int) *apptest.Response {
		return amy.Do("POST", "/uploads", JSON{"purpose": "image", "content_type": "image/png", "size": 2048})
	}
	apptest.Equal(t, "answers", apptest.Race(12, ask), map[int]int{201: 4, 413: 8})
	apptest.Contains(t, ask(0).Problem(413, "quota_exceeded").Detail, "10 KB", true)
	site.Member("bob").Announce("image", 2048)
	amy.Delete("/media/" + first.ID)
	ask(0).Want(201)
}

func TestOnlyWhatNothingUsesIsCollected(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	amy.Transfer(amy.Announce("image", 3), []byte("abc")).Want(200) // abandoned
	amy.Upload("image", photo(t))                                   // never used
	drafted, shared, dropped := amy.Upload("image", photo(t)), amy.Upload("image",
		photo(t)), amy.Upload("image", photo(t))
	amy.Publish("Draft", JSON{"draft": true, "body": "![](" + drafted.URL + ")"})
	one := amy.Publish("One", JSON{"media_ids": []string{shared.ID, dropped.ID}})
	two := amy.Publish("Two", JSON{"cover_id": shared.ID})
	amy.Do("DELETE", "/media/"+shared.ID, nil).Problem(409, "media_in_use")

	amy = after(site, 23*time.Hour, amy)
	apptest.Equal(t, "files within a day", stored(t, site), 5)
	amy.Edit(one, JSON{"media_ids": []string{shared.ID}})
	amy = after(site, 2*time.Hour, amy)
	apptest.Equal(t, "files after a day", stored(t, site), 3)
	amy.Delete(one.Path())
	amy = after(site, 23*time.Hour, amy)
	apptest.Equal(t, "files a day after the edit", stored(t, site), 2)
	site.Visitor().At("GET", amy.Read(two).CoverURL, nil).Want(200)
	amy.Delete(two.Path())
	after(site, 2*time.Minute, amy)
	apptest.Equal(t, "files of the draft", stored(t, site), 1)
	apptest.Equal(t, "rows", site.Rows("media"), 1)
}

func TestAnAvatarIsWornOnceConfirmedAndReplacesTheLast(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	generated := amy.Me().AvatarURL
	amy.Upload("avatar", photo(t))
	first := site.Visitor().User(amy).AvatarURL
	m := amy.Upload("avatar", picturetest.JPEG(t, 900, 600, 1))
	apptest.Are(t, "size", []int{m.Width, m.Height}, 256, 256)
	site.Visitor().At("GET", first, nil).Want(404)
	apptest.Equal(t, "type", site.Visitor().At("GET", amy.Me().AvatarURL, nil).Want(200).Header.Get("Content-Type"),
		"image/jpeg")
	amy.Do("POST", "/posts", JSON{"title": "T", "body": "", "cover_id": m.ID}).Problem(422, "wrong_purpose")
	amy.Delete("/me/avatar")
	apptest.Equal(t, "avatar", amy.Me().AvatarURL, generated)
}
