package app_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/post"
	"plaza/internal/importer"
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
	tally, said := importPath(t, command, dir)
	apptest.Equal(t, "tally", tally, importer.Tally{Published: 2, Images: 6})
	apptest.Equal(t, "warnings", said, "")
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

	tally, _ = importPath(t, command, dir)
	apptest.Equal(t, "second tally", tally, importer.Tally{Known: 2})
	apptest.Are(t, "uploads and series", []int{site.Rows("media"), site.Rows("series")}, 6, 1)
	tally, _ = importPath(t, command, filepath.Join(dir, "revisions", second.ID+".json"))
	apptest.Equal(t, "revisions, named outright", tally, importer.Tally{Drafts: 1})
}

func TestARefusedSlugLanguageOrSeriesDoesNotCostThePost(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"a.md": "---\ntitle: Kept\nslug: edit\nlang: not a code\n" +
			"series: [" + strings.Repeat("x", 121) + ", B]\n---\nText",
	})
	site, open := withCommands(t)
	site.Member("amy")
	command := open()

	tally, said := importPath(t, command, dir)
	apptest.Equal(t, "tally", tally, importer.Tally{Published: 1})
	for _, part := range []string{`slug "edit"`, `language "not a code"`, `xx"`, `series "B"`} {
		apptest.Contains(t, said, part+" is left out", true)
	}
	p := publicPosts(site)["Kept"]
	apptest.Are(t, "fields", []string{p.Slug, p.Language, p.SeriesID}, "kept", "en", "")
	_, said = importPath(t, command, dir)
	apptest.Equal(t, "second warnings", said, "")
}

func TestImportedPartsJoinTheirSeriesByDate(t *testing.T) {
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

func TestAPostThatWasImportedWithItsTemplateTagsIsKnown(t *testing.T) {
	const body = "{% note %}\n[a](b.pdf)\n{% endnote %}"
	site, open := withCommands(t)
	site.Member("amy")
	command := open()
	author, err := command.Accounts.Find(t.Context(), "amy")
	if err != nil {
		t.Fatal(err)
	}
	unconverted := post.Content{Title: "a", Body: body}
	item, err := command.Posts.PrepareImport(t.Context(), author.ID, unconverted, time.Time{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = command.Posts.Import(t.Context(), []*post.Import{item})
	if err != nil {
		t.Fatal(err)
	}

	tally, _ := importPath(t, command, writeFiles(t, map[string]string{
		"a.md": "---\nslug: b\nseries: C\n---\n" + body, "b.pdf": "%PDF-1.4\n%%EOF\n",
	}))
	apptest.Equal(t, "tally", tally, importer.Tally{Known: 1})
	apptest.Are(t, "uploads and series", []int{site.Rows("media"), site.Rows("series")}, 0, 0)
}

func TestALinkToAnEarlierPostLeadsToItsNewAddress(t *testing.T) {
	site, open := withCommands(t)
	site.Member("amy")
	files := map[string]string{
		"_posts/2020-01-01-a.md": "Text", "_posts/2020-01-02-b.md": "[back]({% post_url 2020-01-01-a %})",
	}
	importPath(t, open(), writeFiles(t, files))
	files["_posts/2020-01-03-c.md"] = "[again]({% post_url 2020-01-01-a %})"
	importPath(t, open(), writeFiles(t, files))

	posts := publicPosts(site)
	for _, title := range []string{"b", "c"} {
		apptest.Contains(t, posts[title].HTML, `href="/p/`+posts["a"].ID+`"`, true)
	}
}
