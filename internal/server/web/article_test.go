package web_test

import (
	"encoding/json"
	"image/png"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/infra/picture/picturetest"
)

func linkedData(t *testing.T, body string) (data map[string]any) {
	t.Helper()
	_, rest, _ := strings.Cut(body, `<script type="application/ld+json">`)
	encoded, _, _ := strings.Cut(rest, "</script>")
	err := json.Unmarshal([]byte(encoded), &data)
	if err != nil {
		t.Fatalf("read %q: %v", encoded, err)
	}
	return data
}

func TestAnArticleDescribesItselfToSearchEnginesAndPreviews(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor().Browser()
	p := amy.Publish("中文标题 </script><b>", apptest.JSON{"body": "这是正文，写给中文读者。"})
	body := page(visitor, "/p/"+p.ID)
	data := linkedData(t, body)
	apptest.Are(t, "data", []any{data["@type"], data["headline"], data["inLanguage"], data["url"]},
		"BlogPosting", any(p.Title), "zh", any(p.URL))
	apptest.Contains(t, body, `<article class="post" lang="zh"`, true)
	apptest.Contains(t, body, "side-column", false)

	image := captures(body, `og:image" content="([^"]+)"`)[0]
	size, err := png.DecodeConfig(strings.NewReader(visitor.At("GET", image, nil).Want(http.StatusOK).Body))
	if err != nil || size.Width != 1200 {
		t.Errorf("the preview is %d wide: %v", size.Width, err)
	}
	hidden := amy.Edit(p, apptest.JSON{"visibility": "unlisted"})
	_, key, _ := strings.Cut(hidden.URL, "?")
	visitor.At("GET", image+"&"+key, nil).Want(http.StatusNotFound)
	apptest.Contains(t, visitor.At("GET", hidden.URL, nil).Want(http.StatusOK).Body, "ld+json", false)
}

func TestTheFrontPageIsPreviewedWithTheSitesOwnWords(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, visitor := site.Admin("root"), site.Visitor().Browser()
	for _, c := range [][2]string{{"", "Essays on tea."}, {"Tea, daily", "Tea, daily"}} {
		root.Do("PATCH", "/admin/site", apptest.JSON{
			"name": "Leaf", "about": "Essays on **tea**.", "description": c[0],
		}).Want(http.StatusOK)
		body := page(visitor, "/")
		apptest.Are(t, "preview", captures(body, `og:(?:title|description)" content="([^"]+)"`), "Leaf", c[1])
		apptest.Equal(t, "data", linkedData(t, body)["description"], any(c[1]))
	}
	apptest.Equal(t, "picture", visitor.Get("/preview.png").Header.Get("Content-Type"), "image/png")
}

func TestNoHeadingCanTakeAnIDOfItsPage(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Publish("Related")
	p := amy.Publish("Title", apptest.JSON{"body": "## x1\n## x2\n## x3"})
	amy.Reply(bob.Comment(p, "## Comments"), "Hello")
	for _, reader := range []*apptest.Client{amy, bob, site.Visitor()} {
		ids := captures(page(reader.Browser(), "/p/"+p.ID), ` id="([^"]+)"`)
		apptest.Equal(t, "ids were found", len(ids) > 8, true)
		for _, each := range ids {
			apptest.Equal(t, each+" is reserved", markdown.Reserved(each), each[0] != 'x')
		}
	}
}

func TestAnArticleEndsWithPostsThatItsReaderMaySee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, cat := site.Member("amy"), site.Member("bob"), site.Member("cat")
	tagged := apptest.JSON{"tags": []string{"go"}}
	bob.Publish("Same tag", tagged)
	bob.Publish("Unrelated")
	amy.Publish("Same author")
	amy.Publish("Private", tagged, apptest.JSON{"visibility": "private"})
	p := amy.Publish("Title", tagged)
	cat.Block(bob)
	const titles = `<h3[^>]*><a[^>]*>([^<]+)`
	apptest.Are(t, "related", captures(page(amy.Browser(), "/p/"+p.ID), titles), "Same tag", "Same author")
	apptest.Are(t, "after a block", captures(page(cat.Browser(), "/p/"+p.ID), titles), "Same author")
}

