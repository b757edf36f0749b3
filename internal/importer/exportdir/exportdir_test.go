package exportdir

import (
	"bytes"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/importer/exportdir/exporttest"
	"plaza/internal/importer/source"
)

func isExport(start []byte) bool { return bytes.HasPrefix(start, []byte("export")) }

func TestASiteThatKeepsAnOldExportIsNoExport(t *testing.T) {
	for other, isSite := range map[string]bool{
		"_config.yml": true, "hugo.toml": true, "content/posts/a.md": true, "_posts/a.html": true,
		"README.md": false, "other.xml": false, "wp-content/plugins/a/notes.md": false,
	} {
		files, err := Find(exporttest.Folder(t, map[string]string{"in/a.xml": "export", other: ""}), ".xml", isExport)
		if errors.Is(err, source.ErrOtherFormat) != isSite ||
			!isSite && (len(files) != 1 || files[0].Name != "in/a.xml") {
			t.Errorf("beside %s: %v, %v", other, files, err)
		}
	}
}

func TestNothingOutsideTheFolderIsOpened(t *testing.T) {
	dir := exporttest.Folder(t, map[string]string{"secret": "", "site/export.txt": "export", "site/a.png": ""})
	if err := os.Symlink(filepath.Join(dir, "secret"), filepath.Join(dir, "site", "link.png")); err != nil {
		t.Fatal(err)
	}
	files, err := Find(filepath.Join(dir, "site", "export.txt"), ".xml", isExport)
	if err != nil {
		t.Fatal(err)
	}
	for name, opens := range map[string]bool{"a.png": true, "../secret": false, "link.png": false, ".": false} {
		file, err := files[0].Opener(func(*url.URL) []string { return []string{name} })("")
		if (err == nil) != opens {
			t.Errorf("%s: %v", name, err)
		}
		if err == nil {
			defer file.Close()
		}
	}
}
