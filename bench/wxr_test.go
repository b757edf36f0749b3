package bench

import (
	"path/filepath"
	"testing"

	"plaza/internal/importer/exportdir/exporttest"
	"plaza/internal/importer/source"
	"plaza/internal/importer/wordpress"
)

func TestTheGeneratedExportIsReadWithoutLoss(t *testing.T) {
	written := writeWXR(filepath.Join(t.TempDir(), "a.xml"), "a", func(posts, _ int) bool { return posts == 20 })
	comments := 0
	for _, p := range exporttest.Read(t, wordpress.Open, written.path, source.Options{}).Exactly(t, 20) {
		comments += len(p.Comments)
		if p.Body == "" || len(p.Losses) > 0 {
			t.Errorf("post %s is %q, and loses %s", p.Key, p.Body, p.Lost())
		}
	}
	if comments == 0 || comments != written.comments {
		t.Errorf("read %d comments of %d", comments, written.comments)
	}
}
