package post_test

import (
	"net/http"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func after(site *apptest.Site, d time.Duration) time.Time {
	return site.Clock.Now().Add(d).Truncate(time.Second)
}

// wait moves the clock by less than a token lasts, and runs what has come due.
func wait(site *apptest.Site, d time.Duration) {
	site.Clock.Advance(d)
	site.Drain()
}

func TestAScheduledPostIsItsAuthorsAloneUntilItsTimeAlsoAcrossARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	bob.Follow(amy)
	at := after(site, 5*time.Minute).In(time.FixedZone("Beijing", 8*60*60))
	p := amy.Publish("Surprise", apptest.JSON{"publish_at": at, "body": "For @bob", "tags": []string{"go"}})
	apptest.Equal(t, "its time", p.PublishAt, at.UTC())
	apptest.Are(t, "draft and waiting", []bool{p.Draft, p.Waiting}, false, false)
	lists := []string{"/posts", "/posts?tag=go", "/users/amy/posts", "/feed/following", "/search?q=surprise"}

	wait(site, 4*time.Minute)
	bob.Get(p.Path()).Problem(404, "not_found")
	bob.Do("POST", p.Path()+"/comments", apptest.JSON{"body": "First"}).Problem(404, "not_found")
	for _, list := range lists {
		apptest.Are(t, list, bob.Titles(list))
	}
	for _, path := range []string{"/feed.atom", "/u/amy/archive", "/u/amy"} {
		apptest.Contains(t, site.Visitor().At("GET", path, nil).Want(200).Body, "Surprise", false)
	}
	apptest.Contains(t, bob.Get("/notifications").Body, "Surprise", false)
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"), "Surprise")

	site.Restart()
	wait(site, 2*time.Minute)
	out := bob.Read(p)
	apptest.Equal(t, "dated from its release", out.CreatedAt.Before(at), false)
	apptest.Equal(t, "its time is spent", out.PublishAt.IsZero(), true)
	for _, list := range lists {
		apptest.Are(t, list, bob.Titles(list), "Surprise")
	}
	apptest.Contains(t, bob.Get("/notifications").Body, "Surprise", true)
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"))
}

func TestOnlyAPostsLatestTimeCounts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	schedule := func(title string, change apptest.JSON) {
		amy.Edit(amy.Publish(title, apptest.JSON{"publish_at": after(site, 3*time.Minute)}), change)
	}
	schedule("now", apptest.JSON{"publish_at": nil})
	schedule("sooner", apptest.JSON{"publish_at": after(site, time.Minute)})
	schedule("reworded", apptest.JSON{"body": "Better words."})
	schedule("later", apptest.JSON{"publish_at": after(site, 5*time.Minute)})
	schedule("draft again", apptest.JSON{"draft": true})
	amy.Delete(amy.Publish("deleted", apptest.JSON{"publish_at": after(site, time.Minute)}).Path())
	amy.Publish("draft", apptest.JSON{"publish_at": after(site, time.Minute), "draft": true})

	want := []string{"now"}
	for _, next := range []string{"sooner", "reworded", "later"} {
		apptest.Are(t, "before "+next, amy.Titles("/posts"), want...)
		wait(site, 2*time.Minute)
		want = append([]string{next}, want...)
	}
	apptest.Are(t, "in the end", amy.Titles("/posts"), want...)
}

func TestATimeThatCannotBeKeptIsRefusedAndOneThatHasPassedMeansNow(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Late", apptest.JSON{"publish_at": after(site, -time.Hour)})
	apptest.Equal(t, "dated now", site.Visitor().Read(p).CreatedAt.After(after(site, -time.Minute)), true)
	amy.Do("PATCH", p.Path(), apptest.JSON{"publish_at": after(site, time.Hour)}).Problem(409, "schedule_published")
	amy.Do("POST", "/posts", apptest.JSON{"title": "Far", "body": "", "publish_at": "2999-01-01T00:00:00Z"}).
		Problem(422, "publish_at_too_far")
}

func TestAMuteStopsWhatWasScheduledBeforeIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Rant", apptest.JSON{"publish_at": after(site, time.Minute)})
	site.Admin("root").Do("PUT", "/admin/users/amy/mute", apptest.JSON{"reason": "Rude"}).Want(http.StatusNoContent)
	for _, sooner := range []any{nil, after(site, -time.Hour), after(site, 30*time.Second)} {
		amy.Do("PATCH", p.Path(), apptest.JSON{"publish_at": sooner}).Problem(403, "muted")
	}
	amy.Edit(p, apptest.JSON{"publish_at": after(site, 90*time.Second)})

	wait(site, 2*time.Minute)
	site.Visitor().Get(p.Path()).Problem(404, "not_found")
	apptest.Equal(t, "a draft again", amy.Read(p).Draft, true)
	apptest.Contains(t, amy.Get("/notifications").Body, "post_withdrawn", true)
}
