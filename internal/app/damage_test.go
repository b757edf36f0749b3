package app_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/db"
	"plaza/internal/ops"
	"plaza/internal/ops/archive"
)

// damagedCopies returns data folders that each hold the site's database with another kind of damage.
func (s *localSite) damagedCopies() (folders []string) {
	for _, damage := range []struct {
		tree  string
		spoil func(page []byte)
	}{
		{"post_texts", func(page []byte) { clear(page) }},
		{"media_by_owner", func(page []byte) { // a sound, empty leaf: only the full check misses its entries
			clear(page)
			page[0], page[5] = 0x0a, byte(len(page)>>8)
		}},
	} {
		file := s.snapshot()
		conn, err := sql.Open("sqlite", file)
		s.must(err)
		var root, size int
		err = conn.QueryRowContext(s.t.Context(),
			"SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = $1", damage.tree).
			Scan(&root, &size)
		s.must(errors.Join(err, conn.Close()))
		content := apptest.File(s.t, file)
		damage.spoil(content[(root-1)*size : root*size])
		s.must(os.WriteFile(file, content, 0o600))
		folders = append(folders, filepath.Dir(file))
	}
	return folders
}

func TestADamagedDatabaseDoesNotReplaceABackup(t *testing.T) {
	s := startLocal(t)
	s.publishPhotos(1)
	file := filepath.Join(t.TempDir(), "site.tar.gz")
	s.must(s.backUp(file))
	good := apptest.File(t, file)
	for _, folder := range s.damagedCopies() {
		settings := s.settings
		settings.Data = folder
		s.must(os.CopyFS(filepath.Join(folder, "media"), os.DirFS(filepath.Join(s.settings.Data, "media"))))
		apptest.Contains(t, fmt.Sprint(settings.VerifyDatabase(t.Context())), "the database is damaged", true)
		err := ops.Backup(t.Context(), settings, commandEnv, file, quietly)
		apptest.Contains(t, fmt.Sprint(err), "the database is damaged", true)
		apptest.Equal(t, "the good archive is in place", bytes.Equal(apptest.File(t, file), good), true)
	}
}

func TestAnArchiveOfADamagedDatabaseIsNotRestored(t *testing.T) {
	s := startLocal(t)
	s.publishPhotos(1)
	for _, folder := range s.damagedCopies() {
		var packed bytes.Buffer
		s.must(archive.Pack(t.Context(), &packed, archive.Label{}, os.DirFS(folder), func(int) {}, db.FileName))
		file, into := filepath.Join(t.TempDir(), "site.tar.gz"), s.settings
		s.must(os.WriteFile(file, packed.Bytes(), 0o600))
		into.Data = t.TempDir()
		err := restoreFile(t, into, commandEnv, file)
		apptest.Contains(t, fmt.Sprint(err), "the database is damaged", true)
		apptest.Contains(t, fmt.Sprint(into.RequireSite()), "there is no site", true)
	}
}