func TestAVisitorGetsAQRCodeOfWhatTheyMaySee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	visitor := site.Visitor().Browser()
	p := site.Member("amy").Publish("Title", apptest.JSON{"visibility": "unlisted"})
	_, key, _ := strings.Cut(p.URL, "?")
	files := captures(page(visitor, "/p/"+p.ID+"/share?"+key), `"([^"]+/qr\.\w+[^"]*)"`)
	apptest.Equal(t, "the picture and two downloads", len(files), 3)
	for _, file := range files {
		apptest.Contains(t, visitor.Get(file).Want(http.StatusOK).Header.Get("Content-Type"), "image/", true)
	}
	visitor.Get("/p/" + p.ID + "/qr.svg").Want(http.StatusNotFound)
}

func TestAStrayLastCharacterLeadsToTheSamePlace(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor().Browser()
	p := amy.Publish("Title")
	amy.Shorten("https://example.com/", apptest.JSON{"code": "menu"})
	for path, want := range map[string]string{
		"/s/menu/": "/s/menu", "/s/menu.": "https://example.com/",
		"/s/menu" + url.PathEscape("。"): "https://example.com/",
		"/p/" + p.ID + "/":              "/p/" + p.ID, "/p/" + p.ID + "/title/": "/p/" + p.ID + "/title",
		"/u/amy/?id=" + amy.ID: "/u/amy?id=" + amy.ID, "/nothing/": "", "/%2Fexample.com/": "",
	} {
		apptest.Equal(t, path, visitor.Get(path).Header.Get("Location"), want)
	}
}

func TestAFeedHasAPostsPicturesAtWholeAddresses(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	photo := amy.Upload("image", picturetest.JPEG(t, 40, 30, 1))
	inline := amy.Upload("image", picturetest.JPEG(t, 1400, 900, 1))
	amy.Publish("Title", apptest.JSON{
		"media_ids": []string{photo.ID}, "body": "$\\text{\"}$ 5\" ![](/media/" + inline.ID + ")[^1]\n\n[^1]: Note",
	})
	feed := page(site.Visitor().Browser(), "/feed.atom")
	content := captures(feed, `(?s)<content[^>]*>(.*)</content>`)[0]
	apptest.Contains(t, feed, `<entry xml:lang="en">`, true)
	apptest.Contains(t, content, `src="`+site.URL+"/media/"+photo.ID, true)
	addresses := captures(content, `(?:(?:href|src|srcset)="|\dw, )([^" ]+)`)
	apptest.Equal(t, "addresses were found", len(addresses) >= 6, true)
	for _, address := range addresses {
		apptest.Equal(t, address+" is whole", strings.HasPrefix(address, site.URL+"/"), true)
	}
}

func TestAProfilesBannerAndLinksAreWithheldAndErasedWithIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api, root, visitor := site.Member("amy"), site.Admin("root"), site.Visitor().Browser()
	amy := api.Browser()
	banner := api.Upload("image", picturetest.JPEG(t, 400, 100, 1)).ID
	send(amy, "/settings/banner", "banner_id", banner)
	send(amy, "/settings/avatar", "avatar_id", api.Upload("avatar", picturetest.JPEG(t, 40, 40, 1)).ID)
	send(amy, "/settings/profile", "links", "amy.example/blog\r\n\r\nhttp://例子.中国")
	for _, bad := range []string{
		"javascript:alert(1)", "javascript://a.b/%0Aalert(1)", "https://bank.com@evil.example", "words",
	} {
		api.Do("PATCH", "/me", apptest.JSON{"links": []string{bad}}).Problem(422, "invalid_link")
	}
	shown := func(want bool) {
		t.Helper()
		body := page(visitor, "/u/amy")
		apptest.Contains(t, body, `href="https://amy.example/blog" rel="me nofollow ugc noopener"`, want)
		apptest.Contains(t, body, "/media/"+banner, want)
		apptest.Equal(t, "the banner opens", site.Visitor().Get("/media/"+banner).Status == http.StatusOK, want)
	}
	shown(true)
	bob := site.Member("bob")
	api.Block(bob)
	for _, secret := range []string{"amy.example", banner} {
		apptest.Contains(t, page(bob.Browser(), "/u/amy")+bob.Get("/users/amy").Body, secret, false)
	}
	apptest.Contains(t, api.Exported("profile.json"), "amy.example", true)
	decision := "/admin/content/" + api.ID + "/decision"
	root.Do(post, decision, apptest.JSON{"action": "remove", "reason": "Spam"})
	shown(false)
	root.Do(post, decision, apptest.JSON{"action": "restore", "reason": "Fine"})
	shown(true)

	api.Do(post, "/me/delete", apptest.JSON{"password": apptest.Password}).Want(http.StatusNoContent)
	site.Drain()
	site.Visitor().Get("/media/" + banner).Want(http.StatusNotFound)
	apptest.Equal(t, "rows that keep either", site.Rows("members WHERE links <> '' OR banner_id <> 0"), 0)
}

