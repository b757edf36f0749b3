package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/importer/job"
)

// uploadExport sends the form as a browser does.
func uploadExport(c *apptest.Client, name, content string) *apptest.Response {
	body := "--edge\r\nContent-Disposition: form-data; name=export; filename=\"" + name + "\"\r\n\r\n" + content +
		"\r\n--edge--\r\n"
	return c.WithHeader("Content-Type", "multipart/form-data; boundary=edge").
		Do(post, "/admin/imports", strings.NewReader(body))
}

// runImports does what the server's worker would.
func runImports(t *testing.T, site *apptest.Site) {
	t.Helper()
	found, err := site.Imports.RunNext(t.Context())
	if !found || err != nil {
		t.Fatalf("found a job: %t, %v", found, err)
	}
}

func startImport(admin *apptest.Client, address string) *apptest.Response {
	run := captures(page(admin, address), `name="run" value="(\d+)"`)
	return admin.Do(post, address+"/start", form("run", run[0]))
}

func exportsKept(t *testing.T, site *apptest.Site) int {
	files, err := site.Files.List(t.Context(), "imports/")
	apptest.Equal(t, "listing", err, nil)
	return len(files)
}

func TestAnAdminPreviewsAnExportAndThenImportsIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	root, amy := site.Admin("root").Browser(), site.Member("amy")
	const export = `{"title": "=<b>Tea</b>", "body": "![](tea.png)", "created_at": "01/02/2024"}` + "\n" +
		`{"title": "Rice", "body": "Text"}`
	uploadExport(amy.Browser(), "a.jsonl", export).Want(http.StatusForbidden)
	apptest.Contains(t, uploadExport(root, "a.jsonl", "").Want(http.StatusUnprocessableEntity).Body, "not empty", true)

	address := uploadExport(root, `..\\..\\blog.jsonl`, export).Want(http.StatusSeeOther).Header.Get("Location")
	apptest.Contains(t, page(root, address), `data-progress="busy"`, true)
	runImports(t, site)
	apptest.Contains(t, page(root, address), "blog.jsonl:1", true)
	for _, path := range []string{"/admin/imports", address, address + "/report.csv", "/admin/redirects"} {
		amy.Browser().Get(path).Want(http.StatusForbidden)
	}

	seen := captures(page(root, address), `name="run" value="(\d+)"`)[0]
	refused := root.Do(post, address+"/preview", form("author", "nobody", "old_url", "typed.example"))
	apptest.Contains(t, refused.Want(http.StatusUnprocessableEntity).Body, `value="typed.example"`, true)
	root.Do(post, address+"/preview", form("author", "@amy", "date_order", "dmy")).Want(http.StatusSeeOther)
	runImports(t, site)
	root.Do(post, address+"/start", form("run", seen)).Want(http.StatusConflict)
	preview := page(root, address)
	apptest.Are(t, "new posts, and those with losses", captures(preview, `<dd>(\d+)</dd>`), "2", "1")
	apptest.Contains(t, preview, "=&lt;b&gt;Tea", true)
	apptest.Contains(t, preview, "tmp/import", false)
	apptest.Equal(t, "posts after the preview", site.Rows("posts"), 0)

	startImport(root, address).Want(http.StatusSeeOther)
	runImports(t, site)
	apptest.Contains(t, page(root, address), "The import has finished", true)
	apptest.Are(t, "posts", amy.Titles("/users/amy/posts"), "Rice", "=<b>Tea</b>")
	apptest.Contains(t, page(root, address+"/report.csv"), "lost,blog.jsonl,1,'=<b>Tea</b>", true)
	apptest.Contains(t, page(root, "/admin/log"), "imported a blog for", true)
	apptest.Equal(t, "exports kept", exportsKept(t, site), 0)

	root.Do(post, address+"/delete", form()).Want(http.StatusSeeOther)
	root.Get(address).Want(http.StatusNotFound)
	apptest.Are(t, "notes and posts", []int{site.Rows("import_notes"), site.Rows("posts")}, 0, 2)
}

func TestAnUploadedImportGoesOnAfterAStopOrARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	root := site.Admin("root").Browser()
	var export strings.Builder
	for i := range 300 {
		fmt.Fprintf(&export, `{"title": "Day %d", "body": "Text"}`+"\n", i)
	}
	address := uploadExport(root, "a.jsonl", export.String()).Header.Get("Location")
	runImports(t, site)
	startImport(root, address)
	root.Do(post, address+"/stop", form()).Want(http.StatusSeeOther)
	found, err := site.Imports.RunNext(t.Context())
	apptest.Are[any](t, "work after a stop", []any{found, err}, false, nil)

	startImport(root, address).Want(http.StatusSeeOther)
	running, shutDown := context.WithCancel(t.Context())
	go func() {
		defer shutDown()
		for site.Rows("post_origins") == 0 {
			time.Sleep(time.Millisecond)
		}
	}()
	_, err = site.Imports.RunNext(running)
	apptest.Equal(t, "the interrupted run", err, nil)
	if site.Rows("posts") < 300 {
		runImports(t, site)
	}
	apptest.Contains(t, page(root, address), "The import has finished", true)
	apptest.Equal(t, "posts", site.Rows("posts"), 300)
}

