package importer_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

var longAgo = time.Date(2019, time.March, 4, 5, 6, 7, 0, time.UTC)

// withCommands starts a site, and returns a way to open it as a command does.
func withCommands(t *testing.T) (site *apptest.Site, command func() *app.App) {
	var settings config.Settings
	site = apptest.Start(t, func(c *apptest.Config) { settings = c.Settings })
	return site, func() *app.App {
		a, err := app.Open(t.Context(), settings, app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := a.Close(); err != nil {
				t.Error(err)
			}
		})
		return a
	}
}

// outcome is what an import of amy's has said. Its lines leave out the posts that were simply added.
type outcome struct {
	importer.Tally

	lines []string
}

func (o outcome) said() string { return strings.Join(o.lines, "\n") }

func run(t *testing.T, a *app.App, from *source.Source, req importer.Request) (o outcome) {
	t.Helper()
	req.Author, req.Report = "amy", func(n importer.Note) {
		if n.Kind != importer.Added || n.Detail != "" {
			o.lines = append(o.lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", n.Place(), n.Kind, n.Detail)))
		}
	}
	var err error
	o.Tally, err = a.Importer.Run(t.Context(), from, req)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func importPath(t *testing.T, a *app.App, path string) outcome {
	t.Helper()
	from, release, err := a.Importer.Open(t.Context(), path, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { apptest.Equal(t, "releasing", release(), nil) }()
	return run(t, a, from, importer.Request{})
}

func importEntries(t *testing.T, site *apptest.Site, entries ...source.Entry) outcome {
	t.Helper()
	return run(t, site.App, apptest.SourceOf(entries...), importer.Request{})
}

// file returns the entry of a file NAME.md, which the old site showed at /NAME/.
func file(name, body string, changes ...func(*source.Post)) source.Entry {
	entry := apptest.Entry(name, body)
	entry.File, entry.Post.Key, entry.Post.Date = name+".md", name+".md", longAgo
	entry.Post.Addresses = []string{"/" + name + "/"}
	for _, change := range changes {
		change(&entry.Post)
	}
	entry.Post.Wordings[0].Title = entry.Post.Title
	return withText(entry, source.Text{Body: body})
}

func withText(entry source.Entry, text source.Text) source.Entry {
	text.Original = source.Original{Text: text.Body, Line: 1}
	entry.Text = func() (source.Text, error) { return text, nil }
	return entry
}

func asDraft(p *source.Post) { p.Draft, p.Reason = true, "draft is true" }

func titled(title string) func(*source.Post) { return func(p *source.Post) { p.Title = title } }

func dated(date time.Time) func(*source.Post) { return func(p *source.Post) { p.Date = date } }

// pngOf returns an image that its width tells from others.
func pngOf(t *testing.T, width int) string {
	var out bytes.Buffer
	if err := png.Encode(&out, image.NewGray(image.Rect(0, 0, width, 8))); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// postsOf returns all of a member's posts and drafts, whole and by title.
func postsOf(member *apptest.Client) map[string]apptest.Post {
	posts := map[string]apptest.Post{}
	for _, list := range []string{member.Path() + "/posts", "/me/drafts"} {
		for _, p := range apptest.All[apptest.Post](member, list) {
			posts[p.Title] = member.Read(p)
		}
	}
	return posts
}

// leadsTo returns where an address redirects for good, or else its status.
func leadsTo(client *apptest.Client, address string) string {
	response := client.Browser().At(http.MethodGet, address, nil)
	if response.Status == http.StatusMovedPermanently {
		return response.Header.Get("Location")
	}
	return fmt.Sprint(response.Status)
}

func pathOf(p apptest.Post) string { return "/p/" + p.ID + "/" + p.Slug }
