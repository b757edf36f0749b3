package importer_test

import (
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/apptest"
)

func page(title, body string) string { return "---\ntitle: " + title + "\n---\n" + body }

func TestAPostFollowsItsFileThroughARenameWithAnEdit(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	dir := writeFiles(t, map[string]string{
		"_config.yml": "url: https://blog.example.net", "_posts/2020-01-01-a.md": page("Renamed", "Text"),
		"_posts/2020-01-02-b.md": page("Withdrawn", "Text"), "_posts/2020-01-03-c.md": page("Reworked", essay),
		"_drafts/d.md": page("Finished", essay), "_posts/2020-01-05-e.md": page("Diary", essay),
	})
	importPath(t, site.App, dir)
	move := func(from, to, more string) {
		content := append(apptest.File(t, filepath.Join(dir, from)), more...)
		apptest.Are(t, "moving", []error{
			os.Remove(filepath.Join(dir, from)), os.WriteFile(filepath.Join(dir, to), content, 0o600),
		}, nil, nil)
	}
	move("_posts/2020-01-01-a.md", "_posts/2020-01-01-z.md", " and more")
	move("_posts/2020-01-02-b.md", "_drafts/b.md", "")
	move("_posts/2020-01-03-c.md", "_drafts/c.md", "\n\nMore")
	move("_drafts/d.md", "_posts/2020-01-04-d.md", "\n\nThe end")
	move("_posts/2020-01-05-e.md", "_posts/2020-02-05-f.md", "\n\nA month later")

	got := importPath(t, site.App, dir)
	apptest.Are(t, "published, drafts and updated", []int{got.Published, got.Drafts, got.Updated}, 2, 0, 3)
	apptest.Are(t, "public", site.Visitor().Titles("/posts"), "Diary", "Diary", "Finished", "Renamed")
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"))
}

func TestAFolderIsKnownInAnotherPlaceAndByAnyFileOfIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	files := map[string]string{"a.md": page("A", "One"), "b.md": page("B", "Two"), "notes/c.md": page("C", "Three")}
	importPath(t, site.App, writeFiles(t, files))
	files["notes/c.md"] = page("Other", "Four")
	dir := writeFiles(t, files)
	apptest.Equal(t, "in a fresh checkout", importPath(t, site.App, dir).Updated, 1)

	one := filepath.Join(dir, "notes", "c.md")
	apptest.Equal(t, "writing", os.WriteFile(one, []byte(page("Other", "Five")), 0o600), nil)
	apptest.Equal(t, "one file", importPath(t, site.App, one).Updated, 1)
	apptest.Equal(t, "posts", site.Rows("posts"), 3)
}

func TestARecordThatBecomesPrivateInItsOwnFileIsClosed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	const public, private = `{"title": "A", "body": "B"}`, `{"title": "A", "body": "B", "private": true}`
	dir := writeFiles(t, map[string]string{"a.jsonl": public, "copy.jsonl": private})
	own := filepath.Join(dir, "a.jsonl")
	importPath(t, site.App, own)
	apptest.Equal(t, "a hidden copy is named", importPath(t, site.App, filepath.Join(dir, "copy.jsonl")).Exposed, 1)
	apptest.Are(t, "public", site.Visitor().Titles("/posts"), "A")

	apptest.Equal(t, "writing", os.WriteFile(own, []byte(private), 0o600), nil)
	importPath(t, site.App, own)
	apptest.Are(t, "public", site.Visitor().Titles("/posts"))
}
