package post_test

import (
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/fault"
	"plaza/internal/feature/post"
)

var longAgo = time.Date(2019, time.March, 4, 5, 6, 7, 0, time.UTC)

func prepare(t *testing.T, site *apptest.Site, author *apptest.Client, c post.Content, date time.Time) *post.Import {
	t.Helper()
	item, err := site.Posts.PrepareImport(t.Context(), viewerOf(author).ID, c, date, nil)
	if err != nil {
		t.Fatal(err)
	}
	return item
}

func store(t *testing.T, site *apptest.Site, batch ...*post.Import) int {
	t.Helper()
	added, err := site.Posts.Import(t.Context(), batch)
	if err != nil {
		t.Error(err)
	}
	return len(added)
}

func TestImportKeepsDatesAndMarksItsEvents(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // no worker takes the events away
	amy := site.Member("amy")
	amy.Publish("written here")
	apptest.Are(t, "before", amy.Titles("/posts"), "written here")

	store(t, site,
		prepare(t, site, amy, post.Content{Title: "old"}, longAgo),
		prepare(t, site, amy, post.Content{Title: "older"}, longAgo.Add(-time.Hour)),
		prepare(t, site, amy, post.Content{Title: "undated"}, time.Time{}),
		prepare(t, site, amy, post.Content{Title: "next year's"}, site.Clock.Now().AddDate(1, 0, 0)),
		prepare(t, site, amy, post.Content{Title: "draft", Draft: true}, longAgo),
	)
	apptest.Are(t, "latest", amy.Titles("/posts"), "undated", "written here", "old", "older")
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"), "draft", "next year's")
	apptest.Equal(t, "events that notify nobody", site.Rows(`outbox WHERE payload LIKE '%"imported":true%'`), 3)

	apptest.Equal(t, "date", apptest.All[apptest.Post](amy, "/posts")[2].CreatedAt, longAgo)
	draft := apptest.All[apptest.Post](amy, "/me/drafts")[0]
	site.Clock.Advance(time.Minute)
	before := site.Clock.Now().Truncate(time.Millisecond)
	date := amy.Edit(draft, apptest.JSON{"draft": false}).CreatedAt
	if date.Before(before) || date.After(site.Clock.Now()) {
		t.Errorf("a draft published at %v is dated %v", before, date)
	}
}

func TestADraftDoesNotHoldBackItsPublishedTwin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // no worker takes the events away
	amy, bob := site.Member("amy"), site.Member("bob")
	draft, twin := post.Content{Title: "Twin", Draft: true}, post.Content{Title: "Twin", Tags: []string{"go"}}
	store(t, site, prepare(t, site, amy, draft, longAgo.Add(-time.Hour)), prepare(t, site, bob, draft, longAgo))
	bob.Edit(apptest.All[apptest.Post](bob, "/me/drafts")[0], apptest.JSON{"title": "Reworked"})

	for _, author := range []*apptest.Client{amy, bob} {
		item := prepare(t, site, author, twin, longAgo)
		var added atomic.Int64
		apptest.Together(4, func(int) { added.Add(int64(store(t, site, item))) })
		apptest.Equal(t, "added", added.Load(), 1)
		apptest.Equal(t, "date", apptest.All[apptest.Post](author, author.Path()+"/posts")[0].CreatedAt, longAgo)
		apptest.Equal(t, "the post again", prepare(t, site, author, twin, longAgo), nil)
		apptest.Equal(t, "the draft again", prepare(t, site, author, draft, longAgo), nil)
	}
	apptest.Are(t, "tagged", amy.Titles("/posts?tag=go"), "Twin", "Twin")
	apptest.Are(t, "untouched drafts", amy.Titles("/me/drafts"))
	apptest.Are(t, "edited drafts", bob.Titles("/me/drafts"), "Reworked")
	apptest.Equal(t, "events that notify nobody", site.Rows(`outbox WHERE payload LIKE '%"imported":true%'`), 2)
}

func TestImportKnowsAPostByItsContent(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	monday, tuesday := post.Content{Title: "Diary", Body: "Monday\n"}, post.Content{Title: "Diary", Body: "Tuesday\n"}
	added := store(t, site,
		prepare(t, site, amy, monday, longAgo), prepare(t, site, amy, monday, longAgo),
		prepare(t, site, amy, tuesday, longAgo), prepare(t, site, bob, monday, longAgo))
	apptest.Equal(t, "added", added, 3)
	apptest.Equal(t, "the same text again",
		prepare(t, site, amy, post.Content{Title: "Diary", Body: "Monday\r\n\r\n"}, time.Time{}), nil)

	p := apptest.All[apptest.Post](bob, "/users/bob/posts")[0]
	bob.Edit(p, apptest.JSON{"body": "Corrected"})
	apptest.Equal(t, "after an edit", prepare(t, site, bob, monday, longAgo), nil)
	bob.Delete(p.Path())
	apptest.Equal(t, "added after a deletion", store(t, site, prepare(t, site, bob, monday, longAgo)), 1)
	apptest.Equal(t, "left for the run after that", prepare(t, site, bob, monday, longAgo) == nil, true)
	apptest.Are(t, "published again", bob.Titles("/users/bob/posts"))
	apptest.Are(t, "drafts", bob.Titles("/me/drafts"), monday.Title)
}

func TestImportRefusesWhatPublishingWould(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	author := viewerOf(site.Member("amy")).ID
	for code, c := range map[string]struct {
		post.Content
		date time.Time
	}{
		"blank":         {post.Content{Body: "No title"}, longAgo},
		"nul_character": {post.Content{Title: "Title", Body: "a\x00b"}, longAgo},
		"invalid_utf8":  {post.Content{Title: "Title", Tags: []string{"\xff"}}, longAgo},
		"invalid_date":  {post.Content{Title: "Title"}, time.Unix(-1, 0)},
	} {
		_, err := site.Posts.PrepareImport(t.Context(), author, c.Content, c.date, nil)
		apptest.Equal(t, "fault", fault.From(err).Code, code)
	}
}

func TestConcurrentImportsOfOnePostAddItOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	item := prepare(t, site, amy, post.Content{Title: "Title", Tags: []string{"go"}}, longAgo)
	var added atomic.Int64
	apptest.Together(6, func(int) { added.Add(int64(store(t, site, item))) })
	apptest.Equal(t, "added", added.Load(), 1)
	apptest.Are(t, "latest", amy.Titles("/posts"), "Title")
}
