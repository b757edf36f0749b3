package folder

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/importer/source"
)

var (
	shanghai = time.FixedZone("CST", 8*60*60)
	local    = source.Options{Zone: shanghai}
	january2 = time.Date(2024, 1, 2, 0, 0, 0, 0, shanghai)
)

// write writes files by their slash-separated names and returns their root.
func write(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func readWith(t *testing.T, path string, options source.Options) (found *source.Source, entries []source.Entry) {
	t.Helper()
	found, err := Open(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	for entry, err := range found.Entries {
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	if len(entries) != found.Len {
		t.Fatalf("Len is %d, but there are %d entries", found.Len, len(entries))
	}
	return found, entries
}

// readAll returns the entries that are not skipped.
func readAll(t *testing.T, path string) []source.Entry {
	t.Helper()
	_, entries := readWith(t, path, local)
	return slices.DeleteFunc(entries, func(entry source.Entry) bool { return entry.Skipped != "" })
}

func byFile(t *testing.T, path string) map[string]source.Entry {
	t.Helper()
	_, entries := readWith(t, path, source.Options{})
	all := map[string]source.Entry{}
	for _, entry := range entries {
		all[entry.File] = entry
	}
	return all
}

func textOf(t *testing.T, entry source.Entry) source.Text {
	t.Helper()
	if entry.Text == nil {
		t.Fatalf("no post: %+v", entry)
	}
	text, err := entry.Text()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func bodyOf(entry source.Entry) string { return entry.Post.Wordings[0].Body }

// post is what most tests compare of an entry. Its body is the one by which it is recognised.
type post struct {
	Title, Summary, Body  string
	Tags                  []string
	Date                  time.Time
	Draft                 bool
	Cover, Slug, Language string
	Series                []source.Series
}

func wantPost(t *testing.T, entry source.Entry, want post) {
	t.Helper()
	p, cover := entry.Post, textOf(t, entry).Cover
	if p.Draft != (p.Reason != "") || p.Visibility != access.Public || p.Scheduled {
		t.Errorf("%s has the audience %+v", entry.File, p.Audience)
	}
	got := post{p.Title, p.Summary, bodyOf(entry), p.Tags, p.Date.UTC(), p.Draft, cover, p.Slug, p.Language, p.Series}
	want.Date = want.Date.UTC()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got %+v\nwant %+v", entry.File, got, want)
	}
}

func places(entries []source.Entry) (all []string) {
	for _, entry := range entries {
		all = append(all, entry.File)
	}
	return all
}

func readFile(t *testing.T, name, content string) []source.Entry {
	t.Helper()
	return readAll(t, filepath.Join(write(t, map[string]string{name: content}), name))
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestFoldersYieldTheirPostsAndNothingElse(t *testing.T) {
	for name, c := range map[string]struct{ posts, others []string }{
		"Hugo": {
			[]string{"content/posts/a.md", "content/posts/themes/b.md", "content/trip/index.md"},
			[]string{
				"hugo.toml", "README.md", "archetypes/default.md", "themes/x/a.md", "content/_index.md",
				"content/_index.zh.md",
			},
		},
		"Hexo, one level down": {
			[]string{"blog/source/_drafts/b.md", "blog/source/_posts/readme.md"},
			[]string{"blog/_config.yml", "blog/scaffolds/post.md", "blog/node_modules/x/a.md", "blog/public/a.md"},
		},
		"Jekyll": {
			[]string{"_posts/2024-01-02-a.markdown", "news/_posts/2024-01-02-b.md"},
			[]string{"index.md", "404.md", "LICENSE.md", "README.zh-CN.md", "_site/a.md", "vendor/a.md"},
		},
		"plain": {
			[]string{"A.MD", "README.md", "public/a.Markdown", "x.md/深/处.md"},
			[]string{"._A.MD", ".git/a.md", "__MACOSX/a.md", "a.txt", "a.md~"},
		},
	} {
		files := map[string]string{}
		for _, file := range slices.Concat(c.posts, c.others) {
			files[file] = "Text"
		}
		if got := places(readAll(t, write(t, files))); !slices.Equal(got, c.posts) {
			t.Errorf("%s: got %q, want %q", name, got, c.posts)
		}
	}
}

func TestAPathSuppliesWhatItsFileLeavesOut(t *testing.T) {
	const tagged = "---\ntags: machine learning\n---\nText"
	one, two := []string{"machine learning"}, []string{"machine", "learning"}
	want := map[string]post{
		"j/_posts/2024-01-02-hello-world.md": {Title: "hello world", Date: january2, Tags: two},
		"j/_drafts/idea.md":                  {Title: "idea", Draft: true, Tags: two},
		"h/source/_posts/2024-1-2-露营.md":     {Title: "露营", Date: january2, Tags: one},
		"content/2024-01-02-trip/index.md":   {Title: "trip", Date: january2, Tags: one},
		"2024-13-45-notes.md":                {Title: "2024-13-45-notes", Tags: one},
	}
	files := map[string]string{}
	for name := range want {
		files[name] = tagged
	}
	entries := readAll(t, write(t, files))
	if len(entries) != len(want) {
		t.Fatalf("got %q", places(entries))
	}
	for _, entry := range entries {
		each := want[entry.File]
		each.Body = "Text"
		wantPost(t, entry, each)
	}
}

func TestBadFilesAreNamedAndReadingGoesOn(t *testing.T) {
	root := write(t, map[string]string{
		"a.md": "caf\xe9", "b.md": strings.Repeat("a", source.MaxEntryBytes+1), "z.md": "Text",
	})
	outside := write(t, map[string]string{"private.md": "Private"})
	for name, target := range map[string]string{
		"c.md": filepath.Join(outside, "private.md"), "d": outside, "y.md": "z.md",
	} {
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			t.Skip("cannot make links here:", err)
		}
	}
	entries := readAll(t, root)
	if got := places(entries); !slices.Equal(got, []string{"a.md", "b.md", "c.md", "d", "y.md", "z.md"}) {
		t.Fatalf("got %q", got)
	}
	for i, words := range []string{"not valid UTF-8", "4 MiB", "escapes", "link to a folder"} {
		wantError(t, entries[i].Err, words)
	}
	wantPost(t, entries[4], post{Title: "y", Body: "Text"})
	wantPost(t, entries[5], post{Title: "z", Body: "Text"})
}

func TestOpenRefusesWhatHoldsNoPosts(t *testing.T) {
	root := write(t, map[string]string{"a.csv": "title,body\na,b\n", "a.html": "<p>a", "b.rst": "a"})
	for name, words := range map[string]string{
		".": "no posts", "a.csv": "another format", "a.html": "another format", "absent": "absent",
	} {
		_, err := Open(t.Context(), filepath.Join(root, name), source.Options{})
		wantError(t, err, words)
	}
}

func TestReadingCanStopEarly(t *testing.T) {
	found, _ := readWith(t, write(t, map[string]string{"a.md": "a", "b.md": "b"}), local)
	for entry := range found.Entries {
		if entry.File != "a.md" {
			t.Errorf("got %s first", entry.File)
		}
		break
	}
}

func TestWhatCouldBeAPostIsImportedOrNamed(t *testing.T) {
	want := map[string]string{
		"README.md": "front page", "themes": "themes", "docs": "themes", "demos": "no Markdown",
		"content/posts/_index.md": "list of posts", "content/posts/a.adoc": ".adoc files are not read",
		"content/posts/b.html": "without front matter", "content/search.md": "theme filled",
		"content/tags.md": "theme filled", "content/empty.md": "empty", "content/posts/c.html": "",
		"content/posts/d.md": "", "content/pages/404.md": "theme filled",
	}
	entries := byFile(t, write(t, map[string]string{
		"hugo.toml": "publishDir = 'docs'", "README.md": "a", "themes/a/a.md": "a", "themes/a/b.md": "a",
		"docs/a.md": "a", "demos/a.html": "a", "demos/b.html": "a", "static/a.png": "a", ".git/a.md": "a",
		"content/posts/_index.md": "a", "content/posts/a.adoc": "a", "content/posts/b.html": "<p>a",
		"content/search.md": "---\ntitle: Search\n---", "content/tags.md": "---\nlayout: tags\n---\nAll tags",
		"content/empty.md": "", "content/posts/c.html": "---\ntitle: C\n---\n<p>a", "content/posts/d.md": "a",
		"content/pages/404.md": "Not found",
	}))
	if len(entries) != len(want) {
		t.Errorf("got %d entries, want %d", len(entries), len(want))
	}
	for name, words := range want {
		got := entries[name]
		if got.Err != nil || !strings.Contains(got.Skipped, words) || (words == "") != (got.Text != nil) {
			t.Errorf("%s is %+v", name, got)
		}
	}
}
