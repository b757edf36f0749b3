package post_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/infra/picture/picturetest"
)

// outdate makes a post look as an earlier renderer left it.
func outdate(site *apptest.Site, p apptest.Post, body, html string) {
	site.Exec(`UPDATE post_texts SET body = $1, html = $2, excerpt = 'old', language = '', words = 0, renderer = 0
		WHERE post_id = $3`, body, html, id.OrNone(p.ID))
}

func TestStoredPostsAreRenderedAgainWithoutAnEdit(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	picture := "/media/" + amy.Upload("image", picturetest.JPEG(t, 40, 30, 1)).ID
	p := amy.Publish("公式", apptest.JSON{"body": "@bob"})
	refused := amy.Publish("Too deep")
	for i := range 120 { // more than one batch
		outdate(site, amy.Publish(strconv.Itoa(i)), "$x$", "<p>$x$</p>")
	}
	site.Drain()
	bob.Do("PATCH", "/me", apptest.JSON{"username": "robert"}).Want(http.StatusOK)
	usurper, lin := site.Member("cat"), site.Member("小林")
	usurper.Do("PATCH", "/me", apptest.JSON{"username": "bob"}).Want(http.StatusOK)
	outdate(site, p, "@bob @小林你好，请看 $a_1$\n\n<img src=\""+picture+"\">", p.HTML)
	outdate(site, refused, strings.Repeat("> ", markdown.MaxDepth+1)+"x", "<p>As it was</p>")
	site.Restart()
	before := site.Visitor().Read(p) // which the caches now hold

	wait(site, 2*time.Minute)
	now := site.Visitor().Read(p)
	apptest.Contains(t, now.HTML, "<msub>", true)
	apptest.Contains(t, now.HTML, "?id="+bob.ID, true)
	apptest.Contains(t, now.HTML, "?id="+usurper.ID, false)
	apptest.Equal(t, "language", now.Language, "zh")
	apptest.Contains(t, now.Excerpt, "请看", true)
	site.Visitor().Get(picture).Want(http.StatusOK)
	apptest.Equal(t, "version", now.Version, before.Version)
	apptest.Equal(t, "address", now.URL, before.URL)
	apptest.Equal(t, "revisions", site.Rows("post_revisions"), 0)
	apptest.Equal(t, "edited", site.Rows("posts WHERE updated_at <> published_at"), 0)
	for _, member := range []*apptest.Client{usurper, lin} {
		apptest.Contains(t, member.Get("/notifications").Body, p.ID, false)
	}
	apptest.Equal(t, "a text that is refused now", site.Visitor().Read(refused).HTML, "<p>As it was</p>")
	apptest.Equal(t, "left to do", site.Rows("post_texts WHERE renderer = 0 OR html = '<p>$x$</p>'"), 0)
}

func TestOnlyTheLinksOfWhoIsStaffNowAreFollowed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, root := site.Member("amy"), site.Admin("root")
	p := amy.Publish("Title", apptest.JSON{"body": "<!-- note -->[a](https://example.com)"})
	for _, role := range []string{"member", "moderator", "member"} {
		root.Do("PUT", "/admin/users/amy/role", apptest.JSON{"role": role})
		apptest.Contains(t, site.Visitor().Read(p).HTML, "nofollow", role == "member")
	}
}

func TestAnExcerptEndsAtTheAuthorsMark(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	lead := strings.TrimSpace(strings.Repeat("Some words. ", 20))
	p := amy.Publish("Title", apptest.JSON{"body": lead + "[^1]\n\n<!--more-->\n\nRest\n\n[^1]: Note"})
	apptest.Equal(t, "excerpt", p.Excerpt, lead)
}
