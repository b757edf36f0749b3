package server_test

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

func serving(name string, file server.Download) *bare {
	return newBare(server.Options{}, server.Anyone, func(w http.ResponseWriter, r *http.Request) {
		server.SendDownload(w, r, name, file)
	})
}

func TestADownloadIsCompressedOnlyIfItIsTextAndTheClientAsks(t *testing.T) {
	t.Parallel()
	rows, asking := strings.Repeat("code,url\n", 1000), http.Header{"Accept-Encoding": {"gzip"}}
	file := func(w io.Writer) error {
		_, err := io.WriteString(w, rows)
		return err
	}
	apptest.Equal(t, "unasked", serving("a.csv", file).get("/", peer, http.Header{}).Body.String(), rows)
	apptest.Equal(t, "a zip", serving("a.zip", file).get("/", peer, asking).Body.String(), rows)

	reply := serving("a.csv", file).get("/", peer, asking)
	apptest.Equal(t, "coding", reply.Header().Get("Content-Encoding"), "gzip")
	z, err := gzip.NewReader(reply.Body)
	if err != nil {
		t.Fatal(err)
	}
	got, err := io.ReadAll(z)
	apptest.Equal(t, "error", err, nil)
	apptest.Equal(t, "rows", string(got), rows)
}

func TestAFailedDownloadIsBrokenOffAndLogged(t *testing.T) {
	t.Parallel()
	b := serving("a.zip", func(io.Writer) error { return errors.New("a file is unreadable") })
	defer func() {
		apptest.Equal[any](t, "panic", recover(), http.ErrAbortHandler)
		apptest.Contains(t, b.log.String(), "a file is unreadable", true)
	}()
	b.get("/", peer, http.Header{})
}
