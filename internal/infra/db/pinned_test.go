package db

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// A site that has run a migration never runs it again, so an edit would give old and new sites different schemas.
func TestNoMigrationChangesOnceItIsPinned(t *testing.T) {
	const list = "testdata/migrations.sum"
	sums, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	pinned := map[string]string{}
	for line := range strings.Lines(string(sums)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		pinned[name] = sum
	}
	files, err := fs.Glob(migrations, "migrations/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		source, err := migrations.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		// Git may check the files out with Windows' line ends.
		name, sum := path.Base(file), fmt.Sprintf("%x",
			sha256.Sum256([]byte(strings.ReplaceAll(string(source), "\r\n", "\n"))))
		switch want, ok := pinned[name]; {
		case !ok:
			t.Errorf("%s is new. Once it is final, add this line to %s:\n%s  %s", name, list, sum, name)
		case sum != want:
			t.Errorf("%s was edited. Restore it, and make the change in a new migration.", name)
		}
		delete(pinned, name)
	}
	for name := range pinned {
		t.Errorf("%s is gone, but sites have run it", name)
	}
}
