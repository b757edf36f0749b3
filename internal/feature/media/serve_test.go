package media_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func TestPublicMediaIsServedWithRangesAndCaching(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	m := amy.Publish("Photo", JSON{"media_ids": []string{amy.Upload("image", photo(t)).ID}}).Media[0]
	apptest.Contains(t, m.URL, "?", false)
	apptest.Equal(t, "for a visitor", apptest.As[apptest.Media](visitor.Get("/media/"+m.ID).Want(200)), m)

	whole := visitor.At("GET", m.URL, nil).Want(200)
	for name, want := range map[string]string{
		"Content-Type": "image/jpeg", "X-Content-Type-Options": "nosniff", "Cache-Control": "public, max-age=300",
		"Accept-Ranges": "bytes",
	} {
		apptest.Equal(t, name, whole.Header.Get(name), want)
	}
	apptest.Equal(t, "part", visitor.WithHeader("Range", "bytes=10-19").At("GET", m.URL, nil).Want(206).Body,
		whole.Body[10:20])
	visitor.WithHeader("Range", "bytes=999999-").At("GET", m.URL, nil).Want(416)
	visitor.WithHeader("If-None-Match", whole.Header.Get("ETag")).At("GET", m.URL, nil).Want(304)
}

// addresses returns every address of an upload that a post gives.
func addresses(t *testing.T, p apptest.Post) []string {
	t.Helper()
	inline := regexp.MustCompile(`<img src="([^"]+)"`).FindStringSubmatch(p.HTML)
	if inline == nil || len(p.Media) != 1 {
		t.Fatalf("the post has lost its pictures: %+v", p)
	}
	return []string{inline[1], p.Media[0].URL, p.CoverURL}
}

func TestMediaFollowsItsPostsAudience(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, fan, visitor := site.Member("amy"), site.Member("fan"), site.Visitor()
	fan.Follow(amy)
	want := func(status int, addresses []string) {
		t.Helper()
		for _, address := range addresses {
			visitor.At("GET", address, nil).Want(status)
		}
	}
	p := amy.Publish("Photos", JSON{
		"draft": true, "body": "![](" + amy.Upload("image", photo(t)).URL + ")",
		"media_ids": []string{amy.Upload("image", photo(t)).ID}, "cover_id": amy.Upload("image", photo(t)).ID,
	})
	want(200, addresses(t, p))
	bare := apptest.Pluck(addresses(t, p), func(address string) string { return strings.Split(address, "?")[0] })
	want(404, bare)
	apptest.Contains(t, visitor.At("GET", p.CoverURL, nil).Header.Get("Cache-Control"), "private", true)
	_, otherPass, _ := strings.Cut(p.CoverURL, "?")
	want(404, []string{bare[1] + "?" + otherPass})

	amy.Edit(p, JSON{"draft": false})
	want(200, bare)

	amy.Edit(p, JSON{"visibility": "followers"})
	want(404, bare)
	fan.Get("/media/" + p.Media[0].ID).Want(404)
	given := addresses(t, fan.Read(p))
	want(200, given)
	site.Clock.Advance(2*time.Hour + time.Second)
	want(404, given)

	amy, fan = amy.SignIn(), fan.SignIn()
	given = addresses(t, fan.Read(p))
	want(200, given)
	own := addresses(t, amy.Edit(p, JSON{"visibility": "private"}))
	want(404, given)
	want(200, own)
	amy.Delete(p.Path())
	want(404, own)
}

func TestAPictureInTheBodyReservesItsSpaceAndBecomesTheCover(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	m := amy.Upload("image", picturetest.JPEG(t, 1200, 600, 1))
	p := amy.Publish("Photo", JSON{"body": "`<img src=\"/media/" + m.ID + "\"`\n\n![A view](/media/" + m.ID + ")"})
	apptest.Equal(t, "expanded pictures", strings.Count(p.HTML, `srcset="/media/`+m.ID), 1)
	apptest.Contains(t, p.HTML, `width="1200" height="600" alt="A view"`, true)
	apptest.Contains(t, apptest.All[apptest.Post](amy, "/posts")[0].CoverURL, "/media/"+m.ID+"/", true)
	apptest.Equal(t, "version after an idle save", amy.Edit(p, JSON{"title": "Photo"}).Version, p.Version)
}

func TestCheckFindsLostAndUnknownFiles(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	m := amy.Upload("image", photo(t))
	files, err := site.Files.List(t.Context(), "media/")
	stray := filepath.Join(t.TempDir(), "stray")
	for _, err := range []error{
		err, site.Files.Delete(t.Context(), files[0].Key),
		os.WriteFile(stray, []byte("x"), 0o600),
		site.Files.Put(t.Context(), "media/005/5/stray.jpg", stray, "image/jpeg"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	found, err := site.Checks.Run(t.Context())
	if len(found) != 2 || err != nil {
		t.Fatalf("found %v, %v", found, err)
	}
	for _, mismatch := range found {
		apptest.Equal(t, "repair", mismatch.Repair(t.Context()), nil)
	}
	apptest.Equal(t, "reason", apptest.As[apptest.Media](amy.Get("/media/"+m.ID)).ErrorCode, "file_lost")
	apptest.Equal(t, "files", stored(t, site), 0)
}
