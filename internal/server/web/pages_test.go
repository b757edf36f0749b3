package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"plaza/internal/apptest"
)

// captures returns what a pattern's group matches in a page, unescaped.
func captures(body, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func TestAMemberCanDoEverythingWithPlainForms(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, lin := api.Browser(), site.Visitor().Browser()
	send(lin, "/signup", "username", "小林", "email", "lin@example.com", "password", apptest.Password)

	apptest.Equal(t, "after saving", send(amy, "/write", "action", "draft", "body", "No title yet"), "/me/drafts")
	draft := apptest.All[apptest.Post](api, "/me/drafts")[0]
	editing := []string{
		"id", draft.ID, "version", "1", "title", "Camping", "body", "**Pack**\r\nlight", "tags", "露营，Go", "visibility",
		"public",
	}
	apptest.Contains(t, amy.Do(post, "/write", form(append(editing, "action", "preview")...)).Want(http.StatusOK).Body,
		"<strong>Pack</strong>", true)
	path := "/p/" + draft.ID
	apptest.Equal(t, "the post's page", send(amy, "/write", append(editing, "action", "publish")...), path+"/camping")
	apptest.Are(t, "tags", api.Read(draft).Tags, "露营", "Go")

	send(lin, path+"/like", "on", "1")
	send(lin, path+"/bookmark", "on", "1")
	send(lin, path+"/comments", "body", "谢谢")
	send(lin, "/u/amy/follow", "on", "1")
	comment := apptest.All[apptest.Comment](api, draft.Path()+"/comments")[0]
	send(amy, "/c/"+comment.ID+"/like", "on", "1")
	apptest.Contains(t, page(amy, send(amy, path+"/comments", "parent_id", comment.ID, "body", "You are welcome")),
		"You are welcome", true)
	apptest.Equal(t, "counts", api.Read(draft).Counts, apptest.PostCounts{Likes: 1, Bookmarks: 1, Comments: 2})
	for _, list := range []string{"/following", "/me/likes", "/me/bookmarks", "/u/amy", "/latest"} {
		apptest.Contains(t, page(lin, list), "Camping", true)
	}
	apptest.Contains(t, page(amy, "/u/amy/followers"), "@小林", true)

	send(amy, "/c/"+comment.ID+"/delete")
	send(amy, path+"/pin", "on", "1")
	send(amy, path+"/close-comments", "on", "1")
	for part, want := range map[string]bool{
		"谢谢": false, "You are welcome": true, "Pinned": true, "Comments are closed.": true,
	} {
		apptest.Contains(t, page(lin, path), part, want)
	}

	send(amy, "/u/小林/block", "on", "1")
	apptest.Contains(t, page(amy, "/settings/blocked"), "@小林", true)
	lin.Get(path).Want(http.StatusNotFound)
	send(amy, "/u/小林/block", "on", "0")

	send(amy, "/settings/profile", "username", "Amy", "display_name", "Amy A.", "bio", "Camps a lot")
	apptest.Contains(t, page(lin, "/u/amy"), "Camps a lot", true)
	lin.Get(path + "/delete").Want(http.StatusForbidden)
	page(amy, path+"/delete")
	send(amy, path+"/delete")
	amy.Get(path).Want(http.StatusNotFound)
}

func TestAStaleEditKeepsItsTextAndOverwritesOnlyWhenTold(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	p := api.Publish("First")
	api.Edit(p, apptest.JSON{"title": "From the phone"})

	stale := []string{
		"id", p.ID, "version", "1", "published", "1", "title", "From the laptop", "body", "\nAn hour’s work",
		"visibility", "public",
	}
	body := api.Browser().Do(post, "/write", form(append(stale, "action", "publish")...)).Want(http.StatusConflict).Body
	apptest.Contains(t, body, ">\n\nAn hour’s work</textarea>", true)
	apptest.Equal(t, "title", api.Read(p).Title, "From the phone")

	send(api.Browser(), "/write", append(stale, "overwrite", captures(body, `name="overwrite" value="(\d+)"`)[0])...)
	apptest.Equal(t, "title", api.Read(p).Title, "From the laptop")
}

func TestRefusedFormsKeepTheTextAndNameTheField(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	p, amy := api.Publish("Open"), api.Browser()
	for _, c := range []struct {
		path  string
		form  url.Values
		error string
	}{
		{
			"/write", form("action", "publish", "title", " ", "body", "keep me"),
			`data-error="title">The title may not be blank`,
		},
		{
			"/write", form("action", "publish", "title", "keep me", "body", "a\x00"),
			`data-error="body">The body contains a NUL`,
		},
		{
			"/write", form("action", "publish", "title", "a\xff", "body", "keep me"),
			`data-error="title">The title is not valid UTF-8`,
		},
		{
			"/write", form("action", "publish", "title", "keep me", "section", "nowhere"),
			`data-error="">The section must be one of`,
		},
		{
			"/write", form("action", "preview", "title", "keep me", "body", strings.Repeat(">", 500)),
			`data-error="body">The body nests`,
		},
		{"/p/" + p.ID + "/comments", form("body", "keep me"+strings.Repeat("!", 10_000)), `at most 10000 characters`},
		{"/p/" + p.ID + "/comments", form("body", "keep me", "parent_id", "x"), `not a valid id`},
		{
			"/settings/profile", form("username", "a b", "display_name", "Amy", "bio", "keep me"),
			`data-error="username">A username may hold`,
		},
	} {
		body := amy.Do(post, c.path, c.form).Want(http.StatusUnprocessableEntity).Body
		apptest.Contains(t, body, "keep me", true)
		apptest.Contains(t, body, c.error, true)
		apptest.Equal(t, "valid UTF-8", utf8.ValidString(body), true)
	}
	apptest.Are(t, "posts", api.Titles("/posts"), "Open")
	apptest.Equal(t, "comments", api.Read(p).Counts.Comments, 0)
}

func TestMembersTextStaysTextOnEveryPage(t *testing.T) {
	t.Parallel()
	const hostile = `"'></title></textarea><img src=x onerror=a()>`
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Do(http.MethodPatch, "/me", apptest.JSON{"display_name": hostile, "bio": hostile}).Want(http.StatusOK)
	p := amy.Publish(hostile, apptest.JSON{"summary": hostile, "body": hostile, "tags": []string{hostile}})
	c := amy.Comment(p, hostile)
	amy.Follow(bob)
	site.Drain()
	site.Clock.Advance(time.Minute)
	site.Drain()
	for _, path := range []string{
		"/", "/p/" + p.ID, "/p/" + p.ID + "/edit", "/p/" + p.ID + "/delete", "/c/" + c.ID, "/u/amy", "/u/bob/followers",
		"/settings",
		"/search?q=" + url.QueryEscape("zzz "+hostile), "/search?q=amy&type=users",
		"/search?q=amy&tag=" + url.QueryEscape(hostile), "/explore", "/hot",
		"/tags/" + url.PathEscape(hostile), "/write?tag=" + url.QueryEscape(hostile),
	} {
		r := amy.Browser().Get(path).Want(http.StatusOK)
		apptest.Contains(t, r.Body, "<img src=x", false)
		apptest.Contains(t, r.Body, "&lt;img src=x", true)
		apptest.Contains(t, r.Header.Get("Content-Security-Policy"), "default-src 'self'", true)
		apptest.Contains(t, r.Header.Get("Content-Security-Policy"), "unsafe", false)
	}
}

func TestEachTagsLinkOpensItsPosts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor().Browser()
	for _, tag := range []string{"摄影", "CI/CD", "ハリー・ポッター", "C#", "100%", "a//b", "../up", "what?", "two words"} {
		p := amy.Publish("About "+tag, apptest.JSON{"tags": []string{tag}})
		links := captures(page(visitor, "/p/"+p.ID), `class="tag" href="([^"]+)"`)
		apptest.Equal(t, "links of "+tag, len(links), 1)
		apptest.Are(t, tag, captures(page(visitor, links[0]), `<h2 dir="auto" lang="\w+"><a [^>]+>([^<]+)`), p.Title)
	}
}

func TestPagesLinkOnToTheLastPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor().Browser()
	var want, got []string
	for i := range 45 {
		want = append([]string{amy.Publish(fmt.Sprint("Post ", i)).ID}, want...)
	}
	for next := []string{"/latest"}; len(next) > 0; {
		body := page(visitor, next[0])
		got, next = append(got, captures(body, `class="card" id="p(\d+)"`)...), captures(body,
			`href="([^"]+)" rel="next"`)
	}
	apptest.Are(t, "posts", got, want...)
	apptest.Contains(t, visitor.Get("/latest?cursor=forged").Want(http.StatusUnprocessableEntity).Body,
		"Start again from the first page", true)
}

func TestALongAddressIsNotRepeatedOnEveryCard(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy").Publish("post")
	site.Drain() // or the side column could change between the two pages
	visitor := site.Visitor().Browser()
	apptest.Contains(t, page(visitor, "/latest?x=1"), `href="/signin?next=%2Flatest%3Fx%3D1"`, true)
	apptest.Equal(t, "length", len(page(visitor, "/latest?x="+strings.Repeat("=", 20_000))),
		len(page(visitor, "/latest")))
}

func TestNavigationFollowsItsReader(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amys, bobs, admins := amy.Browser(), bob.Browser(), site.Admin("boss").Browser()
	unread := func(body string) []string { return captures(body, `data-badge="messages">(\d*)<`) }
	apptest.Contains(t, page(admins, "/latest"), `href="/admin"`, true)
	apptest.Contains(t, page(amys, "/latest"), `href="/admin"`, false)
	apptest.Contains(t, page(site.Visitor().Browser(), "/latest"), `href="/settings"`, false)

	amy.Do(post, "/conversations/bob/messages", apptest.JSON{"body": "hello"}).Want(http.StatusCreated)
	apptest.Are(t, "bob's unread messages", unread(page(bobs, "/latest")), "1", "1")
	apptest.Are(t, "amy's", unread(page(amys, "/latest")), "", "")

	told := func() []string { return captures(page(amys, "/latest"), `data-badge="notifications">(\d*)<`) }
	bob.Follow(amy)
	site.Drain()
	apptest.Are(t, "amy's notifications", told(), "1", "1")
	amy.Do(post, "/notifications/read", nil)
	apptest.Are(t, "once read", told(), "", "")
	apptest.Are(t, "marked places", captures(page(amys, "/videos"), `class="nav-link" href="([^"]+)" aria-current`),
		"/videos", "/videos")
}

