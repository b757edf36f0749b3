//go:build e2e

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"plaza/internal/infra/picture/picturetest"
)

func TestTheProgramDecodesHEIC(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"blog/post.md":    {Data: []byte("# Photo\n\n![](photo.heic)\n")},
		"blog/photo.heic": {Data: picturetest.HEIC(t, picturetest.Quarters(128, 128), 0)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var printed []byte
	for _, args := range []string{
		"user add amy --email amy@example.com --password-stdin", "import posts --author amy blog",
	} {
		cmd := exec.Command("plaza", strings.Fields(args)...)
		cmd.Dir, cmd.Env, cmd.Stdin = folder, []string{}, strings.NewReader("correct horse\n")
		printed, err = cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", args, err, printed)
		}
	}
	if stored, _ := filepath.Glob(filepath.Join(folder, "plaza-data/media/*/*/*.jpg")); len(stored) == 0 {
		t.Errorf("no picture was stored: %s", printed)
	}
}
