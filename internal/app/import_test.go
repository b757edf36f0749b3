package app_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
	"plaza/internal/config"
	"plaza/internal/importer"
	"plaza/internal/importer/postfile"
)

// withCommands starts a site, and returns a way to open it as a command does.
func withCommands(t *testing.T) (site *apptest.Site, command func() *app.App) {
	var settings config.Settings
	site = apptest.Start(t, func(c *apptest.Config) { settings = c.Settings })
	return site, func() *app.App {
		a, err := app.Open(t.Context(), settings, app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := a.Close(); err != nil {
				t.Error(err)
			}
		})
		return a
	}
}

func entries(n int) []postfile.Entry {
	all := make([]postfile.Entry, n)
	for i := range all {
		all[i].Post = postfile.Post{Title: "Diary", Body: fmt.Sprint("Day ", i), Tags: []string{"life"}}
	}
	return all
}

func noneRefused(t *testing.T) func(string, error) {
	return func(where string, refused error) {
		if refused != nil {
			t.Errorf("%s: %v", where, refused)
		}
	}
}

func TestAnImportReachesTheServersCachesThroughTheOutbox(t *testing.T) {
	site, open := withCommands(t)
	amy, command := site.Member("amy"), open()
	lists := []string{"/posts", "/posts?tag=life", "/users/amy/posts"}
	site.Drain()
	for _, list := range lists {
		apptest.Are(t, list, amy.Titles(list))
	}

	if _, err := command.ImportPosts(t.Context(), "amy", slices.Values(entries(1)), noneRefused(t)); err != nil {
		t.Fatal(err)
	}
	site.Drain()
	for _, list := range lists {
		apptest.Are(t, list, amy.Titles(list), "Diary")
	}
	apptest.Equal(t, "amy's posts", amy.Me().Counts.Posts, 1)
}

func TestAnInterruptedImportKeepsWholeBatchesAndCanBeResumed(t *testing.T) {
	site, open := withCommands(t)
	site.Member("amy")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	seen := 0
	tally, err := open().ImportPosts(ctx, "amy", slices.Values(entries(250)), func(string, error) {
		seen++
		if seen == 150 {
			interrupt()
		}
	})
	if !errors.Is(err, context.Canceled) || seen != 150 {
		t.Errorf("ended after %d entries with %v", seen, err)
	}
	apptest.Equal(t, "the first run", tally.Tally, importer.Tally{Published: 100})

	tally, err = open().ImportPosts(t.Context(), "amy", slices.Values(entries(250)), noneRefused(t))
	if err != nil {
		t.Fatal(err)
	}
	apptest.Equal(t, "the second run", tally.Tally, importer.Tally{Published: 150, Known: 100})
}

func TestConcurrentImportsOfOneSourceAddEachPostOnce(t *testing.T) {
	site, open := withCommands(t)
	site.Member("amy")
	commands, tallies := []*app.App{open(), open()}, make([]importer.Report, 2)
	apptest.Together(2, func(i int) {
		var err error
		tallies[i], err = commands[i].ImportPosts(t.Context(), "amy", slices.Values(entries(120)), noneRefused(t))
		if err != nil {
			t.Error(err)
		}
	})
	apptest.Equal(t, "published", tallies[0].Published+tallies[1].Published, 120)
	apptest.Equal(t, "stored", site.Rows("posts"), 120)
}

func TestRealArticlesImportWhole(t *testing.T) {
	var sources []*postfile.Source
	for _, set := range []string{"cmrc-dev", "drcd-dev", "xquad-en"} {
		source, err := postfile.Open(testenv.Data(t, "search/"+set+"/docs.jsonl"), postfile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	site, open := withCommands(t)
	amy, command := site.Member("amy"), open()
	for _, source := range sources {
		tally, err := command.ImportPosts(t.Context(), "amy", source.All(), noneRefused(t))
		if tally.Tally != (importer.Tally{Published: source.Len()}) || err != nil {
			t.Errorf("of %d entries: %+v, %v", source.Len(), tally, err)
		}
	}
	site.Drain()
	apptest.Equal(t, "posts listed", len(amy.Titles("/posts?limit=100")), 2088)
}

func TestAnImportNamesPublicPostsThatTheirSourceHides(t *testing.T) {
	const commented = "a {% comment %}b{% endcomment %}"
	dir := writeFiles(t, map[string]string{
		"a.md": "---\nstatus: draft.\n---\nText", "b.md": commented, "c.md": "<!-- x -->\n---\ndraft: true\n---\nText",
		"twin.md": "Text", "_drafts/twin.md": "Text",
	})
	site, open := withCommands(t)
	site.Member("amy")
	command := open()
	var earlier []postfile.Entry
	for title, body := range map[string]string{
		"a": "Text", "b": commented, "draft: true": "<!-- x -->\n---\ndraft: true\n---\nText", "twin": "Text",
	} {
		earlier = append(earlier, postfile.Entry{Post: postfile.Post{Title: title, Body: body}})
	}
	_, err := command.ImportPosts(t.Context(), "amy", slices.Values(earlier), noneRefused(t))
	if err != nil {
		t.Fatal(err)
	}
	source, err := postfile.Open(dir, postfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report, err := command.ImportPosts(t.Context(), "amy", source.All(), noneRefused(t))
	if err != nil {
		t.Fatal(err)
	}
	apptest.Equal(t, "tally", report.Tally, importer.Tally{Known: 5})
	var named []string
	for _, note := range report.Exposed {
		named = append(named, note.Where+": "+note.Reason)
		site.Visitor().At("GET", note.Address, nil).Want(200)
	}
	apptest.Are(t, "named", named, `a.md: status "draft." is not known to mean published`,
		"b.md: the text of its comments shows", "c.md: draft is true")
	apptest.Equal(t, "untouched", site.Rows("posts WHERE state = 'published' AND version = 1"), 4)
}

func TestAnImportReportsABadConfigurationOnce(t *testing.T) {
	site, open := withCommands(t)
	site.Member("amy")
	dir := writeFiles(t, map[string]string{"hugo.toml": "[", "content/a.md": "A", "content/b.md": "B"})
	tally, said := importPath(t, open(), dir)
	apptest.Equal(t, "tally", tally, importer.Tally{Failed: 2})
	apptest.Equal(t, "mentions", strings.Count(said, "hugo.toml"), 1)
}
