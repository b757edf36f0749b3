package opensearch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"plaza/internal/infra/index"
	"plaza/internal/infra/index/opensearch/opensearchtest"
)

func open(t *testing.T, address string, format int) *Index {
	t.Helper()
	if address == "" {
		t.Skip("PLAZA_OPENSEARCH_URL is not set")
	}
	x, err := New(address, format)
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	return x
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"amy:hunter2@127.0.0.1": "must be like", "ftp://amy:hunter2@127.0.0.1": "must be like",
		"http://amy:hunter2@": "must be like", "http://amy:hunter2%@127.0.0.1": "must be like",
		"http://amy:1/hunter2@127.0.0.1": "must be like", "http://127.0.0.1?password=hunter2": "only parameter",
		"http://amy:hunter2@127.0.0.1?prefix=a.b": "prefix takes", "http://127.0.0.1?prefix=*": "prefix takes",
		"http://127.0.0.1?prefix=Plaza": "prefix takes", "http://127.0.0.1?prefix=_all": "prefix takes",
	} {
		_, err := New(address, 1)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}

func TestCredentialsReachTheServerAndNoError(t *testing.T) {
	t.Parallel()
	seen := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		seen <- user + " " + password + " " + r.URL.Path
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, "Unauthorized")
	}))
	x := open(t, "http://amy:hunter2%2F@"+server.Listener.Addr().String()+"/below/", 7)
	_, refused := x.State(t.Context())
	got := <-seen
	if got != "amy hunter2/ /below/plaza.v1-7/_mget" || refused == nil || !strings.Contains(refused.Error(), "401") {
		t.Errorf("the server saw %q, and the error is %v", got, refused)
	}
	server.Close()
	if _, err := x.State(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("without a server the error is %v", err)
	}
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, err := open(t, server.URL, 1).State(t.Context())
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}

func TestNeitherAReadNorALateWriteCreatesAnIndex(t *testing.T) {
	t.Parallel()
	address := opensearchtest.URL(t)
	x := open(t, address, 1)
	_, err := x.State(t.Context())
	must(t, err)
	_, err = x.Count(t.Context(), index.Posts, []string{"a"}, 1)
	must(t, err)
	for _, err := range []error{
		x.bulk(t.Context(), lines{object{"index": object{"_index": x.live, "_id": "posts-1"}}, object{}}),
		x.SetPosition(t.Context(), index.Position{}),
	} {
		if !isMissing(err) {
			t.Errorf("a write gives %v", err)
		}
	}
	if made := opensearchtest.Indexes(t, address); len(made) > 0 {
		t.Errorf("there are %v", made)
	}
}

func TestARemovalOutlastsTheMemoryOfDeletes(t *testing.T) {
	t.Parallel()
	x := open(t, opensearchtest.URL(t), 1)
	must(t, x.Put(t.Context(), index.Posts, []index.Doc{{ID: 2, Body: "a"}}))
	must(t, x.call(t.Context(), http.MethodPut, "/"+x.live+"/_settings", object{"gc_deletes": "0s"}, nil))
	must(t, x.Put(t.Context(), index.Posts, []index.Doc{{ID: 1, Version: 2}}))
	must(t, x.call(t.Context(), http.MethodGet, "/"+x.live+"/_doc/posts-1", nil, nil))
	must(t, x.Put(t.Context(), index.Posts, []index.Doc{{ID: 1, Version: 1, Body: "a"}}))
	ids, err := x.Search(t.Context(), index.Posts, index.Query{Terms: index.All("a"), Limit: 9})
	if len(ids) != 1 || err != nil {
		t.Errorf("found %v, %v", ids, err)
	}
}

func TestARebuildClearsAwayOlderFormatsAndUnfinishedRebuilds(t *testing.T) {
	t.Parallel()
	address := opensearchtest.URL(t)
	older, x := open(t, address, 1), open(t, address, 2)
	must(t, older.Put(t.Context(), index.Posts, []index.Doc{{ID: 1, Body: "a"}}))
	for range 2 {
		_, err := x.begin(t.Context())
		must(t, err)
	}
	must(t, x.Rebuild(t.Context(), func() error { return nil }))
	if left := opensearchtest.Indexes(t, address); len(left) != 1 || !strings.HasPrefix(left[0], x.live) {
		t.Errorf("there are %v", left)
	}
}
