package search_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/opensearch/opensearchtest"
)

// What a gate does with a request.
const (
	passing = "passing"
	down    = "down"
	hanging = "hanging"
	// These two still give the index's state.
	hangingSearches = "hanging in searches"
	refusingWrites  = "refusing writes"
)

// gate stands between a site and OpenSearch.
type gate struct {
	direct, url string // of the site's indexes

	mode              atomic.Value
	searches, created atomic.Int64
	onSearch          atomic.Pointer[func()] // runs once, before the next search is passed on
}

func newGate(t *testing.T) *gate {
	g := &gate{direct: opensearchtest.URL(t)}
	if g.direct == "" || !dbtest.OnPostgres() {
		t.Skip("PLAZA_OPENSEARCH_URL and PLAZA_DATABASE_URL are not both set")
	}
	g.mode.Store(passing)
	u, err := url.Parse(g.direct)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: u.Scheme, Host: u.Host})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mode, search := g.mode.Load(), strings.HasSuffix(r.URL.Path, "search")
		switch {
		case mode == down:
			panic(http.ErrAbortHandler)
		case mode == hanging, mode == hangingSearches && search:
			_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the caller leave
			for g.mode.Load() == mode && r.Context().Err() == nil {
				time.Sleep(20 * time.Millisecond)
			}
			panic(http.ErrAbortHandler)
		case mode == refusingWrites && r.URL.Path == "/_bulk":
			w.WriteHeader(http.StatusTooManyRequests)
			return
		case search:
			g.searches.Add(1)
			if hook := g.onSearch.Swap(nil); hook != nil {
				(*hook)()
			}
		case r.Method == http.MethodPut && !strings.Contains(r.URL.Path, "/_doc/"):
			g.created.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	u.Scheme, u.Host = "http", server.Listener.Addr().String()
	g.url = u.String()
	return g
}

func (g *gate) option(c *apptest.Config) { c.OpenSearchURL = g.url }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func fit(t *testing.T, site *apptest.Site) bool {
	_, ok := site.Mirror.Ready(t.Context())
	return ok
}

// awaitMirror waits until OpenSearch answers and holds so many posts under a term.
func awaitMirror(t *testing.T, site *apptest.Site, term string, want int) {
	t.Helper()
	eventually(t, fmt.Sprintf("OpenSearch has %d of %q", want, term), func() bool {
		counted, err := site.Mirror.Count(t.Context(), index.Posts, []string{term}, 10_000)
		return err == nil && counted[0].Docs == want && fit(t, site)
	})
}

// drainOutbox leaves OpenSearch to the site's own workers.
func drainOutbox(t *testing.T, site *apptest.Site) {
	t.Helper()
	apptest.Equal(t, "drain", site.Outbox.Drain(t.Context()), nil)
}

func sorted(titles []string) []string { return slices.Sorted(slices.Values(titles)) }

func TestSearchOutlastsOpenSearchWhichThenCatchesUp(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{down, hanging, hangingSearches, refusingWrites} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			g := newGate(t)
			site := apptest.Start(t, g.option)
			amy := site.Member("amy")
			edited, deleted := amy.Publish("tent old"), amy.Publish("tent gone old")
			site.Drain()
			awaitMirror(t, site, "old", 2)

			g.mode.Store(mode)
			amy.Edit(edited, apptest.JSON{"title": "tent edited"})
			amy.Delete(deleted.Path())
			amy.Publish("tent new")
			site.Member("bob")
			drainOutbox(t, site)
			apptest.Equal(t, "jobs that failed", site.Rows("outbox WHERE last_error <> ''"), 0)
			if mode == refusingWrites {
				eventually(t, "the lag is noticed", func() bool { return !fit(t, site) })
			}
			answers := func(when string) {
				apptest.Are(t, "posts "+when, sorted(amy.Titles(posts("tent"))), "tent edited", "tent new")
				apptest.Are(t, "suggestions "+when, suggested(amy, "ten"), "tent new", "tent edited")
				apptest.Are(t, "people "+when, amy.Usernames(people("bo")), "bob")
			}
			answers("meanwhile")
			apptest.Equal(t, "later searches try OpenSearch", fit(t, site), false)

			g.mode.Store(passing)
			awaitMirror(t, site, "old", 0)
			awaitMirror(t, site, "tent", 2)
			site.Drain()
			before := g.searches.Load()
			answers("afterwards")
			apptest.Equal(t, "OpenSearch is asked again", g.searches.Load() > before, true)
			apptest.Equal(t, "indexes made", g.created.Load(), 1)
		})
	}
}