func TestLanguageFollowsTheAccountAndThemeTheBrowser(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	first := amy.Browser()
	apptest.Equal(t, "return", send(first, "/preferences", "language", "zh", "theme", "dark", "next", "/latest"),
		"/latest")
	apptest.Contains(t, page(first, "/"), `<html lang="zh-Hans" data-theme="dark">`, true)
	apptest.Contains(t, page(amy.Browser(), "/"), `<html lang="zh-Hans" data-theme="">`, true)
	apptest.Contains(t, page(site.Visitor().Browser(), "/"), `<html lang="en"`, true)
}

func TestAssetsAreCachedForGoodOnlyUnderTheirOwnVersion(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy").Browser()
	body := page(amy, "/u/amy")
	used := captures(body, `(?:src|href)="(/(?:assets|avatars|banners)/[^"#]+)`)
	if len(used) < 5 {
		t.Fatalf("found only %v", used)
	}
	for _, path := range used {
		apptest.Contains(t, amy.Get(path).Want(http.StatusOK).Header.Get("Cache-Control"), "immutable", true)
	}
	apptest.Equal(t, "caching", amy.Get("/assets/older/site.css").Want(http.StatusOK).Header.Get("Cache-Control"),
		"no-cache")
	apptest.Are(t, "other hosts",
		captures(strings.ReplaceAll(body, site.URL, ""), `(?:src|href)="((?:https?:)?//[^"]+)`))
}

func TestAMentionFollowsItsMemberThroughARename(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor().Browser()
	link := captures(amy.Publish("Hello", apptest.JSON{"body": "@amy"}).HTML, `href="([^"]+)"`)[0]
	apptest.Contains(t, page(visitor, link), "@amy", true)
	amy.Do(http.MethodPatch, "/me", apptest.JSON{"username": "amelia"}).Want(http.StatusOK)
	site.Member("bob").Do(http.MethodPatch, "/me", apptest.JSON{"username": "amy"}).Want(http.StatusOK)
	apptest.Equal(t, "profile", visitor.Get(link).Want(http.StatusSeeOther).Header.Get("Location"), "/u/amelia")
}

func TestACachedCardFollowsItsPostAndItsReader(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amys, bobs, visitor := amy.Browser(), bob.Browser(), site.Visitor().Browser()
	p := amy.Publish("First title")
	liked := func(c *apptest.Client) []string {
		return captures(page(c, "/latest"), `action heart"[^>]*aria-pressed="(\w+)"`)
	}
	apptest.Are(t, "before the like", liked(bobs), "false")
	send(bobs, "/p/"+p.ID+"/like", "on", "1")
	apptest.Are(t, "bob's", liked(bobs), "true")
	apptest.Are(t, "amy's", liked(amys), "false")
	apptest.Are(t, "a visitor's, who has a link", liked(visitor))

	amy.Edit(p, apptest.JSON{"title": "Second title"})
	apptest.Contains(t, page(visitor, "/latest"), "Second title", true)
	send(amys, "/settings/profile", "display_name", "Amelia")
	apptest.Contains(t, page(visitor, "/latest"), `class="name" href="/u/amy"><bdi>Amelia`, true)
	site.Clock.Advance(2 * time.Minute)
	apptest.Contains(t, page(visitor, "/latest"), "2 min ago", true)
	apptest.Contains(t, page(visitor.WithHeader("Accept-Language", "zh"), "/latest"), "2 min ago", false)
}
