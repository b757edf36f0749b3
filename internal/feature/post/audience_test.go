package post_test

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func TestCountingThroughIDsOpensNoUnlistedPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Secret plan", apptest.JSON{"visibility": "unlisted"})
	c := amy.Comment(p, "A remark")
	other := amy.Publish("Another", apptest.JSON{"visibility": "unlisted"})

	for _, path := range []string{p.Path(), p.Path() + "/comments", c.Path()} {
		bob.Get(path).Problem(404, "not_found")
		bob.Given(other).Get(path).Problem(404, "not_found")
		bob.Given(p).Get(path).Want(200)
		bob.Get(path).Problem(404, "not_found")
	}
	site.Visitor().At("GET", p.URL, nil).Want(200)
	apptest.Equal(t, "address after an edit", amy.Edit(p, apptest.JSON{"body": "New"}).URL, p.URL)
	apptest.Equal(t, "address when public", amy.Edit(p, apptest.JSON{"visibility": "public"}).URL,
		site.URL+"/p/"+p.ID+"/secret-plan")
	apptest.Equal(t, "address when unlisted again", amy.Edit(p, apptest.JSON{"visibility": "unlisted"}).URL, p.URL)
}

func TestEveryLinkAndFormOnAnUnlistedPostWorksForWhoHasItsAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob").Browser()
	p := amy.Publish("Secret plan", apptest.JSON{"visibility": "unlisted"})
	amy.Reply(amy.Comment(p, "First"), "Second")

	about := regexp.MustCompile(`(href|action)="((?:/p/|/c/|/report)[^"]*)"`)
	tried := map[string]bool{}
	for pages := []string{p.URL}; len(pages) > 0; pages = pages[1:] {
		for _, found := range about.FindAllStringSubmatch(bob.At("GET", pages[0], nil).Want(200).Body, -1) {
			address := html.UnescapeString(found[2])
			if tried[found[0]] || address == "/report" || strings.Contains(address, "/delete") {
				continue
			}
			tried[found[0]] = true
			if found[1] == "href" {
				pages = append(pages, address)
				continue
			}
			form := url.Values{
				"on": {"1"}, "body": {"Hello"}, "to": {"amy"}, "type": {"post"}, "id": {p.ID}, "reason": {"Why"},
			}
			next := bob.At("POST", address, form).Want(303).Header.Get("Location")
			bob.At("GET", next, nil).Want(200)
		}
		if len(tried) > 40 { // each comment leads to more
			break
		}
	}
	apptest.Equal(t, "links and forms were found", len(tried) > 10, true)
	apptest.Equal(t, "likes", amy.Read(p).Counts.Likes, 1)
}

func TestResettingAKeyShutsOutWhoeverHadIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, cat := site.Member("amy"), site.Member("bob"), site.Member("cat")
	cover := amy.Upload("image", picturetest.JPEG(t, 60, 40, 1))
	p := amy.Publish("Secret plan", apptest.JSON{"visibility": "unlisted", "body": "For @cat", "cover_id": cover.ID})
	bob.Given(p).Put(p.Path() + "/bookmark")
	amy.Share(bob, p)
	site.Drain()
	lists := map[string]*apptest.Client{"/me/bookmarks": bob, "/conversations/amy/messages": bob, "/notifications": cat}
	for path, c := range lists {
		apptest.Contains(t, c.Get(path).Body, p.URL, true)
	}

	bob.Given(p).Do("POST", p.Path()+"/reset-key", nil).Problem(403, "not_author")
	fresh := apptest.As[apptest.Post](amy.Do("POST", p.Path()+"/reset-key", nil).Want(200))
	for path, c := range lists {
		apptest.Contains(t, c.Get(path).Body, "Secret plan", false)
	}
	for address, status := range map[string]int{p.URL: 404, p.CoverURL: 404, fresh.URL: 200, fresh.CoverURL: 200} {
		site.Visitor().At("GET", address, nil).Want(status)
	}
}

func TestNewFollowersSeePostsForFollowersOnlyOnceApproved(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, early, late := site.Member("amy"), site.Member("early"), site.Member("late")
	early.Follow(amy)
	site.Drain()
	amy.Do("POST", "/notifications/read", apptest.JSON{}).Want(204)
	p := amy.Publish("For friends", apptest.JSON{"visibility": "followers"})
	late.Follow(amy)
	early.Get(p.Path()).Want(200)
	late.Get(p.Path()).Want(404)
	apptest.Contains(t, late.Get(amy.Path()).Body, `"awaits_approval":true`, true)
	apptest.Are(t, "waiting", amy.Usernames("/me/follow-requests"), "late")
	site.Drain()
	pages := amy.Browser()
	apptest.Contains(t, pages.Get("/notifications").Body, `href="/me/follow-requests"`, true)

	early.Do("PUT", "/me/followers/late", nil).Problem(404, "not_found")
	pages.Do("POST", "/me/followers/late", url.Values{"on": {"1"}}).Want(303)
	late.Get(p.Path()).Want(200)
	apptest.Are(t, "waiting", amy.Usernames("/me/follow-requests"))

	for range 2 {
		amy.Do("DELETE", "/me/followers/early", nil).Want(204)
	}
	apptest.Are(t, "followers", amy.Usernames("/users/amy/followers"), "late")
	early.Follow(amy)
	early.Get(p.Path()).Want(404)
}

func TestNotesInMarkdownReachOnlyTheirAuthor(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, mod, bob := site.Admin("amy"), site.Moderator("mod"), site.Member("bob")
	const source = "Hello <!-- secret one -->there\n\n<!--\nsecret two\n-->\n\n[//]: # (secret " +
		"three)\n\n`<!-- code -->`"
	p := amy.Publish("Title", apptest.JSON{"body": source})
	c, d := amy.Comment(p, source), amy.Sell(1, apptest.JSON{"description": source})
	amy.Do("PATCH", "/admin/site", apptest.JSON{"about": source}).Want(200)
	bob.Do("POST", "/reports", apptest.JSON{"target_type": "post", "target_id": p.ID, "reason": "Why"}).Want(201)

	for _, path := range []string{p.Path(), p.Path() + "/comments", c.Path(), d.Path(), "/drops", "/site"} {
		apptest.Equal(t, "notes for the author in "+path, strings.Count(amy.Get(path).Body, "secret"), 3)
		body := bob.Get(path).Want(200).Body
		apptest.Contains(t, body, "secret", false)
		apptest.Contains(t, body, "<!-- code -->", true)
	}
	apptest.Contains(t, mod.Get("/admin/reports").Want(200).Body, "secret", false)
	apptest.Contains(t, bob.Browser().Get(d.Path()).Want(200).Body, "secret", false)
}

func TestBothSidesAreToldThatAFollowerWaits(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Publish("For friends", apptest.JSON{"visibility": "followers"})
	told := func(want bool) {
		for _, path := range []string{"/notifications", "/u/amy"} {
			apptest.Contains(t, amy.Browser().Get(path).Want(200).Body, "waiting for your approval", want)
		}
	}
	told(false)
	bob.Put("/users/amy/follow")
	told(true)
	apptest.Contains(t, bob.Browser().Get("/u/amy").Body, "once amy approves you", true)
	amy.Put("/me/followers/bob")
	told(false)
}
