package onewrite_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"plaza/internal/infra/onewrite"
)

// The sizes pass those at which the header and body fill net/http's buffer exactly, once and twice.
func TestRepliesOfEverySizeArriveWholeOnOneConnection(t *testing.T) {
	t.Parallel()
	content := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Length", r.URL.RawQuery)
		conn := onewrite.Of(r)
		if n, err := conn.WriteBody(w, content[:size]); conn == nil || n != size || err != nil {
			t.Errorf("wrote %d of %d bytes on %v: %v", n, size, conn, err)
		}
	}))
	server.Listener, server.Config.ConnContext = onewrite.Listener{Listener: server.Listener}, onewrite.ConnContext
	server.Start()
	defer server.Close()

	sizes := []int{0, 1, len(content)}
	for short := range 300 {
		sizes = append(sizes, 4<<10-short, 8<<10-short)
	}
	for _, size := range sizes {
		reply, err := server.Client().Get(server.URL + "?" + strconv.Itoa(size))
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		if err != nil || !bytes.Equal(body, content[:size]) {
			t.Fatalf("got %d of %d bytes, or other ones: %v", len(body), size, err)
		}
	}
}
