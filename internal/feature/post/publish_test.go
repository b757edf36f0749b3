package post_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestPublishedPostHasTheDocumentedShape(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	made := amy.Publish(" A <b>title</b> ", apptest.JSON{
		"body": "Some *words*.\r\n", "tags": []string{"b", "a"}, "section": "tech",
	})

	want := apptest.Post{
		ID: made.ID, URL: site.URL + "/p/" + made.ID + "/a-b-title-b", Kind: "article", Title: "A <b>title</b>",
		Excerpt: "Some words.", Slug: "a-b-title-b", Language: "en", Words: 2,
		Body: "Some *words*.\n", HTML: "<p>Some <em>words</em>.</p>\n", Tags: []string{"b", "a"}, Section: "tech",
		Author: site.Visitor().User(amy), Visibility: "public", Media: []apptest.Media{}, Version: 1,
		CreatedAt: made.CreatedAt,
	}
	apptest.Equal(t, "answer", made, want)
	apptest.Equal(t, "detail", site.Visitor().Read(made), want)

	list := site.Visitor().Get("/posts").Want(200)
	want.Body, want.HTML = "", ""
	apptest.Equal(t, "list", apptest.As[apptest.List[apptest.Post]](list).Items, []apptest.Post{want})
	for part, present := range map[string]bool{
		`"body"`: false, `"html"`: false, `"media":[]`: true, `"next_cursor":null`: true,
	} {
		apptest.Contains(t, list.Body, part, present)
	}
}

func TestExcerptIsTheSummaryOrElseTheStartOfTheBody(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	p := amy.Publish("Long", apptest.JSON{"body": strings.Repeat("长", 500)})
	apptest.Equal(t, "from the body", p.Excerpt, strings.Repeat("长", 139)+"…")
	apptest.Equal(t, "from the summary", amy.Edit(p, apptest.JSON{"summary": "In short."}).Excerpt, "In short.")
}

func TestLengthsCountCharactersNotBytes(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	for _, title := range []string{"一", strings.Repeat("题", 100)} {
		p := amy.Publish(title)
		apptest.Equal(t, "title", p.Title, title)
		apptest.Equal(t, "comment", amy.Comment(p, "谢谢").Body, "谢谢")
	}
}

func TestDraftIsDatedAndListedWhenItIsPublished(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	draft := amy.Publish("begun first", apptest.JSON{"draft": true, "tags": []string{"go"}})
	amy.Publish("another draft", apptest.JSON{"draft": true})
	amy.Publish("published first")
	site.Clock.Advance(time.Minute)
	amy.Edit(draft, apptest.JSON{"body": "More words."})
	apptest.Are(t, "drafts", amy.Titles("/me/drafts?limit=1"), "begun first", "another draft")
	apptest.Are(t, "tagged", amy.Titles("/posts?tag=go"))
	apptest.Equal(t, "posts counted", amy.Me().Counts.Posts, 1)

	site.Clock.Advance(5 * time.Minute)
	published := amy.Edit(draft, apptest.JSON{"draft": false})
	if late := published.CreatedAt.Sub(draft.CreatedAt); late < 6*time.Minute {
		t.Errorf("it is dated %v after the draft, want six minutes", late)
	}
	apptest.Are(t, "latest", amy.Titles("/posts"), "begun first", "published first")
	apptest.Are(t, "tagged", amy.Titles("/posts?tag=go"), "begun first")
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"), "another draft")
	apptest.Equal(t, "posts counted", amy.Me().Counts.Posts, 2)

	site.Clock.Advance(time.Minute)
	apptest.Equal(t, "date after an edit", amy.Edit(draft, apptest.JSON{"title": "edited"}).CreatedAt,
		published.CreatedAt)
	amy.Do("PATCH", draft.Path(), apptest.JSON{"draft": true}).Problem(409, "already_published")
}

func TestDraftTakesNoReactionCommentOrPin(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	draft := amy.Publish("Draft", apptest.JSON{"draft": true})
	for _, action := range []string{"/like", "/bookmark", "/pin"} {
		amy.Do("PUT", draft.Path()+action, nil).Problem(409, "not_published")
	}
	amy.Do("POST", draft.Path()+"/comments", apptest.JSON{"body": "early"}).Problem(409, "not_published")
}

func TestEachChangeOfAPublishedPostCommitsOneEvent(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // no worker takes the events away
	amy := site.Member("amy")
	events := func() []int {
		return apptest.Pluck([]string{"post.published", "post.edited", "post.deleted"}, func(topic string) int {
			return site.Rows("outbox WHERE topic = $1", topic)
		})
	}
	p := amy.Publish("Draft", apptest.JSON{"draft": true})
	amy.Edit(p, apptest.JSON{"title": "Still a draft"})
	apptest.Are(t, "events of a draft", events(), 0, 0, 0)

	amy.Edit(p, apptest.JSON{"draft": false})
	amy.Edit(p, apptest.JSON{"title": "Edited"})
	amy.Do("PATCH", p.Path(), apptest.JSON{"title": "Stale", "version": 1}).Want(409)
	amy.Delete(p.Path())
	apptest.Are(t, "events", events(), 1, 1, 1)
}
