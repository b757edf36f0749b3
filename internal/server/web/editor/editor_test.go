package editor_test

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func form(pairs ...string) url.Values {
	values := url.Values{"visibility": {"public"}}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

func page(c *apptest.Client, path string) string { return c.Get(path).Want(http.StatusOK).Body }

var (
	filledInput = regexp.MustCompile(`<input[^>]* name="(\w+)"[^>]* value="([^"]*)"`)
	filledTitle = regexp.MustCompile(`<textarea id="title"[^>]*>\n?([^<]*)`)
)

// open returns the form of a post's editor.
func open(c *apptest.Client, post string) url.Values {
	values := form()
	editor := page(c, "/p/"+post+"/edit")
	values.Set("title", filledTitle.FindStringSubmatch(editor)[1])
	for _, input := range filledInput.FindAllStringSubmatch(editor, -1) {
		if input[1] != "form_key" && input[1] != "comments_closed" {
			values.Set(input[1], input[2])
		}
	}
	return values
}

// press opens a post's editor, changes some fields and presses a button, all without a script.
func press(c *apptest.Client, post, action string, changes ...string) *apptest.Response {
	return send(c, open(c, post), action, changes...)
}

func send(c *apptest.Client, opened url.Values, action string, changes ...string) *apptest.Response {
	values := maps.Clone(opened)
	values.Set("action", action)
	for pair := range slices.Chunk(changes, 2) {
		values.Set(pair[0], pair[1])
	}
	return c.Do(http.MethodPost, "/write", values)
}

func TestAScheduledPostCanBeMovedWithdrawnAndPublishedWithoutAScript(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, p := api.Browser(), api.Publish("Later", apptest.JSON{"draft": true})
	editor, day := "/p/"+p.ID+"/edit", strconv.Itoa(time.Now().Year()+2)+"-05-01T"

	refused := press(amy, p.ID, "publish", "publish_at", "2020-05-01T20:00").Want(http.StatusUnprocessableEntity).Body
	apptest.Contains(t, refused, "This time has passed", true)
	apptest.Contains(t, refused, `class="editor-settings" open`, true)
	press(amy, p.ID, "publish", "publish_at", day+"20:00", "time_zone", "Asia/Shanghai").Want(http.StatusSeeOther)
	apptest.Contains(t, page(amy, editor), `value="`+day+`12:00"`, true)
	press(amy, p.ID, "publish", "publish_at", day+"13:00").Want(http.StatusSeeOther)
	apptest.Contains(t, page(amy, editor), `value="`+day+`13:00"`, true)
	apptest.Contains(t, page(amy, editor), `value="unschedule"`, true)

	press(amy, p.ID, "unschedule").Want(http.StatusSeeOther)
	apptest.Contains(t, page(amy, editor), `value="draft"`, true)
	press(amy, p.ID, "publish").Want(http.StatusSeeOther)
	apptest.Are(t, "posts", api.Titles("/posts"))
	press(amy, p.ID, "now").Want(http.StatusSeeOther)
	apptest.Are(t, "posts", api.Titles("/posts"), "Later")
	apptest.Contains(t, page(amy, editor), `name="publish_at"`, false)
}

func TestTheDrawerSavesItsSettingsAndAnAutosaveMakesNoSeries(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, p := api.Browser(), api.Publish("Draft", apptest.JSON{"draft": true})
	press(amy, p.ID, "autosave", "new_series", "Tri").Want(http.StatusSeeOther)
	apptest.Equal(t, "series", site.Rows("series"), 0)

	press(amy, p.ID, "draft", "new_series", "Trips", "slug", "My Trip", "language", "nl").Want(http.StatusSeeOther)
	shown := page(amy, "/p/"+p.ID+"/edit")
	for _, part := range []string{`selected>Trips<`, `name="slug" value="my-trip"`, `value="nl" selected`} {
		apptest.Contains(t, shown, part, true)
	}
	conflict := press(amy, p.ID, "draft", "version", "1").Want(http.StatusConflict).Body
	apptest.Contains(t, conflict, "<mark>Trips</mark>", true)
}

func TestASlugThatWasNotChosenStillFollowsTheTitleAfterTheEditor(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	p := api.Publish("Old name")
	saved := press(api.Browser(), p.ID, "publish", "title", "New name").Want(http.StatusSeeOther)
	apptest.Equal(t, "address", saved.Header.Get("Location"), "/p/"+p.ID+"/new-name")
}

func TestARevisionIsComparedAndRestoredOnlyByItsAuthorOverWhatTheySaw(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api, bob := site.Member("amy"), site.Member("bob").Browser()
	amy, p := api.Browser(), api.Publish("Title", apptest.JSON{"body": "We went camping"})
	path := "/p/" + p.ID + "/revisions"
	apptest.Contains(t, page(amy, path), "No earlier revisions", true)
	api.Edit(p, apptest.JSON{"body": "We went climbing"})
	apptest.Contains(t, page(amy, path), "<mark>camping</mark>", true)
	amy.Get(path + "?version=9").Want(http.StatusNotFound)

	bob.Get(path).Want(http.StatusForbidden)
	bob.Do(http.MethodPost, path, form("version", "1", "seen", "2")).Want(http.StatusForbidden)
	stale := amy.Do(http.MethodPost, path, form("version", "1", "seen", "1")).Want(http.StatusConflict).Body
	apptest.Contains(t, stale, "nothing was restored", true)
	apptest.Equal(t, "body", api.Read(p).Body, "We went climbing")
	amy.Do(http.MethodPost, path, form("version", "1", "seen", "2")).Want(http.StatusSeeOther)
	apptest.Equal(t, "body", api.Read(p).Body, "We went camping")
	apptest.Contains(t, page(amy, path), "<mark>climbing</mark>", true)

	amy.Do(http.MethodPost, path+"/delete", form()).Want(http.StatusSeeOther)
	apptest.Contains(t, page(amy, path), "climbing", false)
}

func TestThePlainPreviewSaysWhereAFormulaIsWrong(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy").Browser()
	typed := form("action", "preview", "body", "$x$ is fine\n\n$\\nope$")
	shown := amy.Do(http.MethodPost, "/write", typed).Want(http.StatusOK).Body
	for _, part := range []string{"<math>", "Line 3", `<code>$\nope$</code>`, "3 words"} {
		apptest.Contains(t, shown, part, true)
	}
}

func TestCompletionOffersNoPrivateTagAndNoBlockedMember(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bobby := site.Member("amy"), site.Member("bobby")
	site.Member("boris").Block(amy)
	bobby.Publish("Open", apptest.JSON{"tags": []string{"Camping", "Lake"}})
	bobby.Publish("Secret", apptest.JSON{"tags": []string{"Cancer"}, "visibility": "private"})
	bobby.Edit(bobby.Publish("Hidden", apptest.JSON{"tags": []string{"Cards"}}), apptest.JSON{"visibility": "private"})
	site.Drain()
	values := regexp.MustCompile(`"value":"(.*?)"`)
	for path, want := range map[string]string{"/write/tags?q=CA": "Camping", "/write/mentions?q=b": "bobby"} {
		var got []string
		for _, match := range values.FindAllStringSubmatch(page(amy.Browser(), path), -1) {
			got = append(got, match[1])
		}
		apptest.Are(t, path, got, want)
	}
}