func TestOpenSearchCatchesUpByItselfAfterAStartOrARunWithoutIt(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.mode.Store(down)
	site := apptest.Start(t, g.option)
	amy := site.Member("amy")
	amy.Publish("tent one")
	drainOutbox(t, site)
	apptest.Are(t, "while it is down", amy.Titles(posts("tent")), "tent one")
	g.mode.Store(passing)
	awaitMirror(t, site, "tent", 1)

	site.Restart(func(c *apptest.Config) { c.OpenSearchURL = "" })
	for i := range 120 { // more than a batch
		amy.Publish(fmt.Sprint("tent ", i))
	}
	site.Drain()
	site.Restart(g.option)
	awaitMirror(t, site, "tent", 121)
	apptest.Equal(t, "indexes made", g.created.Load(), 1)
}

func TestOneOfTwoWorkersRebuildsAWipedOpenSearch(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	var database string
	site := apptest.Start(t, g.option, func(c *apptest.Config) { database = c.DatabaseURL })
	other := apptest.Start(t, g.option, func(c *apptest.Config) { c.DatabaseURL, c.Role = database, "worker" })
	amy := site.Member("amy")
	amy.Publish("tent")
	awaitMirror(t, other, "tent", 1)
	site.Drain()

	g.onSearch.Store(new(func() { opensearchtest.Wipe(t, g.direct) }))
	apptest.Are(t, "a search that the wipe overtakes", amy.Titles(posts("tent")), "tent")
	apptest.Equal(t, "it was wiped", g.onSearch.Load() == nil, true)
	apptest.Are(t, "the next search", suggested(amy, "te"), "tent")
	awaitMirror(t, other, "tent", 1)
	site.Drain()
	apptest.Equal(t, "indexes made", g.created.Load(), 2)
	apptest.Equal(t, "indexes left", len(opensearchtest.Indexes(t, g.direct)), 1)
}

func TestRebuildReplacesTheIndexInOpenSearchToo(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	site := apptest.Start(t, g.option)
	site.Member("amy").Publish("tent")
	site.Drain()
	before := opensearchtest.Indexes(t, g.direct)
	site.Restart(apptest.WithoutWorkers)
	site.Exec("UPDATE post_texts SET title = 'stove'")
	apptest.Equal(t, "rebuild", site.Search.Rebuild(t.Context(), func(int) {}), nil)
	awaitMirror(t, site, "stove", 1)
	if after := opensearchtest.Indexes(t, g.direct); len(after) != 1 || slices.Equal(before, after) {
		t.Errorf("the indexes were %v, and are %v", before, after)
	}
}

func TestAListingKeepsToItsSource(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	site := apptest.Start(t, g.option)
	amy := site.Member("amy")
	for i := range 3 {
		amy.Publish(fmt.Sprint("red tent ", i))
	}
	site.Drain()
	awaitMirror(t, site, "tent", 3)
	path := posts("red tent") + "&limit=2"
	rest := func(cursor *string) []string {
		return apptest.Pluck(apptest.Page[hit](amy, path, cursor).Items, func(h hit) string { return h.Title })
	}
	fromOpenSearch := apptest.Page[hit](amy, path, nil).Next

	g.mode.Store(down)
	fromPostgres := apptest.Page[hit](amy, path, nil).Next
	apptest.Are(t, "a cached ranking", rest(fromOpenSearch), "red tent 0")
	site.Caches.Flush()
	amy.Get(path+"&cursor="+*fromOpenSearch).Problem(422, "invalid_cursor")

	g.mode.Store(passing)
	awaitMirror(t, site, "tent", 3)
	before := g.searches.Load()
	apptest.Are(t, "begun in PostgreSQL", rest(fromPostgres), "red tent 0")
	apptest.Equal(t, "its searches in OpenSearch", g.searches.Load(), before)
	apptest.Are(t, "begun in OpenSearch", rest(fromOpenSearch), "red tent 0")

	site.Restart(func(c *apptest.Config) { c.OpenSearchURL = "" })
	amy.Get(path+"&cursor="+*fromOpenSearch).Problem(422, "invalid_cursor")
}
