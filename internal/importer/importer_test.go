package importer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
	"plaza/internal/core/access"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

// diary returns entries that each link to the last.
func diary(n int) []source.Entry {
	all := make([]source.Entry, n)
	for i := range all {
		all[i] = file(fmt.Sprint("day-", i), fmt.Sprintf("Day %d of [all](/day-%d/)", i, n-1), titled("Diary"))
		all[i].Post.Tags = []string{"life"}
	}
	return all
}

func TestAnImportReachesTheServersCachesThroughTheOutbox(t *testing.T) {
	t.Parallel()
	site, open := withCommands(t)
	amy, command := site.Member("amy"), open()
	lists := []string{"/posts", "/posts?tag=life", "/users/amy/posts"}
	site.Drain()
	for _, list := range lists {
		apptest.Are(t, list, amy.Titles(list))
	}

	run(t, command, apptest.SourceOf(diary(1)...), importer.Request{})
	site.Drain()
	for _, list := range lists {
		apptest.Are(t, list, amy.Titles(list), "Diary")
	}
	apptest.Equal(t, "amy's posts", amy.Me().Counts.Posts, 1)
}

func TestAnInterruptedImportKeepsWholeBatchesAndCanBeResumed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	seen := 0
	tally, err := site.Importer.Run(ctx, apptest.SourceOf(diary(120)...), importer.Request{
		Author: "amy", Report: func(importer.Note) {}, Progress: func(done int) {
			seen = done
			if done == 75 {
				interrupt()
			}
		},
	})
	if !errors.Is(err, context.Canceled) || seen != 75 {
		t.Errorf("ended after %d entries with %v", seen, err)
	}
	apptest.Equal(t, "the first run", tally, importer.Tally{Published: 50})

	second := importEntries(t, site, diary(120)...)
	apptest.Are(t, "published, known and updated", []int{second.Published, second.Known, second.Updated}, 70, 50, 0)
	last := strings.TrimSuffix(leadsTo(site.Visitor(), "/day-119/"), "/diary")
	apptest.Equal(t, "links to the last post", site.Rows("post_texts WHERE body LIKE $1", "%("+last+")"), 120)
}

func TestConcurrentImportsOfOneSourceAddEachPostOnce(t *testing.T) {
	t.Parallel()
	site, open := withCommands(t)
	site.Member("amy")
	commands, outcomes := []*app.App{open(), open()}, make([]outcome, 2)
	apptest.Together(2, func(i int) {
		outcomes[i] = run(t, commands[i], apptest.SourceOf(diary(70)...), importer.Request{})
	})
	apptest.Equal(t, "published", outcomes[0].Published+outcomes[1].Published, 70)
	apptest.Equal(t, "stored", site.Rows("posts"), 70)
}

func TestRealArticlesImportWhole(t *testing.T) {
	t.Parallel()
	sets := map[string]int{}
	for set, size := range map[string]int{"cmrc-dev": 848, "drcd-dev": 1000, "xquad-en": 240} {
		sets[testenv.Data(t, "search/"+set+"/docs.jsonl")] = size
	}
	site := apptest.Start(t)
	amy := site.Member("amy")
	for path, size := range sets {
		apptest.Equal(t, path, importPath(t, site.App, path).Published, size)
	}
	apptest.Equal(t, "posts listed", len(amy.Titles("/posts?limit=100")), 2088)
}

func TestAnImportKeepsDatesAndMarksItsEvents(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // no worker takes the events away
	amy := site.Member("amy")
	amy.Publish("written here")
	site.Clock.Advance(time.Second)
	importEntries(t, site, file("old", "", func(p *source.Post) { p.Updated = longAgo.AddDate(1, 0, 0) }),
		file("older", "", dated(longAgo.Add(-time.Hour))), file("undated", "", dated(time.Time{})),
		file("next year's", "", dated(site.Clock.Now().AddDate(1, 0, 0))), file("draft", "", asDraft))

	apptest.Are(t, "latest", amy.Titles("/posts"), "undated", "written here", "old", "older")
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"), "draft", "next year's")
	apptest.Equal(t, "events that notify nobody", site.Rows(`outbox WHERE payload LIKE '%"imported":true%'`), 3)
	apptest.Equal(t, "date", postsOf(amy)["old"].CreatedAt, longAgo)
	apptest.Equal(t, "changed", site.Rows("posts WHERE updated_at = $1", longAgo.AddDate(1, 0, 0).UnixMilli()), 1)

	site.Clock.Advance(time.Minute)
	before := site.Clock.Now().Truncate(time.Millisecond)
	date := amy.Edit(postsOf(amy)["draft"], apptest.JSON{"draft": false}).CreatedAt
	if date.Before(before) || date.After(site.Clock.Now()) {
		t.Errorf("a draft published at %v is dated %v", before, date)
	}
}

