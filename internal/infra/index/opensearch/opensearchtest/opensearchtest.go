// Package opensearchtest gives each test indexes of its own, on the OpenSearch
// that PLAZA_OPENSEARCH_URL names.
package opensearchtest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

// URL returns an address with a new prefix, whose indexes are deleted after the
// test, or "" when there is no server.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("PLAZA_OPENSEARCH_URL")
	if server == "" {
		return ""
	}
	u := parse(t, server)
	u.RawQuery = "prefix=test-" + strings.ToLower(rand.Text())
	t.Cleanup(func() { Wipe(t, u.String()) })
	return u.String()
}

// Wipe deletes the indexes of an address that URL returned.
func Wipe(t testing.TB, address string) {
	t.Helper()
	call(t, http.MethodDelete, address, "", true)
}

// Indexes names the indexes of an address that URL returned.
func Indexes(t testing.TB, address string) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(call(t, http.MethodGet, address, "/_alias", true)))
}

func call(t testing.TB, method, address, action string, again bool) (reply map[string]any) {
	t.Helper()
	u := parse(t, address)
	prefix := u.Query().Get("prefix")
	if !strings.HasPrefix(prefix, "test-") {
		t.Fatalf("the prefix %q is not a test's", prefix)
	}
	u.Path, u.RawQuery = strings.TrimSuffix(u.Path, "/")+"/"+prefix+".*"+action, ""
	// the test's own has ended by clean-up time
	req, err := http.NewRequestWithContext(context.Background(), method, u.String(), nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Close = true
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if res.StatusCode == http.StatusNotFound && again {
		return call(t, method, address, action, false) // a rebuild dropped one of them meanwhile
	}
	if err := json.NewDecoder(res.Body).Decode(&reply); err != nil || res.StatusCode != http.StatusOK {
		t.Fatalf("%s %s: %s, %v, %v", method, u.Path, res.Status, reply, err)
	}
	return reply
}

func parse(t testing.TB, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}
