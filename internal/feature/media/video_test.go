package media_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/video/videotest"
)

func clip(t *testing.T) []byte { t.Helper(); return apptest.File(t, videotest.Phone(t, 90, 160, 1)) }

func confirmed(member *apptest.Client, content []byte) apptest.Media {
	return apptest.As[apptest.Media](member.Offer("video", content).Want(200))
}

func TestAVideoThatKeepsKillingItsWorkerIsGivenUp(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Member("amy")
	m := confirmed(amy, clip(t))
	site.Exec("UPDATE media SET tries = 3")
	site.Restart(apptest.WithWorkers)
	apptest.Equal(t, "reason", amy.SignIn().Await(m).ErrorCode, "processing_failed")
	apptest.Equal(t, "files", stored(t, site), 0)
}

func TestAPublishedPostNeverShowsAVideoThatIsNotReady(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Member("amy")
	one, two := confirmed(amy, clip(t)), confirmed(amy, clip(t))
	amy.Do("PATCH", amy.Publish("Out").Path(), JSON{"media_ids": []string{one.ID}}).Problem(409, "video_not_ready")
	amy.Do("POST", "/posts", JSON{"title": "T", "body": "", "media_ids": []string{one.ID, two.ID}}).
		Problem(422, "too_many_videos")
	amy.Delete("/media/" + one.ID)
	apptest.Equal(t, "files", stored(t, site), 1)
}

func TestConcurrentPublishingAndProcessingLeavesNoPostWaiting(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	m, posts := confirmed(amy, clip(t)), 0
	apptest.Together(2, func(i int) {
		if i == 0 {
			amy.Await(m)
			return
		}
		for posts = 1; amy.Publish("Clip", JSON{"media_ids": []string{m.ID}}).Waiting; posts++ {
			time.Sleep(10 * time.Millisecond)
		}
	})
	site.Drain()
	apptest.Equal(t, "published", amy.Me().Counts.Posts, posts)
}

func TestWithoutFFmpegOnlyABrowserReadyVideoWorks(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t, func(c *apptest.Config) { c.FFmpeg = "off" }).Member("amy")
	m := amy.Upload("video", clip(t))
	apptest.Are(t, "video", []any{m.State, m.Width, m.Height, m.CoverURL}, "ready", 90, 160, "")
	apptest.Contains(t, amy.At("GET", m.URL, nil).Want(200).Body, "121.4737", false)
	webm := apptest.File(t, videotest.Clip(t, "clip.webm", videotest.Picture(64, 64, 0.3)...))
	apptest.Contains(t, amy.Offer("video", webm).Problem(422, "video_needs_ffmpeg").Detail, "ffmpeg", true)
}

func TestAPaidVideoHasNoAddressForThoseWhoDoNotPay(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, visitor := site.Seller("amy"), site.Member("bob"), site.Visitor()
	site.Entitle(bob, amy.AddTier("Gold"), time.Hour)
	video := amy.Upload("video", clip(t))
	p := amy.Publish("Lesson", JSON{"visibility": "paid", "media_ids": []string{video.ID}})
	visitor.At("GET", bob.Read(p).Media[0].URL, nil).Want(200)
	for _, address := range []string{
		"/api/v1" + p.Path(), "/api/v1/posts?kind=video", "/p/" + p.ID, "/videos", "/u/amy/videos", "/feed.atom",
	} {
		body := visitor.At("GET", address, nil).Want(200).Body
		apptest.Contains(t, body, "Lesson", true)
		apptest.Contains(t, body, video.ID, false)
	}
	visitor.At("GET", "/media/"+video.ID, nil).Want(404)
}
