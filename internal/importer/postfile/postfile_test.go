package postfile

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	shanghai = time.FixedZone("CST", 8*60*60)
	local    = Options{Zone: shanghai}
	january2 = time.Date(2024, 1, 2, 0, 0, 0, 0, shanghai)
)

// folder writes files by their slash-separated names and returns their root.
func folder(t *testing.T, files map[string]string) string {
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

func readAll(t *testing.T, path string) []Entry {
	t.Helper()
	source, err := Open(path, local)
	if err != nil {
		t.Fatal(err)
	}
	entries := slices.Collect(source.All())
	if len(entries) != source.Len() {
		t.Fatalf("Len is %d, but there are %d entries", source.Len(), len(entries))
	}
	return entries
}

func readFile(t *testing.T, name, content string) []Entry {
	t.Helper()
	return readAll(t, filepath.Join(folder(t, map[string]string{name: content}), name))
}

func wantPost(t *testing.T, entry Entry, want Post) {
	t.Helper()
	got := entry.Post
	if got.Draft != (got.Reason != "") {
		t.Errorf("%s: draft is %v, for the reason %q", entry.Where, got.Draft, got.Reason)
	}
	want.Reason = got.Reason
	got.Date, want.Date = got.Date.UTC(), want.Date.UTC()
	if entry.Err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got %+v, %v\nwant %+v", entry.Where, got, entry.Err, want)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func places(entries []Entry) []string {
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Where)
	}
	return all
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
		if got := places(readAll(t, folder(t, files))); !slices.Equal(got, c.posts) {
			t.Errorf("%s: got %q, want %q", name, got, c.posts)
		}
	}
}

func TestAPathSuppliesWhatItsFileLeavesOut(t *testing.T) {
	const tagged = "---\ntags: machine learning\n---\nText"
	one, two := []string{"machine learning"}, []string{"machine", "learning"}
	want := map[string]Post{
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
	entries := readAll(t, folder(t, files))
	if len(entries) != len(want) {
		t.Fatalf("got %q", places(entries))
	}
	for _, entry := range entries {
		post := want[entry.Where]
		post.Body = "Text"
		wantPost(t, entry, post)
	}
}

func TestBadFilesAreNamedAndReadingGoesOn(t *testing.T) {
	root := folder(t, map[string]string{
		"a.md": "caf\xe9", "b.md": strings.Repeat("a", MaxEntryBytes+1), "z.md": "Text",
	})
	outside := folder(t, map[string]string{"private.md": "Private"})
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
	wantPost(t, entries[4], Post{Title: "y", Body: "Text"})
	wantPost(t, entries[5], Post{Title: "z", Body: "Text"})
}

func TestOpenRefusesWhatHoldsNoPosts(t *testing.T) {
	root := folder(t, map[string]string{"a.csv": "title,body\na,b\n", "blank.jsonl": "\n \n", "none.json": "[ ]"})
	for name, words := range map[string]string{
		".": "no posts", "a.csv": "neither JSON Lines nor", "blank.jsonl": "no posts", "none.json": "no posts",
		"absent": "absent",
	} {
		_, err := Open(filepath.Join(root, name), Options{})
		wantError(t, err, words)
	}
	_, err := Open(root, Options{DateOrder: "ymd"})
	wantError(t, err, "dmy or mdy")
}

func TestReadingCanStopEarly(t *testing.T) {
	root := folder(t, map[string]string{"a.md": "a", "b.md": "b", "c.jsonl": "{}\n{}\n"})
	for path, want := range map[string]string{root: "a.md", filepath.Join(root, "c.jsonl"): "c.jsonl:1"} {
		source, err := Open(path, Options{})
		if err != nil {
			t.Fatal(err)
		}
		for entry := range source.All() {
			if entry.Where != want {
				t.Errorf("got %s first, want %s", entry.Where, want)
			}
			break
		}
	}
}
