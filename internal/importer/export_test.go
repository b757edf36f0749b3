package importer_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
	"plaza/internal/infra/video/videotest"
)

func unpackedExport(t *testing.T, member *apptest.Client) (dir string) {
	body := member.Get("/me/export").Want(http.StatusOK).Body
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	err = os.CopyFS(dir, archive)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// publicPosts returns the posts that a visitor sees, whole and by title.
func publicPosts(site *apptest.Site) map[string]apptest.Post {
	site.Drain()
	posts := map[string]apptest.Post{}
	for _, p := range apptest.All[apptest.Post](site.Visitor(), "/posts") {
		posts[p.Title] = apptest.As[apptest.Post](site.Visitor().Get("/posts/" + p.ID))
	}
	return posts
}

// seriesOf returns the title of a post's series, and then those of its parts.
func seriesOf(site *apptest.Site, p apptest.Post) []string {
	series := apptest.As[apptest.Series](site.Visitor().Get("/series/" + p.SeriesID).Want(http.StatusOK))
	titles := []string{series.Title}
	for _, part := range series.PostIDs {
		titles = append(titles, apptest.As[apptest.Post](site.Visitor().Get("/posts/"+part)).Title)
	}
	return titles
}

func TestAMembersExportComesBackWhole(t *testing.T) {
	t.Parallel()
	const pdf = "%PDF-1.4\n%%EOF\n"
	old := apptest.Start(t)
	amy := old.Member("amy")
	series := amy.StartSeries("Knots, 绳结")
	announced := apptest.As[apptest.Upload](amy.Do("POST", "/uploads", apptest.JSON{
		"purpose": "attachment", "content_type": "application/pdf", "size": len(pdf), "name": "绳结 chart.pdf",
	}).Want(http.StatusCreated))
	amy.Transfer(announced, []byte(pdf))
	amy.Confirm(announced).Want(http.StatusOK)
	picture := func(width int) string { return amy.Upload("image", []byte(pngOf(t, width))).ID }
	write := func(fields apptest.JSON) apptest.Post {
		return apptest.As[apptest.Post](amy.Do("POST", "/posts", fields).Want(http.StatusCreated))
	}
	first := write(apptest.JSON{
		"title": "Bowline", "slug": "the-loop", "language": "en-GB", "series_id": series.ID, "cover_id": picture(12),
		"media_ids": []string{picture(13), picture(14)},
		"body": fmt.Sprintf("![a](/media/%s)\n\n<img src=\"/media/%s\">\n\n[chart](/media/%s#page=2) $x^2$",
			amy.Upload("image", []byte(`<svg width="21" height="10"/>`)).ID, picture(11), announced.ID),
	})
	second := write(apptest.JSON{"title": "Hitch", "body": "An early wording", "series_id": series.ID})
	amy.Do("PATCH", "/posts/"+second.ID, apptest.JSON{"body": "The last wording"}).Want(http.StatusOK)
	amy.Do("PATCH", series.Path(), apptest.JSON{"post_ids": []string{second.ID, first.ID}}).Want(http.StatusOK)
	dir := unpackedExport(t, amy)

	site, open := withCommands(t)
	site.Member("amy")
	command := open()
	got := importPath(t, command, dir)
	apptest.Are(t, "posts, files and losses", []int{got.Published, got.Files, got.Losses}, 2, 6, 0)
	posts := publicPosts(site)
	p := posts["Bowline"]
	apptest.Are(t, "slug and language", []string{p.Slug, p.Language}, "the-loop", "en-GB")
	apptest.Are(t, "series", seriesOf(site, p), "Knots, 绳结", "Hitch", "Bowline")
	apptest.Are(t, "gallery", apptest.Pluck(p.Media, func(m apptest.Media) int { return m.Width }), 13, 14)
	apptest.Contains(t, p.CoverURL, "-12.", true)
	apptest.Contains(t, posts["Hitch"].HTML, "The last wording", true)
	addresses := regexp.MustCompile(`/media/[^" ]+`)
	apptest.Equal(t, "HTML", addresses.ReplaceAllString(p.HTML, ""), addresses.ReplaceAllString(first.HTML, ""))
	link := regexp.MustCompile(`(/media/[^"]+)#page=2`).FindStringSubmatch(p.HTML)
	if link == nil {
		t.Fatalf("no attachment in %s", p.HTML)
	}
	apptest.Equal(t, "attachment", site.Visitor().At(http.MethodGet, link[1], nil).Want(http.StatusOK).Body, pdf)
	upload := strings.Split(link[1], "/")[2]
	apptest.Equal(t, "its name", apptest.As[apptest.Media](site.Visitor().Get("/media/"+upload)).Name, "绳结 chart.pdf")

	got = importPath(t, command, dir)
	apptest.Are(t, "known and updated", []int{got.Known, got.Updated}, 2, 0)
	apptest.Are(t, "uploads and series", []int{site.Rows("media"), site.Rows("series")}, 6, 1)
	got = importPath(t, command, filepath.Join(dir, "revisions", second.ID+".json"))
	apptest.Equal(t, "revisions, named outright", got.Tally, importer.Tally{Drafts: 1})
}

func TestImportedPartsJoinTheirSeriesByDate(t *testing.T) {
	t.Parallel()
	part := func(day int, series string) string {
		return fmt.Sprintf("---\ntitle: Day %d\ndate: 2020-01-0%[1]d\nseries: [%s]\n---\nText", day, series)
	}
	site, open := withCommands(t)
	amy, command := site.Member("amy"), open()
	importPath(t, command, writeFiles(t, map[string]string{
		"a.md": part(4, "Walk"), "b.md": part(2, "walk"), "c.md": part(5, "Walk"),
	}))
	p := publicPosts(site)["Day 2"]
	apptest.Are(t, "series", seriesOf(site, p), "Walk", "Day 2", "Day 4", "Day 5")

	order := apptest.As[apptest.Series](amy.Get("/series/" + p.SeriesID)).PostIDs
	slices.Reverse(order[1:])
	amy.Do("PATCH", "/series/"+p.SeriesID, apptest.JSON{"post_ids": order}).Want(http.StatusOK)
	importPath(t, open(), writeFiles(t, map[string]string{"d.md": part(3, "Walk")}))
	site.Drain()
	apptest.Are(t, "after its author's change", seriesOf(site, p), "Walk", "Day 2", "Day 3", "Day 5", "Day 4")
}

func TestAnExportKeepsEachPostsAudienceAndHistory(t *testing.T) {
	t.Parallel()
	old := apptest.Start(t)
	amy := old.Admin("amy")
	amy.AddTier("Cheap")
	gold, tomorrow := amy.AddTier("Gold"), old.Clock.Now().Add(24*time.Hour).Truncate(time.Second)
	unlisted := amy.Publish("Unlisted", apptest.JSON{"visibility": "unlisted"})
	amy.Publish("Followers", apptest.JSON{"visibility": "followers", "body": "  [See](" + unlisted.URL + ")\n\n"})
	amy.Publish("Private", apptest.JSON{"visibility": "private", "comments_closed": true})
	amy.Publish("Paid", apptest.JSON{"visibility": "paid", "tier_id": gold.ID, "body": "A\n\n<!--paywall-->\n\nB"})
	amy.Publish("Scheduled", apptest.JSON{"publish_at": tomorrow})
	amy.Publish("Draft", apptest.JSON{"draft": true, "visibility": "followers"})
	removed := amy.Publish("Removed")
	old.Exec("UPDATE posts SET moderation = 'removed', visibility = 'withheld' WHERE id = " + removed.ID)
	old.Exec("UPDATE members SET post_count = post_count - 1")
	old.Caches.Flush()
	picture := amy.Upload("image", []byte(pngOf(t, 11)))
	revised := amy.Publish("Revised", apptest.JSON{"body": "![](/media/" + picture.ID + ")", "summary": "{{< x >}}"})
	amy.Edit(revised, apptest.JSON{"body": "Shows {{< a tag >}}"})
	amy.Put(revised.Path() + "/pin")
	amy.Import(file("Moved twice", "Text", at("/about/", "/?p=3"), func(p *source.Post) {
		p.Series = []source.Series{{Title: "Course", Paid: true, Tier: "Gold"}}
	}))
	before, dir := postsOf(amy), unpackedExport(t, amy)
	got := importPath(t, old.App, dir)
	apptest.Are(t, "on its own site", []int{got.Published, got.Drafts, got.Known, got.Redirects}, 0, 0, 9, 0)

	site := apptest.Start(t)
	moved := site.Admin("amy")
	gold = moved.AddTier("Gold")
	options := source.Options{OldURL: &url.URL{Scheme: "http", Host: old.Address}}
	from, _, err := site.Importer.Open(t.Context(), dir, options)
	apptest.Equal(t, "opening", err, nil)
	apptest.Equal(t, "losses", run(t, site.App, from, importer.Request{}).Losses, 0)
	after := postsOf(moved)
	_, key, _ := strings.Cut(unlisted.URL, "?")
	apptest.Equal(t, "link", after["Followers"].Body, "  [See](/p/"+after["Unlisted"].ID+"?"+key+")\n\n")
	apptest.Equal(t, "tier", after["Paid"].TierID, gold.ID)
	apptest.Equal(t, "what was removed", after["Removed"].Draft, true)
	for title, was := range before {
		p := after[title]
		if was.Draft || !was.PublishAt.IsZero() {
			was.CreatedAt = p.CreatedAt
		}
		if title != "Removed" {
			apptest.Are[any](t, title, []any{p.Visibility, p.Draft, p.PublishAt, p.CreatedAt, p.Summary, p.Pinned},
				was.Visibility, was.Draft, was.PublishAt, was.CreatedAt, was.Summary, was.Pinned)
		}
	}
	twice := pathOf(after["Moved twice"])
	for address, want := range map[string]string{"/about/": twice, "/?p=3": twice, "/rss/": "/u/amy/feed.atom"} {
		apptest.Equal(t, address, leadsTo(site.Visitor(), address), want)
	}
	apptest.Equal(t, "paid series", site.Rows("series WHERE paid AND tier_id = "+gold.ID), 1)
	apptest.Equal(t, "closed", site.Rows("posts WHERE comments_closed"), 1)
	apptest.Equal(t, "without its key", leadsTo(site.Visitor(), pathOf(unlisted)), "404")
	apptest.Equal(t, "with it", leadsTo(site.Visitor(), pathOf(unlisted)+"?"+key), pathOf(after["Unlisted"])+"?"+key)

	revisions := moved.Revisions(after["Revised"])
	upload := strings.Trim(strings.TrimPrefix(revisions[1].Body, "![](/media/"), ")")
	apptest.Equal(t, "the revision's picture", site.Rows("media_uses WHERE media_id = "+upload), 1)
}

func TestAnExportedVideoComesOutWithItsDate(t *testing.T) {
	t.Parallel()
	old := apptest.Start(t)
	amy := old.Member("amy")
	clip := amy.Await(amy.Upload("video", apptest.File(t, videotest.Phone(t, 64, 64, 0.5))))
	was := amy.Publish("Clip", apptest.JSON{"media_ids": []string{clip.ID}})

	site := apptest.Start(t)
	moved := site.Member("amy")
	site.Clock.Advance(time.Minute)
	importPath(t, site.App, unpackedExport(t, amy))
	moved.Await(postsOf(moved)["Clip"].Media[0])
	p := publicPosts(site)["Clip"]
	apptest.Are[any](t, "kind and date", []any{p.Kind, p.CreatedAt}, "video", was.CreatedAt)
}
