package web_test

import (
	"net/http"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func hiddenField(body, name string) []string {
	return captures(body, `type="hidden" name="`+name+`" value="(.*?)"`)
}

func TestAnEndedLoginLosesNoText(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p, stranger := amy.Publish("Title"), site.Visitor().Browser()
	const link = `target="_blank" rel="noopener" data-sign-in>`
	for _, path := range []string{"/write", "/p/" + p.ID + "/comments"} {
		typed := form("action", "publish", "title", "Mine", "body", "Keep <this>")
		body := stranger.Do(post, path, typed).Want(http.StatusUnauthorized).Body
		apptest.Contains(t, body, "Keep &lt;this&gt;</textarea>", true)
		apptest.Contains(t, body, link, true)
		foreign := stranger.WithHeader("Sec-Fetch-Site", "cross-site").Do(post, path, typed).Want(http.StatusForbidden)
		apptest.Contains(t, foreign.Body, "Keep &lt;this", false)
	}
	apptest.Are(t, "posts", amy.Titles("/posts"), "Title")
	apptest.Are(t, "comments", amy.Bodies(p.Path()+"/comments"))
	apptest.Contains(t, page(amy.Browser(), "/write"), link, false)
}

func TestOverwritingDoesWhatWasRefused(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, p := api.Browser(), api.Publish("Draft", apptest.JSON{"draft": true})
	api.Edit(p, apptest.JSON{"title": "Elsewhere"})
	mine := []string{"id", p.ID, "version", "1", "title", "Mine", "visibility", "public"}
	body := amy.Do(post, "/write", form(append(mine, "action", "publish")...)).Want(http.StatusConflict).Body
	apptest.Contains(t, body, "It is still here", true)
	apptest.Contains(t, body, "Reload", false)
	apptest.Are(t, "refused action", hiddenField(body, "refused"), "publish")
	send(amy, "/write", append(mine, "refused", "publish", "overwrite", "2")...)
	apptest.Are(t, "posts", api.Titles("/posts"), "Mine")
}

func TestANewPostSentAgainIsTheSamePost(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	key := hiddenField(page(amy, "/write"), "client_key")[0]
	apptest.Contains(t, page(amy, "/write"), key, false)
	fields := func(action, title, body string) []string {
		return []string{"client_key", key, "visibility", "public", "action", action, "title", title, "body", body}
	}
	for _, title := range []string{"One", "Two", "Three"} {
		send(amy, "/write", fields("autosave", title, "Text")...)
		apptest.Are(t, "drafts", api.Titles("/me/drafts"), title)
	}
	path := send(amy, "/write", fields("publish", "Four", "Text")...)
	apptest.Equal(t, "the second answer", send(amy, "/write", fields("publish", "Five", "Text")...),
		strings.TrimSuffix(path, "four")+"five")
	amy.Do(post, "/write", form(fields("autosave", "Half an edit", "Text")...)).Want(http.StatusConflict)
	amy.Do(post, "/write", form(fields("publish", "Another", "post")...)).Want(http.StatusConflict)
	apptest.Are(t, "posts", api.Titles("/posts"), "Five")
	apptest.Are(t, "drafts", api.Titles("/me/drafts"))

	api.Edit(apptest.All[apptest.Post](api, "/posts")[0], apptest.JSON{"title": "Elsewhere"})
	body := amy.Do(post, "/write", form(fields("publish", "Six", "Text")...)).Want(http.StatusConflict).Body
	send(amy, "/write",
		append(fields("publish", "Six", "Text"), "overwrite", captures(body, `name="overwrite" value="(.*?)"`)[0])...)
	apptest.Are(t, "posts", api.Titles("/posts"), "Six")
}

func TestAnOldSettingsTabDoesNotUndoARename(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	old := formIn(t, page(amy, "/settings"), "/settings/profile")
	api.Do("PATCH", "/me", apptest.JSON{"username": "amelia", "language": "en"}).Want(http.StatusOK)
	old.with("bio", "keep me").send(amy).Want(http.StatusSeeOther)
	apptest.Are(t, "profile", []string{api.Me().Username, api.Me().Bio}, "amelia", "keep me")

	refused := old.with("username", "annie", "bio", "and me").send(amy).Want(http.StatusConflict).Body
	apptest.Contains(t, refused, "and me</textarea>", true)
	apptest.Equal(t, "username", api.Me().Username, "amelia")
	formIn(t, refused, "/settings/profile").send(amy).Want(http.StatusSeeOther)
	apptest.Are(t, "profile", []string{api.Me().Username, api.Me().Bio}, "annie", "and me")
}

func TestReplacingAStaleCopyNeverWidensTheAudience(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	for _, c := range [][3]string{
		{"private", "public", "private"}, {"followers", "unlisted", "followers"}, {"unlisted", "followers", "unlisted"},
		{"unlisted", "public", "unlisted"}, {"public", "followers", "followers"}, {"followers", "private", "private"},
	} {
		saved, mine, want := c[0], c[1], c[2]
		p := api.Publish("Title", apptest.JSON{"visibility": mine})
		stale := formIn(t, page(amy, "/p/"+p.ID+"/edit"), "/write").with("action", "publish", "body", "Mine")
		api.Edit(p, apptest.JSON{"visibility": saved})
		conflict := stale.send(amy).Want(http.StatusConflict).Body
		apptest.Contains(t, conflict, "its audience stays", want != mine)
		stale.with("overwrite", captures(conflict, `name="overwrite" value="(\d+)"`)[0]).send(amy).
			Want(http.StatusSeeOther)
		apptest.Are(t, saved+" and "+mine, []string{api.Read(p).Visibility, api.Read(p).Body}, want, "Mine")
	}
}

func TestReplacingADraftThatWasPublishedAfterTheConflictAsksAgain(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, p := api.Browser(), api.Publish("Title", apptest.JSON{"draft": true})
	stale := formIn(t, page(amy, "/p/"+p.ID+"/edit"), "/write").with("action", "draft", "body", "Mine")
	overwrite := func(conflict string) *apptest.Response {
		return stale.with("overwrite", captures(conflict, `name="overwrite" value="(\d+)"`)[0]).send(amy)
	}
	api.Edit(p, apptest.JSON{"body": "Theirs"})
	first := stale.send(amy).Want(http.StatusConflict).Body
	api.Edit(api.Read(p), apptest.JSON{"draft": false})

	second := overwrite(first).Want(http.StatusConflict).Body
	apptest.Contains(t, second, "Save mine as a new draft", true)
	apptest.Are(t, "drafts before the answer", api.Titles("/me/drafts"))
	overwrite(second).Want(http.StatusSeeOther)
	apptest.Are(t, "bodies", []string{api.Read(p).Body, onlyDraft(t, api).Body}, "Theirs", "Mine")
}

func TestAConflictMarksEachChangeAndLeavesOutTheTextBetween(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	filler := strings.Repeat("\n\nA paragraph that both sides have.", 20) + "\n\n"
	amy, p := api.Browser(), api.Publish("Title", apptest.JSON{"body": "A red tent" + filler + "By the lake"})
	stale := formIn(t, page(amy, "/p/"+p.ID+"/edit"), "/write")
	api.Edit(p, apptest.JSON{"body": "A blue tent" + filler + "By the lake"})

	mine := stale.with("action", "publish", "body", "A red tent"+filler+"By the <sea>")
	conflict := mine.send(amy).Want(http.StatusConflict).Body
	apptest.Contains(t, conflict, "<sea>", false)
	cells := captures(conflict, `(?s)data-side="[^"]*">(.*?)</td>`)
	const between = " tent\n\nA paragraph that both sides have.…\n…paragraph that both sides have.\n\n"
	apptest.Equal(t, "cells", len(cells), 2)
	apptest.Equal(t, "saved", cells[0], "A <mark>blue</mark>"+between+"By the <mark>lake</mark>")
	apptest.Equal(t, "mine", cells[1], "A <mark>red</mark>"+between+"By the <mark><sea></mark>")
}

func TestSavingChangesToADeletedPostMakesADraft(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, p := api.Browser(), api.Publish("Title")
	editor := formIn(t, page(amy, "/p/"+p.ID+"/edit"), "/write")
	api.Delete(p.Path())
	editor.with("action", "publish", "title", "Mine").send(amy).Want(http.StatusSeeOther)
	apptest.Are(t, "drafts", api.Titles("/me/drafts"), "Mine")
	apptest.Are(t, "posts", api.Titles("/posts"))
}

func onlyDraft(t *testing.T, c *apptest.Client) apptest.Post {
	t.Helper()
	drafts := apptest.All[apptest.Post](c, "/me/drafts")
	if len(drafts) != 1 {
		t.Fatalf("the drafts are %+v", drafts)
	}
	return c.Read(drafts[0])
}