func TestAnArchiveListsAMembersPostsUnderTheirYears(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	for title, year := range map[string]int{"Oldest": 2019, "Private": 2021, "Newest": 2023} {
		p := amy.Publish(title)
		if title == "Private" {
			amy.Edit(p, apptest.JSON{"visibility": "private"})
		}
		site.Exec("UPDATE posts SET published_at = $1 WHERE id = $2",
			time.Date(year, 12, 31, 23, 0, 0, 0, time.UTC).UnixMilli(), id.OrNone(p.ID))
	}
	site.Restart()
	visitor := site.Visitor().Browser()
	const rows = `(?:archive-year"|dir="auto" lang="en")>([^<]+)`
	apptest.Are(t, "all", captures(page(visitor, "/u/amy/archive"), rows), "2023", "Newest", "2019", "Oldest")
	apptest.Are(t, "from a year", captures(page(visitor, "/u/amy/archive?year=2019"), rows), "2019", "Oldest")
	apptest.Are(t, "years", captures(page(visitor, "/u/amy/archive"), `\?year=(\d+)"`), "2023", "2019")
	apptest.Are(t, "own years", captures(page(amy.Browser(), "/u/amy/archive"), `\?year=(\d+)"`),
		"2023", "2021", "2019")
}

func TestASeriesIsArrangedWithPlainForms(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, s := api.Browser(), api.StartSeries("Old")
	one, two := api.Publish("One", apptest.JSON{"series_id": s.ID}), api.Publish("Two", apptest.JSON{"series_id": s.ID})
	order := hiddenField(page(amy, s.Path()+"/edit"), "order")[0]
	for range 2 {
		send(amy, s.Path()+"/move", "order", order, "up", two.ID)
	}
	send(amy, s.Path()+"/edit", "title", "New", "was_title", "Old")
	send(amy, s.Path()+"/edit", "title", "Old", "was_title", "Old", "description", "From an old tab")
	now := apptest.As[apptest.Series](api.Get(s.Path()))
	apptest.Are(t, "series", append(now.PostIDs, now.Title, now.Description), two.ID, one.ID, "New", "From an old tab")

	three := api.Publish("Three", apptest.JSON{"series_id": s.ID})
	refused := amy.Do(post, s.Path()+"/move", form("order", order+" "+three.ID, "up", three.ID)).Want(409)
	apptest.Contains(t, refused.Body, "nothing was moved", true)
	apptest.Are(t, "order", hiddenField(refused.Body, "order"), two.ID+" "+one.ID+" "+three.ID)
	apptest.Contains(t, page(amy, send(amy, s.Path()+"/delete")), "No series yet", true)
}

func TestAPostThatIsHeldIsNotCalledPublished(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Admin("root").Do(post, "/admin/rules", apptest.JSON{"kind": "word", "pattern": "casino", "hold": true})
	amy := site.Member("amy").Browser()
	for slug, want := range map[string]string{"best-casino": "=saved", "best-tea": "=published"} {
		fields := form("action", "publish", "title", "Title", "visibility", "public", "slug", slug)
		reply := amy.Do(post, "/write", fields)
		apptest.Contains(t, strings.Join(reply.Header.Values("Set-Cookie"), " "), want, true)
	}
}
