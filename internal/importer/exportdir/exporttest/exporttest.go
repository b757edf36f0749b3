// Package exporttest helps to test the readers of exports.
package exporttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plaza/internal/importer/source"
)

// Folder writes files, by their names with slashes, into a new folder.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Post is an entry with its text.
type Post struct {
	source.Post
	source.Text
	Entry source.Entry
}

// Lost returns the post's losses, one to a line.
func (p Post) Lost() string {
	var lines []string
	for _, loss := range p.Losses {
		lines = append(lines, loss.What)
	}
	return strings.Join(lines, "\n")
}

// Export is all that a reader yields.
type Export struct {
	*source.Source
	Posts  []Post
	Others []string // each entry that is no post, as "file: why"
}

// Exactly returns the posts, which must be so many.
func (e Export) Exactly(t testing.TB, count int) []Post {
	t.Helper()
	if len(e.Posts) != count {
		t.Fatalf("got %d posts, want %d; the other entries are %q", len(e.Posts), count, e.Others)
	}
	return e.Posts
}

// Read reads a whole export, and checks that it has as many entries as it says.
func Read(t testing.TB, open source.Reader, path string, options source.Options) Export {
	t.Helper()
	found, err := open(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	export := Export{Source: found}
	for entry, err := range found.Entries {
		if err != nil {
			t.Fatal(err)
		}
		switch {
		case entry.Err != nil:
			export.Others = append(export.Others, entry.File+": "+entry.Err.Error())
		case entry.Skipped != "":
			export.Others = append(export.Others, entry.File+": "+entry.Skipped)
		default:
			text, err := entry.Text()
			if err != nil {
				t.Fatal(err)
			}
			export.Posts = append(export.Posts, Post{entry.Post, text, entry})
		}
	}
	if got := len(export.Posts) + len(export.Others); got != found.Len {
		t.Errorf("the export has %d entries, and says %d", got, found.Len)
	}
	return export
}
