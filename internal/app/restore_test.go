package app_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/apptest"
)

func TestARestoreFillsAMediaFolderThatExists(t *testing.T) {
	s := startLocal(t)
	all := s.publishPhotos(2)
	file := filepath.Join(t.TempDir(), "site.tar.gz")
	s.must(s.backUp(file))
	for name, prepare := range map[string]func(media string) error{
		"empty":  func(media string) error { return os.Mkdir(media, 0o700) },
		"linked": func(media string) error { return os.Symlink(t.TempDir(), media) },
	} {
		into := s.settings
		into.Data = t.TempDir()
		media := filepath.Join(into.Data, "media")
		s.must(prepare(media))
		before, err := os.Lstat(media)
		s.must(err)
		s.must(restoreFile(t, into, commandEnv, file))
		after, err := os.Lstat(media)
		s.must(err)
		apptest.Equal(t, name+" is still in place", os.SameFile(before, after), true)
		s.Restart(func(c *apptest.Config) { c.Data = into.Data })
		s.wantServed(http.StatusOK, all)
	}
}

func TestARestoreAfterLosingTheDatabaseDestroysNothing(t *testing.T) {
	s := startLocal(t, apptest.Damaged) // the newer upload is left without a row
	all := s.publishPhotos(2)
	file := filepath.Join(t.TempDir(), "site.tar.gz")
	s.must(s.backUp(file))
	files, err := s.Files.List(t.Context(), "media/")
	s.must(err)
	s.publishPhotos(1)

	data, changed := s.settings.Data, files[0].Key
	original := string(apptest.File(t, filepath.Join(data, changed)))
	s.Restart(func(*apptest.Config) {
		s.must(os.Remove(filepath.Join(data, "plaza.db")))
		for _, name := range []string{changed, "plaza.db-wal"} {
			s.must(os.WriteFile(filepath.Join(data, name), []byte("the only copy"), 0o600))
		}
		s.must(restoreFile(t, s.settings, commandEnv, file))
	})
	s.wantServed(http.StatusOK, all)
	apptest.Equal(t, "files", s.countFiles("media/"), 3)
	apptest.Equal(t, "the changed file", string(apptest.File(t, filepath.Join(data, changed))), original)
	kept, err := filepath.Glob(filepath.Join(data, "before-restore-*"))
	if err != nil || len(kept) != 1 {
		t.Fatalf("kept: %v, %v", kept, err)
	}
	for _, name := range []string{changed, "plaza.db-wal"} {
		apptest.Equal(t, name, string(apptest.File(t, filepath.Join(kept[0], name))), "the only copy")
	}
}

func TestRestoringAnIncompleteArchiveSaysSo(t *testing.T) {
	s := startLocal(t)
	s.publishPhotos(2)
	file := filepath.Join(t.TempDir(), "site.tar.gz")
	s.must(s.backUp(file))
	mount := s.unmountMedia()
	apptest.Equal(t, "the backup fails", s.backUp(file) != nil, true)
	mount()
	for name, warns := range map[string]bool{file: false, file + ".incomplete": true} {
		env, log := loggingEnv()
		into := s.settings
		into.Data = t.TempDir()
		s.must(restoreFile(t, into, env, name))
		apptest.Contains(t, log.String(), "the archive is incomplete", warns)
		apptest.Contains(t, log.String(), "uploads=2", warns)
	}
}

func TestARestoredSiteDoesNotMailAListAgain(t *testing.T) {
	inbox := apptest.NewInbox(t)
	s := startLocal(t, inbox.Receive, apptest.WithoutWorkers)
	root := s.Admin("root")
	root.AddSubscribers("li@example.com")
	post := root.Publish("News")
	root.MailPost(post)
	file := filepath.Join(t.TempDir(), "site.tar.gz")
	s.must(s.backUp(file))
	s.Drain()
	inbox.One("li@example.com")

	into := s.settings
	into.Data = t.TempDir()
	s.must(restoreFile(t, into, commandEnv, file))
	s.Restart(func(c *apptest.Config) { c.Data = into.Data })
	s.Drain()
	apptest.Are(t, "mails after the restore", inbox.Empty())
	apptest.Equal(t, "why it is stopped", root.SignIn().Mailing(post).StopReason, "restore")
}
