package importer_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/importer/source"
)

// zipOf packs names and contents, which alternate. A name that ends in @ is a link.
func zipOf(t *testing.T, files ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		name, isLink := strings.CutSuffix(files[i], "@")
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		if isLink {
			header.SetMode(fs.ModeSymlink)
		}
		w, err := archive.CreateHeader(header)
		apptest.Equal(t, "adding", err, nil)
		_, err = w.Write([]byte(files[i+1]))
		apptest.Equal(t, "writing", err, nil)
	}
	apptest.Equal(t, "closing", archive.Close(), nil)
	return out.String()
}

// claiming returns a zip file whose one file states a size, which its content does not have.
func claiming(t *testing.T, size uint64) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	w, err := archive.CreateRaw(&zip.FileHeader{Name: "a.md", CompressedSize64: 4, UncompressedSize64: size})
	apptest.Equal(t, "adding", err, nil)
	_, err = w.Write([]byte("Text"))
	apptest.Are(t, "writing", []error{err, archive.Close()}, nil, nil)
	return out.String()
}

func TestAZipFileIsImportedLikeItsFolderAndABadOneIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	blog := func(text string) string {
		return zipOf(t, `blog\a.md`, text+" ![](a.png)", "blog/a.png", pngOf(t, 11), "__MACOSX/blog/._a.md", "\x00",
			"blog/link.md@", "/etc/passwd")
	}
	path := func(content string) string {
		return filepath.Join(writeFiles(t, map[string]string{"export.dat": content}), "export.dat")
	}
	got := importPath(t, site.App, path(blog("Before")))
	apptest.Are(t, "report", got.lines, "blog/link.md skipped it is a link, which is not unpacked")
	apptest.Are(t, "posts and files", []int{got.Published, got.Files}, 1, 1)
	importPath(t, site.App, path(blog("After")))
	apptest.Equal(t, "revisions", len(amy.Revisions(postsOf(amy)["a"])), 2)

	for cause, content := range map[string]string{
		"cut short":            blog("Text")[:200],
		`"../a.md" outside`:    zipOf(t, `..\a.md`, "Text"),
		`"/tmp/a.md" outside`:  zipOf(t, "/tmp/a.md", "Text"),
		"more than 64 MiB":     claiming(t, 1<<40),
		"not a valid zip file": claiming(t, 2),
		"--encoding gbk":       zipOf(t, "\xd6\xd0\xce\xc4.md", "Text"),
		"file exists":          zipOf(t, "a.md", "One", "a.md", "Two"),
	} {
		_, _, err := site.Importer.Open(t.Context(), path(content), source.Options{})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("wanted %q, got %v", cause, err)
		}
	}
	folder, err := site.Importer.TempFolder()
	apptest.Equal(t, "making a folder", err, nil)
	left, err := filepath.Glob(filepath.Join(filepath.Dir(folder), "import*"))
	apptest.Equal(t, "listing", err, nil)
	apptest.Are(t, "left behind", left, folder)
}
