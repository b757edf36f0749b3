package release_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type JSON = apptest.JSON

// Every fixture was made with these, so they cannot change. None of them guards anything.
const (
	baseURL   = "http://plaza.test"
	secretKey = "the secret of every fixture"
	password  = "an old password"
)

// memory is what the members of a fixture's site took away from it.
type memory struct {
	At           time.Time                 `json:"at"`
	Tokens       map[string]apptest.Tokens `json:"tokens"`        // by username
	Cookie       string                    `json:"cookie"`        // of amy's browser
	TOTPSecret   string                    `json:"totp_secret"`   // tom's
	RecoveryCode string                    `json:"recovery_code"` // likewise
	Invitation   string                    `json:"invitation"`
	HeldOrder    string                    `json:"held_order"` // its path; bob has not paid it
	Secrets      secrets                   `json:"secrets"`
	Answers      []answer                  `json:"answers"`
	Files        map[string]string         `json:"files"` // the checksum of each upload in the answers, by its path
}

// answer is what the API said to a GET.
type answer struct {
	As   string `json:"as"` // empty for a visitor
	Path string `json:"path"`
	Body any    `json:"body"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolder keeps a whole site in one folder, whichever servers the suite has.
func inFolder(folder string) apptest.Option {
	return func(c *apptest.Config) {
		c.Data, c.BaseURL, c.SecretKey = folder, baseURL, secretKey
		c.DatabaseURL, c.S3URL, c.RedisURL, c.NATSURL = "", "", "", ""
	}
}

func local(address string) string { return strings.TrimPrefix(address, baseURL) }

// capture returns what the first group of a pattern matches in a page.
func capture(t *testing.T, page, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(page)
	if found == nil {
		t.Fatalf("the page has no %s", pattern)
	}
	return found[1]
}

// eachRelease runs a test with the folder of each fixture.
func eachRelease(t *testing.T, test func(t *testing.T, fixture string)) {
	t.Parallel()
	fixtures, err := filepath.Glob("testdata/v*")
	if err != nil || len(fixtures) == 0 {
		t.Fatalf("found no fixture: %v", err)
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			t.Parallel()
			test(t, fixture)
		})
	}
}

func readJSON[T any](t *testing.T, fixture, name string) (value T) {
	t.Helper()
	must(t, json.Unmarshal(apptest.File(t, filepath.Join(fixture, name)), &value))
	return value
}

// mediaURL matches the address of an upload. One that is not public has a query, which is signed anew for each answer.
var mediaURL = regexp.MustCompile(`(/media/[\w./-]+)(\?[^\s"]*)?`)

// ask returns an answer without what changes from one moment to the next, and adds the uploads that it names to files.
func ask(t *testing.T, site *apptest.Site, as apptest.Tokens, path string, files map[string]string) any {
	t.Helper()
	visitor := site.Visitor()
	var settle func(value any) any
	settle = func(value any) any {
		switch value := value.(type) {
		case JSON:
			delete(value, "server_time")
			delete(value, "next_cursor")
			for name, field := range value {
				value[name] = settle(field)
			}
		case []any:
			for i, item := range value {
				value[i] = settle(item)
			}
		case string:
			for _, found := range mediaURL.FindAllStringSubmatch(value, -1) {
				file := visitor.At("GET", strings.ReplaceAll(found[0], "&amp;", "&"), nil).Want(http.StatusOK)
				files[found[1]] = fmt.Sprintf("%x", sha256.Sum256([]byte(file.Body)))
			}
			return mediaURL.ReplaceAllString(value, "$1")
		}
		return value
	}
	return settle(apptest.As[any](visitor.WithTokens(as).Get(path).Want(http.StatusOK)))
}