func TestEveryEntryIsAccountedForAndARefusedOneDoesNotStopTheRest(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	shared := &source.SharedError{Err: errors.New("hugo.toml is broken")}
	crowded := file("crowded", "Text", titled(""), func(p *source.Post) {
		p.Slug, p.Language, p.Summary = "edit", "not a code", strings.Repeat("s", 1001)
		p.Series = []source.Series{{Title: strings.Repeat("x", 121)}, {Title: "B"}}
		for i := range 31 {
			p.Tags = append(p.Tags, fmt.Sprint("t", i))
		}
	})
	got := importEntries(t, site,
		file("linking", "One\n\n[two](/nul/) {{< chart >}} `{{< code >}}` $\\nonsense$"),
		file("nul", "a\x00b"), file("early", "", dated(time.Unix(-1, 0))), crowded,
		source.Entry{File: "menu", Skipped: "it is no post"},
		source.Entry{File: "a.md", Err: shared}, source.Entry{File: "b.md", Err: shared})

	apptest.Are(t, "counts", []int{got.Published, got.Failed, got.Skipped, got.Lossy}, 2, 4, 1, 2)
	for _, part := range []string{
		"linking.md:3 lost it shows raw markup: {{< chart >}}", `linking.md:3 lost the formula`,
		"linking.md:3 lost it links to nul.md, which failed", "nul.md failed", "early.md failed The date",
		"menu skipped it is no post", `slug "edit" is left out`, `language "not a code" is left out`,
		`xx" is left out`, `series "B" is left out`, "summary is cut", "characters: t30", "it has no title",
	} {
		apptest.Contains(t, got.said(), part, true)
	}
	apptest.Contains(t, got.said(), "{{< code", false)
	apptest.Equal(t, "mentions of the configuration", strings.Count(got.said(), "hugo.toml"), 1)
	p := postsOf(amy)["Untitled"]
	apptest.Are[any](t, "fields", []any{p.Slug, p.Language, p.SeriesID, len(p.Tags)}, "untitled", "en", "", 30)
	apptest.Equal(t, "a failed post's address", leadsTo(amy, "/nul/"), "404")
}

func TestADryRunReportsTheSameAndStoresNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	importEntries(t, site, file("kept", "Same"), file("changed", "Before"))
	inSeries := func(p *source.Post) { p.Series = []source.Series{{Title: "Walk"}} }
	from := apptest.SourceOf(file("kept", "Same"), file("changed", "After"), file("draft", "", asDraft),
		withText(file("new", "", inSeries), source.Text{
			Body: "![](gone.png) ![](" + dataAddress(t, 11) + ")", Comments: []source.Comment{{Key: "1", Body: "Hi"}},
		}))
	stored := func() (rows []int) {
		for table := range strings.FieldsSeq("posts post_origins post_revisions media series comments redirects") {
			rows = append(rows, site.Rows(table))
		}
		return rows
	}
	before := stored()

	preview := run(t, site.App, from, importer.Request{DryRun: true})
	apptest.Are(t, "rows", stored(), before...)
	apptest.Equal(t, "tally", preview.Tally, importer.Tally{
		Published: 1, Drafts: 1, Known: 2, Updated: 1, Losses: 1, Lossy: 1, Files: 1, Comments: 1, Redirects: 2,
	})
	apptest.Equal(t, "the real run", run(t, site.App, from, importer.Request{}), preview)
}

func TestNoPostArrivesMoreOpenThanItWas(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	seenBy := func(a source.Audience) func(*source.Post) { return func(p *source.Post) { p.Audience = a } }
	tomorrow := site.Clock.Now().Add(time.Hour).Truncate(time.Second)
	entries := []source.Entry{
		file("paid", "Teaser\n\n<!--paywall-->\n\nSecret", seenBy(source.Audience{Visibility: access.Paid})),
		file("founders", "Secret 1", seenBy(source.Audience{Visibility: access.Paid, Tiers: []string{"Founder"}})),
		file("unknown", "Secret 2", seenBy(source.Audience{Visibility: "vip"})),
		file("unset", "Secret 3", seenBy(source.Audience{})),
		file("members", "Secret 4", seenBy(source.Audience{Visibility: access.Followers})),
		file("overdue", "Secret 5", seenBy(source.Audience{Visibility: access.Public, Scheduled: true})),
		file("later", "Secret 6", seenBy(source.Audience{Visibility: access.Public, Scheduled: true}), dated(tomorrow)),
		file("draft", "Secret 7", asDraft, func(p *source.Post) { p.Page = true }),
		file("colophon", "For all", dated(time.Time{}), func(p *source.Post) { p.Page = true }),
	}
	got := importEntries(t, site, entries...)
	apptest.Contains(t, got.said(), `founders.md added private: it is for the tier "Founder"`, true)
	apptest.Contains(t, got.said(), "nobody can pay for it", true)

	bob.Follow(amy)
	posts := postsOf(amy)
	for _, reader := range []*apptest.Client{site.Visitor(), bob} {
		apptest.Are(t, "listed", reader.Titles("/posts"), "paid")
		for title, p := range posts {
			apptest.Contains(t, reader.Get(p.Path()).Body, "Secret", false)
			want := "404"
			if title == "paid" || title == "colophon" {
				want = pathOf(p)
			}
			apptest.Equal(t, title, leadsTo(reader, "/"+title+"/"), want)
		}
		apptest.Contains(t, reader.Browser().At("GET", pathOf(posts["paid"]), nil).Want(200).Body, "Teaser", true)
		apptest.Contains(t, reader.Read(posts["colophon"]).Body, "For all", true)
	}
	apptest.Equal(t, "for its author", leadsTo(amy, "/unknown/"), pathOf(posts["unknown"]))

	site.Exec("UPDATE members SET role = 'seller' WHERE username = 'amy'")
	site.Caches.Flush()
	founder := amy.AddTier("founder")
	site.Clock.Advance(2 * time.Hour)
	site.Drain()
	apptest.Are(t, "once its time has come", site.Visitor().Titles("/posts"), "later", "paid")
	apptest.Are(t, "with the tier", importEntries(t, site, entries...).lines,
		"founders.md updated was private, now paid")
	apptest.Equal(t, "its tier", postsOf(amy.SignIn())["founders"].TierID, founder.ID)
}
