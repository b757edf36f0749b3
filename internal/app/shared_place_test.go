package app_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"filippo.io/age"

	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/blob/s3/s3test"
	"plaza/internal/ops"
)

func TestARestoreFromASharedPlaceNeverGuessesTheSite(t *testing.T) {
	key, err := age.GenerateX25519Identity()
	apptest.Equal(t, "making a key", err, nil)
	to, identity := cmp.Or(s3test.URL(), t.TempDir()), filepath.Join(t.TempDir(), "key.txt")
	s := startScheduled(t, to, func(c *apptest.Config) { c.BackupRecipients = []string{key.Recipient().String()} })
	s.must(os.WriteFile(identity, []byte(key.String()), 0o600))
	s.Admin("root")
	s.amy.Publish("Ours")
	ours := s.after(0).Good

	s.Restart(func(c *apptest.Config) { c.Data = t.TempDir() })
	s.Admin("other")
	theirs := s.after(time.Hour).Good
	s.must(s.Stop())

	opts := ops.RestoreOptions{From: to, Identity: identity}
	refusal := fmt.Sprint(s.restore(t.TempDir(), opts))
	for _, part := range []string{
		"several sites", ours.Name + `  "Plaza", run by "root"`, theirs.Name + `  "Plaza", run by "other"`,
	} {
		apptest.Contains(t, refusal, part, true)
	}

	opts.Replace = true
	s.must(os.WriteFile(filepath.Join(s.settings.Data, "plaza.db"), []byte("damaged"), 0o600))
	s.must(s.restore(s.settings.Data, opts))
	s.Restart(func(c *apptest.Config) { c.Data = s.settings.Data })
	apptest.Are(t, "posts", s.Visitor().Titles("/posts"), "Ours")
}

func TestARestoredCopyLeavesItsOriginalsArchivesAlone(t *testing.T) {
	to, trial := t.TempDir(), t.TempDir()
	s := startScheduled(t, to)
	for range 3 {
		s.after(day)
	}
	originals := s.files(to)
	s.must(s.restore(trial, ops.RestoreOptions{From: to}))
	s.Restart(func(c *apptest.Config) { c.Data = trial })
	var own []string
	for range 4 {
		own = append(own, s.after(200*day).Good.Name)
	}
	apptest.Are(t, "archives", s.files(to), slices.Concat(originals, own[1:])...)

	s.must(s.Stop())
	for data, want := range map[string]string{s.settings.Data: originals[2], trial: own[3]} {
		done, err := ops.Restore(t.Context(), config.Settings{Data: data}, commandEnv,
			ops.RestoreOptions{From: to, Replace: true}, quietly)
		s.must(err)
		apptest.Equal(t, "its own latest", filepath.Base(done.From), want)
	}

	// A newer archive that cannot be read may be the one that is meant.
	s.must(os.WriteFile(filepath.Join(to, "plaza-99990101T000000.000Z.tar.gz"), []byte("torn"), 0o600))
	apptest.Contains(t, fmt.Sprint(s.restore(trial, ops.RestoreOptions{From: to, Replace: true})), "damaged", true)
	s.Restart()
}

func TestTheDoctorAndThePageLookForTheLastGoodBackup(t *testing.T) {
	to := filepath.Join(t.TempDir(), "disk", "plaza")
	s := startScheduled(t, to, apptest.Damaged, func(c *apptest.Config) { c.FFmpeg, c.NATSURL = "off", "" })
	s.publishPhotos(1)
	browser := s.Admin("root").Browser()
	serving := config.ServerSettings{Listen: s.Address}
	serving.BackupTo, serving.BackupEvery = to, "24h"
	wantProblem := func(part string) {
		t.Helper()
		failed, said := examine(t, s.settings, serving)
		apptest.Are(t, said, slices.Compact(failed), "PLAZA_BACKUP_TO")
		apptest.Contains(t, said, part, true)
	}

	wantProblem("Create the folder, or mount its disk")
	apptest.Contains(t, s.after(0).Last.Failure, "Create the folder", true)
	apptest.Contains(t, browser.WithHeader("Accept-Language", "zh").Get("/admin/backups").Body, "请创建", true)
	s.must(os.MkdirAll(to, 0o700))
	good := s.after(time.Hour).Good
	failed, said := examine(t, s.settings, serving)
	apptest.Are(t, said, failed)

	s.must(os.RemoveAll(to))
	s.must(os.RemoveAll(filepath.Join(s.settings.Data, "backups")))
	wantProblem("no longer there: " + to + "/" + good.Name)
	page := browser.Get("/admin/backups").Want(http.StatusOK).Body
	apptest.Contains(t, page, "was not found in its place", true)
	apptest.Contains(t, page, "Verified", false)

	s.Exec("UPDATE media SET bytes = bytes + $1", int64(1)<<55)
	wantProblem("The next backup does not fit")
}
