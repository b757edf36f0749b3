package post_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/infra/picture/picturetest"
)

func bodiesOf(revisions []apptest.Revision) []string {
	return apptest.Pluck(revisions, func(r apptest.Revision) string { return r.Body })
}

func TestEachTextIsKeptForItsAuthorAloneAndCanBeRestored(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("First", apptest.JSON{"body": "one"})
	amy.Edit(p, apptest.JSON{"comments_closed": true})
	amy.Edit(p, apptest.JSON{"title": "Second", "body": "two"})
	apptest.Are(t, "revisions", amy.Revisions(p),
		apptest.Revision{Version: 3, Title: "Second", Body: "two"},
		apptest.Revision{Version: 2, Title: "First", Body: "one"})
	for _, other := range []*apptest.Client{site.Member("bob"), site.Admin("root")} {
		other.Get(p.Path()+"/revisions").Problem(403, "not_author")
		other.Do("POST", p.Path()+"/restore", apptest.JSON{"revision": 2}).Problem(403, "not_author")
		other.Do("DELETE", p.Path()+"/revisions", nil).Problem(403, "not_author")
	}

	amy.Do("POST", p.Path()+"/restore", apptest.JSON{"revision": 2, "version": 2}).Want(http.StatusConflict)
	amy.Do("POST", p.Path()+"/restore", apptest.JSON{"revision": 7}).Problem(404, "not_found")
	amy.Do("POST", p.Path()+"/restore", apptest.JSON{"revision": 2, "version": 3}).Want(http.StatusOK)
	apptest.Equal(t, "title", site.Visitor().Read(p).Title, "First")
	apptest.Are(t, "a page at a time", bodiesOf(apptest.All[apptest.Revision](amy, p.Path()+"/revisions?limit=1")),
		"one", "two", "one")
	apptest.Contains(t, amy.Exported("revisions/"+p.ID+".json"), `"two"`, true)

	amy.Delete(p.Path())
	apptest.Equal(t, "left after deletion", site.Rows("post_revisions"), 0)
}

func TestAutosavesAreThinnedButNoLossIs(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Draft", apptest.JSON{"body": "saved", "draft": true})
	save := func(body string, auto bool) {
		t.Helper()
		change := post.Change{Body: &body, Unfinished: auto}
		_, err := site.Posts.Edit(t.Context(), viewerOf(amy), id.OrNone(p.ID), change)
		if err != nil {
			t.Fatal(err)
		}
	}
	long := strings.Repeat("word ", 200)
	for _, body := range []string{"a", "ab", long, "oops", "oops!", "by hand"} {
		save(body, true)
	}
	save("by hand", false)
	save("more", true)
	save("before a break", true)
	site.Clock.Advance(11 * time.Minute)
	save("after a break", true)
	apptest.Are(t, "kept", bodiesOf(amy.Revisions(p)), "after a break", "before a break", "by hand", long, "saved")
}

func TestRevisionsAreBoundedInNumberAndSize(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	many, large := amy.Publish("Many"), amy.Publish("Large")
	for i := range post.MaxRevisions + 2 {
		amy.Edit(many, apptest.JSON{"body": strconv.Itoa(i)})
	}
	kept := bodiesOf(amy.Revisions(many))
	apptest.Equal(t, "kept, with the current one", len(kept), post.MaxRevisions+1)
	apptest.Equal(t, "the oldest", kept[len(kept)-1], "1")

	for i := range 11 {
		amy.Edit(large, apptest.JSON{"body": strconv.Itoa(i) + "\n\n    " + strings.Repeat("长", 199_000)})
	}
	apptest.Equal(t, "large ones kept", len(amy.Revisions(large)), 1+post.MaxRevisionBytes/(3*199_000))
}

func TestAPictureThatWasCutStaysPrivatelyWithItsRevision(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	address := "/media/" + amy.Upload("image", picturetest.JPEG(t, 40, 30, 1)).ID
	p := amy.Publish("Title", apptest.JSON{"body": "![](" + address + ")"})
	amy.Edit(p, apptest.JSON{"body": "No picture"})
	site.Visitor().Get(address).Problem(404, "not_found")

	wait(site, 48*time.Hour)
	amy = amy.SignIn()
	amy.Do("POST", p.Path()+"/restore", apptest.JSON{"revision": 1}).Want(http.StatusOK)
	site.Visitor().Get(address).Want(http.StatusOK)

	amy.Edit(p, apptest.JSON{"body": "No picture"})
	amy.Delete(p.Path() + "/revisions")
	amy.Get(address).Problem(404, "not_found")
	apptest.Are(t, "texts", bodiesOf(amy.Revisions(p)), "No picture")
}