func TestABrokenExportSaysWhyAndIsNotKept(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	root := site.Admin("root").Browser()
	address := uploadExport(root, "blog.zip", "PK\x03\x04cut").Header.Get("Location")
	runImports(t, site)
	site.Restart(apptest.WithWorkers) // which stores the schedules
	shown := page(root, address)
	apptest.Contains(t, shown, ">blog.zip: the zip file is cut short", true)
	apptest.Contains(t, shown, "/start", false)
	root.Do(post, address+"/start", form("run", "1")).Want(http.StatusConflict)

	site.Drain()
	apptest.Equal(t, "exports kept", exportsKept(t, site), 1)
	site.Clock.Advance((job.KeepDays + 1) * 24 * time.Hour)
	site.Drain()
	apptest.Are(t, "exports and jobs after a week", []int{exportsKept(t, site), site.Rows("import_jobs")}, 0, 0)
}

func TestAdminsEditRedirectsAndNoImportUndoesThat(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy, visitor := site.Admin("root").Browser(), site.Member("amy"), site.Visitor().Browser()
	entry := apptest.Entry("Old", "Text")
	entry.Post.Addresses = []string{"/2020/%E8%8C%B6.html", "/gone/"}
	amy.Import(entry)
	old, next := apptest.All[apptest.Post](amy, "/posts")[0], amy.Publish("Next")
	private := amy.Publish("Private", apptest.JSON{"visibility": "private"})
	leadsTo := func(address string) string { return visitor.Get(address).Header.Get("Location") }
	save := func(from, to, seen string) *apptest.Response {
		return root.Do(post, "/admin/redirects", form("old", from, "new", to, "seen", seen))
	}
	apptest.Are(t, "found", captures(page(root, "/admin/redirects?q=https://blog.example/2020/%E8%8C%B6/"),
		`name="path" value="(.*?)"`), "/2020/茶")

	save("/2020/茶", next.URL, "").Want(http.StatusConflict)
	save("/2020/茶", next.URL, "/p/"+old.ID).Want(http.StatusSeeOther)
	save("/shop", "https://shop.example/a?b", "").Want(http.StatusSeeOther)
	root.Do(post, "/admin/redirects/delete", form("path", "/gone")).Want(http.StatusSeeOther)
	amy.Import(entry)
	apptest.Are(t, "addresses", []string{leadsTo("/2020/%E8%8C%B6.html"), leadsTo("/shop/"), leadsTo("/gone/")},
		"/p/"+next.ID+"/next", "https://shop.example/a?b", "")

	for _, refused := range [][3]string{
		{"/signin", "/latest", "has a page"}, {"/", "/latest", "as a path"},
		{"/a", "javascript:alert(1)", "Give a path"}, {"/a", "//evil.example", "Give a path"},
		{"/a", `/\evil.example`, "Give a path"}, {"/a", "/A/", "redirect itself"}, {"/a", "/shop", "redirect itself"},
		{"/a", private.URL, "No post that you can open"},
	} {
		response := save(refused[0], refused[1], "").Want(http.StatusUnprocessableEntity)
		apptest.Contains(t, response.Body, refused[2], true)
	}
	amy.Edit(next, apptest.JSON{"visibility": "private", "title": "Secret"})
	apptest.Equal(t, "to a private post", leadsTo("/2020/%E8%8C%B6"), "")
	apptest.Contains(t, page(root, "/admin/redirects"), "Secret", false)
}

func TestAnUploadedImportFetchesPicturesOnlyIfItsStartAsksForThat(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, `<svg width="21" height="10"/>`)
	}))
	defer host.Close()
	site := apptest.Start(t, apptest.WithoutWorkers, func(c *apptest.Config) { c.FetchAllow = []string{"127.0.0.1"} })
	root := site.Admin("root").Browser()
	for want, fetch := range []string{"other", "fetch_images"} {
		address := uploadExport(root, "a.md", "![]("+host.URL+"/a.svg)").Header.Get("Location")
		runImports(t, site)
		run := captures(page(root, address), `(?s)name="run" value="(\d+)".*name="fetch_images"`)[0]
		root.Do(post, address+"/start", form("run", run, fetch, "on")).Want(http.StatusSeeOther)
		runImports(t, site)
		apptest.Are(t, "requests, uploads and posts",
			[]int{int(requests.Load()), site.Rows("media"), site.Rows("posts")}, want, want, 1)
	}
}
