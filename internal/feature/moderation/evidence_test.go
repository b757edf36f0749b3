package moderation_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

// review is what a moderator decides on.
type review struct {
	ID, Reason, Excerpt, Current, Version string
	ContentID                             string `json:"content_id"`
	AuthorName                            string `json:"author_name"`
	Shortened                             bool
	Media                                 []apptest.Media
	Context                               []struct{ Text string }
}

func heldPost(t *testing.T) (site *apptest.Site, mod, amy *apptest.Client, p apptest.Post, seen review) {
	t.Helper()
	site = apptest.Start(t)
	mod, amy = site.Moderator("mod"), site.Member("amy")
	mod.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "pills", "hold": true}).Want(201)
	p = amy.Publish("About pills", JSON{"body": strings.Repeat("Harmless. ", 600)})
	site.Drain()
	return site, mod, amy, p, apptest.All[review](mod, "/admin/reports")[0]
}

func TestHeldTextThatChangedUnseenIsNotLetThrough(t *testing.T) {
	t.Parallel()
	for _, change := range []string{"edited at its end", "given a picture", "removed"} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			site, mod, amy, p, seen := heldPost(t)
			pages, content := mod.Browser(), "/admin/content/"+p.ID
			apptest.Contains(t, pages.Get("/admin").Body, `name="version" value="`+seen.Version+`"`, true)
			switch change {
			case "edited at its end":
				amy.Edit(p, JSON{"body": p.Body + "Buy them here"})
			case "given a picture":
				amy.Edit(p, JSON{"cover_id": amy.Upload("image", picturetest.JPEG(t, 60, 40, 1)).ID})
			case "removed":
				site.Moderator("other").Do("POST", content+"/decision", JSON{"action": "remove", "reason": "Spam"}).
					Want(204)
			}
			mod.Do("POST", content+"/decision", JSON{"action": "restore"}).Problem(409, "content_changed")
			mod.Do("POST", content+"/decision", JSON{"action": "restore", "version": seen.Version}).
				Problem(409, "content_changed")
			refusal := pages.Do("POST", content, url.Values{
				"action": {"restore"}, "version": {seen.Version}, "report": {seen.ID},
			})
			apptest.Contains(t, refusal.Want(409).Body, "Buy them here", change == "edited at its end")
			site.Visitor().Get(p.Path()).Want(404)

			now := apptest.As[review](mod.Get(content).Want(200))
			mod.Do("POST", content+"/decision", JSON{"action": "restore", "version": now.Version}).Want(204)
			site.Visitor().Get(p.Path()).Want(200)
		})
	}
}

func TestTheQueueShortensALongTextAndLeadsToAllOfIt(t *testing.T) {
	t.Parallel()
	_, mod, _, p, seen := heldPost(t)
	apptest.Equal(t, "shortened", seen.Shortened, true)
	apptest.Contains(t, mod.Browser().Get("/admin").Body, `href="/admin/reports/`+seen.ID+`"`, true)
	apptest.Contains(t, apptest.As[review](mod.Get("/admin/reports/"+seen.ID)).Excerpt, strings.TrimSpace(p.Body), true)
}

func TestANewReasonOrANewTextIsANewReport(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, amy, bob := site.Moderator("mod"), site.Member("amy"), site.Member("bob")
	p := bob.Publish("First")
	send := func(reason string) *apptest.Response {
		return amy.Do("POST", "/reports", reportOf("post", p.ID, reason))
	}
	first := apptest.As[review](send("Spam").Want(201))
	apptest.Equal(t, "a repeat", apptest.As[review](send("Spam").Want(201)).ID, first.ID)
	seen := apptest.All[review](mod, "/admin/reports")[0]
	send("It has my address").Want(201)
	mod.Do("POST", "/admin/content/"+p.ID+"/decision", JSON{"action": "dismiss", "version": seen.Version}).
		Problem(409, "content_changed")
	bob.Edit(p, JSON{"title": "Second"})
	send("Spam").Want(201)

	got := apptest.Pluck(apptest.All[review](mod, "/admin/reports"), func(r review) string {
		return r.Reason + ": " + r.Excerpt[:5]
	})
	apptest.Are(t, "queue", got, "Spam: First", "It has my address: First", "Spam: Secon")
	send("Four").Want(201)
	send("Five").Want(201)
	send("Six").Problem(409, "too_many_reports")
}

func TestEvidenceOutlivesItsAuthorsAccountUntilItIsHandled(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, amy, bob := site.Moderator("mod"), site.Member("amy"), site.Member("bob")
	picture := bob.Upload("image", picturetest.JPEG(t, 60, 40, 1))
	p := bob.Publish("Her house", JSON{"media_ids": []string{picture.ID}})
	bob.Say(amy, "Look outside")
	threat := bob.Say(amy, "I am coming")
	amy.Do("POST", "/reports", reportOf("post", p.ID, "Stalking")).Want(201)
	amy.Do("POST", "/reports", reportOf("message", threat.ID, "A threat")).Want(201)
	bob.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	settle := func() {
		for range 2 { // the erasure, and then the collector of files
			site.Clock.Advance(2 * time.Minute)
			site.Drain()
		}
	}
	settle()

	queue := apptest.All[review](mod, "/admin/reports")
	got := apptest.Pluck(queue, func(r review) string {
		return fmt.Sprint(r.AuthorName, r.Context, r.Excerpt[:9], len(r.Media))
	})
	apptest.Are(t, "queue", got, "bob[]Her house1", "bob[{Look outside}]I am comi0")
	exhibit := queue[0].Media[0].URL
	site.Visitor().At("GET", exhibit, nil).Want(200)
	site.Visitor().At("GET", "/media/"+picture.ID, nil).Want(404)
	apptest.Contains(t, mod.Browser().Get("/admin").Want(200).Body, "@bob", true)

	for _, r := range queue {
		mod.Do("POST", "/admin/content/"+r.ContentID+"/decision", JSON{"action": "dismiss"}).Want(204)
	}
	settle()
	apptest.Equal(t, "reports left", site.Rows("reports"), 0)
	site.Visitor().At("GET", exhibit, nil).Want(404)
}

func TestAnOpenReportKeepsItsChosenReasonWhenTheReporterLeaves(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, bob, p := site.Moderator("mod"), site.Member("bob"), site.Member("amy").Publish("Hello")
	for _, reason := range []string{"spam\nMy own words", "Only my own words"} {
		bob.Do("POST", "/reports", reportOf("post", p.ID, reason)).Want(201)
	}
	bob.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	reasons := apptest.Pluck(apptest.All[review](mod, "/admin/reports"), func(r review) string { return r.Reason })
	slices.Sort(reasons)
	apptest.Are(t, "reasons", reasons, "spam", "…")
}

func TestTheQueueLinksOnlyToPagesThatStaffCanOpen(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, amy, bob := site.Moderator("mod").Browser(), site.Member("amy"), site.Member("bob")
	for audience, linked := range map[string]bool{"public": true, "unlisted": false} {
		p := amy.Publish("Hello")
		bob.Do("POST", "/reports", reportOf("post", p.ID, "spam")).Want(201)
		amy.Edit(p, JSON{"visibility": audience})
		apptest.Contains(t, mod.Get("/admin").Want(200).Body, `href="/p/`+p.ID+`"`, linked)
	}
}
