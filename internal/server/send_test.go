package server_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func unzipped(t *testing.T, r *apptest.Response) string {
	t.Helper()
	z, err := gzip.NewReader(strings.NewReader(r.Body))
	if err != nil {
		t.Fatalf("%v in %.40q", err, r.Body)
	}
	text, err := io.ReadAll(z)
	apptest.Equal(t, "unzipping", err, nil)
	return string(text)
}

func TestTextIsCompressedForClientsThatAsk(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // whose work would change the page between two requests
	amy := site.Member("amy")
	p := amy.Publish("Long", apptest.JSON{"body": strings.Repeat("很多字 and words. ", 200)})
	for _, address := range []string{"/api/v1" + p.Path(), "/api/v1/openapi.json", p.URL, "/feed.atom"} {
		plain := site.Visitor().WithHeader("Accept-Encoding", "identity").At("GET", address, nil).Want(http.StatusOK)
		apptest.Contains(t, strings.Join(plain.Header.Values("Vary"), ", "), "Accept-Encoding", true)
		for accepted, compressed := range map[string]bool{
			"gzip": true, "br, GZIP;q=0.5": true, "gzip;q=0.0, br": false, "br": false,
		} {
			r := site.Visitor().WithHeader("Accept-Encoding", accepted).At("GET", address, nil)
			apptest.Equal(t, address+" for "+accepted, r.Header.Get("Content-Encoding") == "gzip", compressed)
			if compressed {
				apptest.Equal(t, "smaller", len(r.Body) < len(plain.Body)/2, true)
				r.Body = unzipped(t, r)
			}
			apptest.Equal(t, address+" is the same", r.Body == plain.Body, true)
		}
	}
	browser := amy.Browser().WithHeader("Accept-Encoding", "gzip")
	for from, coding := range map[string]string{
		"same-origin": "gzip", "none": "gzip", "cross-site": "", "same-site": "",
	} {
		r := browser.WithHeader("Sec-Fetch-Site", from).Get("/search?q=guess").Want(http.StatusOK)
		apptest.Equal(t, "a member's page, asked for from "+from, r.Header.Get("Content-Encoding"), coding)
	}
}

func TestTheHomePageNeedsUnder100KBOfStylesAndScripts(t *testing.T) {
	t.Parallel()
	browser := apptest.Start(t).Member("amy").Browser()
	needed := regexp.MustCompile(`/assets/[^"]+\.(?:css|js)`).FindAllString(browser.Get("/").Body, -1)
	size := 0
	for i := 0; i < len(needed); i++ { // also what is imported only when a page has a use for it
		source := browser.Get(needed[i]).Want(http.StatusOK).Body
		size += len(browser.WithHeader("Accept-Encoding", "gzip").Get(needed[i]).Body)
		for _, m := range regexp.MustCompile(`["']\./([\w-]+\.js)["']`).FindAllStringSubmatch(source, -1) {
			if module := path.Join(path.Dir(needed[i]), m[1]); !slices.Contains(needed, module) {
				needed = append(needed, module)
			}
		}
	}
	t.Logf("%d files, %d bytes", len(needed), size)
	if len(needed) < 3 || size >= 100_000 {
		t.Errorf("%d bytes in %v", size, needed)
	}
}
