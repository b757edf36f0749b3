//go:build e2e

package media_test

import (
	"image"
	"math"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/video/videotest"
)

func TestAVideoPostComesOutWhenItsVideoIsReadyAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy, fan := site.Member("amy"), site.Member("fan")
	fan.Follow(amy)
	m := confirmed(amy, apptest.File(t, videotest.Phone(t, 1080, 1920, 0.5)))
	p := amy.Publish("日落 clip", JSON{"media_ids": []string{m.ID}, "section": "travel", "tags": []string{"dusk"}})
	amy.Publish("An article", JSON{"section": "travel"})
	apptest.Are(t, "kind and state", []any{p.Kind, p.Waiting, p.Media[0].State}, "video", true, "processing")
	fan.Get(p.Path()).Want(404)
	amy.Do("PUT", p.Path()+"/like", nil).Problem(409, "not_published")
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"), p.Title)
	lists := []string{
		"/posts?kind=video", "/posts?kind=video&section=travel", "/posts?tag=dusk", "/users/amy/videos", "/search?q=日落",
	}
	for _, list := range lists {
		apptest.Are(t, list, fan.Titles(list))
	}

	// As a worker that was killed leaves it.
	site.Exec("UPDATE media SET tries = 1, lease_id = 1, lease_until = $1",
		site.Clock.Now().Add(time.Minute).UnixMilli())
	site.Clock.Advance(time.Minute)
	site.Restart(apptest.WithWorkers)
	amy, fan = amy.SignIn(), fan.SignIn()
	amy.Await(m)
	site.Drain()
	for _, list := range lists {
		apptest.Are(t, list, fan.Titles(list), p.Title)
	}
	apptest.Are(t, "feed", fan.Titles("/feed/following"), p.Title, "An article")
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"))
	fan.Put(p.Path() + "/like")

	m = fan.Read(p).Media[0]
	apptest.Are(t, "size", []int{m.Width, m.Height, int(math.Round(10 * m.Duration))}, 1080, 1920, 5)
	apptest.Contains(t, site.Visitor().At("GET", m.URL, nil).Want(200).Body, "121.4737", false)
	cover, _, err := image.DecodeConfig(strings.NewReader(site.Visitor().At("GET", m.CoverURL, nil).Want(200).Body))
	if err != nil || math.Abs(float64(cover.Width)/float64(cover.Height)-9.0/16) > 0.01 {
		t.Errorf("the cover is %d by %d: %v", cover.Width, cover.Height, err)
	}
	own := amy.Upload("image", photo(t))
	apptest.Contains(t, amy.Edit(p, JSON{"cover_id": own.ID}).Media[0].CoverURL, own.ID, true)
	apptest.Equal(t, "cover again", amy.Edit(p, JSON{"cover_id": ""}).CoverURL, m.CoverURL)
}

func TestAFailedVideoKeepsItsPostWaitingUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Member("amy")
	m := confirmed(amy, apptest.File(t, videotest.Clip(t, "sound.mp4", videotest.Sound(1)...)))
	p := amy.Publish("Clip", JSON{"media_ids": []string{m.ID}})
	site.Restart(apptest.WithWorkers)
	amy = amy.SignIn()
	apptest.Equal(t, "reason", amy.Await(m).ErrorCode, "video_sound_only")
	p = amy.Edit(p, JSON{"title": "Still waiting"})
	apptest.Contains(t, p.Media[0].Error, "sound but no picture", true)
	site.Visitor().Get(p.Path()).Want(404)
	apptest.Equal(t, "files", stored(t, site), 0)

	amy.Edit(p, JSON{"media_ids": []string{amy.Upload("video", clip(t)).ID}})
	apptest.Are(t, "videos", site.Visitor().Titles("/posts?kind=video"), "Still waiting")
}
