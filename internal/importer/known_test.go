package importer_test

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

func seenAs(v access.Visibility, tiers ...string) func(*source.Post) {
	return func(p *source.Post) { p.Visibility, p.Tiers = v, tiers }
}

// importExport imports entries as a program's export, whose keys are ids.
func importExport(t *testing.T, site *apptest.Site, entries ...source.Entry) outcome {
	t.Helper()
	from := apptest.SourceOf(entries...)
	from.HasIDs = true
	return run(t, site.App, from, importer.Request{})
}

func TestOnlyItsSourceOpensAPaidPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Admin("amy")
	gold, series := amy.AddTier("Gold"), amy.StartSeries("Course")
	amy.Do("PATCH", series.Path(), apptest.JSON{"paid": true}).Want(200)
	inCourse := func(p *source.Post) { p.Series = []source.Series{{Title: "Course"}} }
	entries := []source.Entry{
		file("part", "Text", inCourse), file("gold", "Text", seenAs(access.Paid, "Gold", "Silver")),
	}
	apptest.Contains(t, importExport(t, site, entries...).said(), `for the tiers ["Gold" "Silver"]`, true)

	amy.Do("PATCH", series.Path(), apptest.JSON{"title": "Renamed"}).Want(200)
	amy.Do("PATCH", gold.Path(), apptest.JSON{"name": "Gold club"}).Want(200)
	entries = append(entries, file("next", "Text", inCourse))
	apptest.Equal(t, "updated", importExport(t, site, entries...).Updated, 0)
	amy.Do("PATCH", series.Path(), apptest.JSON{"paid": false}).Want(200)
	importExport(t, site, entries...)
	apptest.Are(t, "paid posts, and series",
		[]int{site.Rows("posts WHERE visibility = 'paid'"), site.Rows("series")}, 3, 1)

	apptest.Are(t, "report", importExport(t, site, file("gold", "Text")).lines, "gold.md updated was paid, now public")
}

func TestAnOlderExportOrOneWithoutAPostsTextChangesNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	changedIn := func(years int) func(*source.Post) {
		return func(p *source.Post) { p.Updated = longAgo.AddDate(years, 0, 0) }
	}
	importExport(t, site, file("a", "New", changedIn(2), seenAs(access.Private)), file("b", "Text"))
	got := importExport(t, site, file("a", "Old", changedIn(1)),
		withText(file("b", ""), source.Text{Losses: []source.Loss{{What: "its file is missing"}}}))
	apptest.Are(t, "report", got.lines, "a.md left_alone a later version of it was imported before",
		"b.md failed it would lose all its text: its file is missing")
	apptest.Are(t, "texts", []string{postsOf(amy)["a"].Body, postsOf(amy)["b"].Body}, "New", "Text")

	moved := apptest.SourceOf(file("b", "Other text", titled("Other title")))
	moved.Site, moved.HasIDs = "new.example", true
	apptest.Equal(t, "by its id on a new domain", run(t, site.App, moved, importer.Request{}).Updated, 1)
}

func TestAPostThatItsSourceHasHiddenIsClosedOrNamed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	due := site.Clock.Now().Add(time.Hour)
	soon := func(p *source.Post) { p.Scheduled, p.Date = true, due }
	page := func(p *source.Post) { p.Page = true }
	importExport(t, site, file("trashed", ""), file("broken", ""), file("trashed soon", "", soon),
		file("edited soon", "", soon), file("edited page", "", page), file("edited paid", "", seenAs(access.Paid)),
		file("edited trashed", ""))
	for title, p := range postsOf(amy) {
		if title[0] == 'e' {
			amy.Edit(p, apptest.JSON{"tags": []string{"mine"}})
		}
	}
	trash := func(name string) source.Entry {
		return source.Entry{File: name, Skipped: "in the trash", Post: source.Post{Key: name + ".md"}}
	}
	broken := file("broken", "", seenAs(access.Private))
	broken.Text = func() (source.Text, error) { return source.Text{}, errors.New("too deep") }

	got := importExport(t, site, trash("trashed"), broken, trash("trashed soon"), file("edited soon", "", asDraft),
		file("edited page", "", page, seenAs(access.Private)), file("edited paid", "", seenAs(access.Private)),
		trash("edited trashed"))
	const closed, narrower = "; the post on the site is now private", " exposed its source has a narrower audience"
	apptest.Are(t, "report", got.lines, "trashed skipped in the trash"+closed, "broken.md failed too deep"+closed,
		"trashed soon skipped in the trash"+closed, "edited soon.md exposed draft is true", "edited page.md"+narrower,
		"edited paid.md"+narrower, "edited trashed exposed in the trash")
	site.Clock.Advance(3 * time.Hour)
	site.Drain()
	apptest.Are(t, "listed", site.Visitor().Titles("/posts"), "edited soon", "edited trashed", "edited paid")

	importExport(t, site, file("trashed", ""))
	apptest.Equal(t, "taken out of the trash", leadsTo(site.Visitor(), "/trashed/") != "404", true)
}

func TestALaterRunWithoutThePicturesOrTheOldAddressTakesNothingAway(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	dir := writeFiles(t, map[string]string{"a.png": pngOf(t, 11), "b.png": pngOf(t, 12)})
	entry := withText(file("a", ""), source.Text{Body: "![](/a.png) [me](https://old.example/a/)", Cover: "/b.png"})
	whole := entry
	whole.Open = func(address string) (*os.File, error) { return os.Open(filepath.Join(dir, address)) }
	from := apptest.SourceOf(whole)
	from.URL = &url.URL{Scheme: "https", Host: "old.example"}
	apptest.Equal(t, "files", run(t, site.App, from, importer.Request{}).Files, 2)
	apptest.Equal(t, "later", importEntries(t, site, entry).Tally, importer.Tally{Known: 1})
}
