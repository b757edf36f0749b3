package post_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
)

func TestEditSetsOnlyWhatIsGiven(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	want := amy.Publish("Title", apptest.JSON{
		"tags": []string{"go"}, "section": "tech", "summary": "Short.", "visibility": "private",
	})

	amy.Edit(want, apptest.JSON{"body": "New."})
	want.Body, want.HTML, want.Words, want.Version = "New.", "<p>New.</p>\n", 1, 2
	apptest.Equal(t, "after a new body", amy.Read(want), want)

	amy.Edit(want, apptest.JSON{"tags": []string{}, "section": "", "summary": "", "visibility": nil})
	want.Tags, want.Section, want.Summary, want.Excerpt, want.Version = []string{}, "", "", "New.", 3
	apptest.Equal(t, "after clearing fields", amy.Read(want), want)
}

func TestEditFromAStaleCopyIsRefused(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("First")
	bob.Put(p.Path() + "/like") // others' reactions make no copy stale
	bob.Comment(p, "Nice")

	current := amy.Edit(p, apptest.JSON{"title": "Second", "version": p.Version})
	amy.Do("PATCH", p.Path(), apptest.JSON{"title": "Third", "version": p.Version}).Problem(409, "stale_version")
	apptest.Equal(t, "post", amy.Read(p), current)
	apptest.Equal(t, "counts", current.Counts, apptest.PostCounts{Likes: 1, Comments: 1})
}

func TestConcurrentEditsOfOneVersionHaveOneWinner(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	p := amy.Publish("Title")
	tally := apptest.Race(8, func(i int) *apptest.Response {
		return amy.Do("PATCH", p.Path(), apptest.JSON{
			"title": strconv.Itoa(i), "body": strconv.Itoa(i), "version": p.Version,
		})
	})
	apptest.Equal(t, "answers", tally, map[int]int{200: 1, 409: 7})
	p = amy.Read(p)
	apptest.Equal(t, "the body that came with the title", p.Body, p.Title)
}

func TestConcurrentEditsOfDifferentFieldsAllStay(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	changes := []apptest.JSON{
		{"title": "T"}, {"body": "B"}, {"summary": "S"}, {"section": "food"}, {"visibility": "unlisted"},
	}
	for range 5 {
		p := amy.Publish("Title")
		apptest.Together(len(changes), func(i int) { amy.Edit(p, changes[i]) })
		p = amy.Read(p)
		apptest.Are(t, "fields", []string{p.Title, p.Body, p.Summary, p.Section, p.Visibility}, "T", "B", "S",
			"food", "unlisted")
	}
}

func TestConcurrentReadersNeverGetPrivateText(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	p := amy.Publish("Title")
	apptest.Together(4, func(i int) {
		for range 25 {
			if i > 0 {
				apptest.Contains(t, visitor.Get(p.Path()).Body+visitor.Get("/posts").Body, "secret", false)
				continue
			}
			amy.Edit(p, apptest.JSON{"body": "secret", "visibility": "private"})
			visitor.Get(p.Path()).Want(404)
			amy.Edit(p, apptest.JSON{"body": "open", "visibility": "public"})
			visitor.Get(p.Path()).Want(200)
		}
	})
}

func TestOnlyPublicPostsAreCountedAndListed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title", apptest.JSON{"tags": []string{"go"}, "section": "tech"})
	for _, visibility := range []string{"public", "unlisted", "public", "followers", "private", "public"} {
		amy.Edit(p, apptest.JSON{"visibility": visibility})
		want := 0
		if visibility == "public" {
			want = 1
		}
		apptest.Equal(t, visibility+" posts counted", amy.Me().Counts.Posts, want)
		for _, list := range []string{"/posts", "/posts?tag=go", "/posts?section=tech", "/users/amy/posts"} {
			apptest.Equal(t, visibility+" posts in "+list, len(site.Visitor().Titles(list)), want)
		}
	}
}

func TestOnlyTheAuthorChangesAPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title")
	for _, other := range []*apptest.Client{site.Member("bob"), site.Admin("ada")} {
		other.Do("PATCH", p.Path(), apptest.JSON{"title": "Mine"}).Problem(403, "not_author")
		other.Do("DELETE", p.Path(), nil).Problem(403, "not_author")
		other.Do("PUT", p.Path()+"/pin", nil).Problem(403, "not_author")
		other.Do("DELETE", p.Path()+"/pin", nil).Problem(403, "not_author")
	}
	apptest.Equal(t, "post", amy.Read(p), p)
}

func TestAutosaveKeepsADraftWithoutATitleButCannotPublishIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	draft, err := site.Posts.Create(t.Context(), viewerOf(amy), post.Content{
		Body: "Begun", Draft: true, Unfinished: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	p := amy.Edit(apptest.Post{ID: draft.ID.String()}, apptest.JSON{"body": "Continued"})
	amy.Do("PATCH", p.Path(), apptest.JSON{"draft": false}).Problem(422, "blank")

	_, err = site.Posts.Edit(t.Context(), viewerOf(amy), draft.ID,
		post.Replace(post.Content{Visibility: "public", Unfinished: true}, int64(p.Version)))
	if !errors.Is(err, text.ErrBlank) {
		t.Errorf("publishing from the editor: %v, want %v", err, text.ErrBlank)
	}
}

func TestOnlyNewWordsMarkAPostAsEdited(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p, draft := amy.Publish("Title", apptest.JSON{"tags": []string{"Go"}}), amy.Publish("Draft",
		apptest.JSON{"draft": true})
	for _, step := range []struct {
		post    apptest.Post
		change  apptest.JSON
		version int
		moves   bool
	}{
		{p, apptest.JSON{"title": " Title ", "tags": []string{"go"}}, 1, false},
		{p, apptest.JSON{"visibility": "unlisted", "section": "tech", "comments_closed": true}, 2, false},
		{p, apptest.JSON{"title": "New"}, 3, true},
		{p, apptest.JSON{"summary": "New"}, 4, true},
		{p, apptest.JSON{"body": "New"}, 5, true},
		{p, apptest.JSON{"tags": []string{"new"}}, 6, true},
		{draft, apptest.JSON{}, 1, false},
		{draft, apptest.JSON{"section": "tech"}, 2, true},
	} {
		site.Clock.Advance(time.Minute)
		got := apptest.As[struct {
			Version   int       `json:"version"`
			UpdatedAt time.Time `json:"updated_at"`
		}](amy.Do("PATCH", step.post.Path(), step.change).Want(200))
		moved := site.Clock.Now().Sub(got.UpdatedAt) < time.Minute
		if moved != step.moves || got.Version != step.version {
			t.Errorf("%v: version %d and moved %t, want %d and %t", step.change, got.Version, moved,
				step.version, step.moves)
		}
	}
}

func TestMediaIDsMayOnlyBeEmpty(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	p := amy.Publish("Title", apptest.JSON{"media_ids": []string{}})
	amy.Edit(p, apptest.JSON{"title": "Kept", "media_ids": []string{}})
	for method, path := range map[string]string{"POST": "/posts", "PATCH": p.Path()} {
		answer := amy.Do(method, path, apptest.JSON{"title": "Refused", "body": "", "media_ids": []string{"1"}})
		apptest.Equal(t, "field", answer.Problem(422, "unknown_media").Field, "media_ids")
	}
	apptest.Are(t, "posts", amy.Titles("/posts"), "Kept")
}
