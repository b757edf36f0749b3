package app_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/blob/s3/s3test"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/ops"
	"plaza/internal/ops/archive"
)

const day = 24 * time.Hour

// startScheduled leaves it to the test to say when the schedule looks at the clock.
func startScheduled(t *testing.T, to string, opts ...apptest.Option) *localSite {
	return startLocal(t, append(opts, apptest.WithoutWorkers, func(c *apptest.Config) {
		c.BackupTo, c.BackupEvery = to, "24h"
	})...)
}

// after moves the clock, takes what is then due, and returns the status of the last plan.
func (s *localSite) after(d time.Duration) upkeep.Status {
	s.t.Helper()
	s.Clock.Advance(d)
	s.must(s.Upkeep.RunDue(s.t.Context()))
	statuses, err := s.Upkeep.Statuses(s.t.Context())
	s.must(err)
	return statuses[len(statuses)-1]
}

func (s *localSite) files(folder string) []string {
	s.t.Helper()
	names, err := filepath.Glob(filepath.Join(folder, "*"))
	s.must(err)
	return apptest.Pluck(names, filepath.Base)
}

func (s *localSite) restore(data string, opts ops.RestoreOptions) error {
	into, env := s.settings, commandEnv
	into.Data, env.Now = data, s.Clock.Now
	_, err := ops.Restore(s.t.Context(), into, env, opts, quietly)
	return err
}

func TestABackupOfTheDatabaseIsTakenDailyAcrossRestartsAndRestoresBesideTheUploads(t *testing.T) {
	s := startScheduled(t, "")
	photos, copies := s.publishPhotos(1), filepath.Join(s.settings.Data, "backups")
	apptest.Equal(t, "copies of a new site", len(s.after(0).Runs), 0)
	s.Clock.Advance(40 * time.Minute)
	s.Restart()
	first := s.after(21 * time.Minute).Good
	apptest.Are(t, "copies", s.files(copies), first.Name)
	s.Restart()
	apptest.Equal(t, "copies within a day", len(s.after(23*time.Hour).Runs), 1)
	apptest.Equal(t, "copies after a day", len(s.after(time.Hour).Runs), 2)

	unpacked := t.TempDir()
	s.must(archive.Unpack(t.Context(), bytes.NewReader(apptest.File(t, filepath.Join(copies, first.Name))), unpacked,
		func(int) {}))
	apptest.Are(t, "its content", s.files(unpacked), db.FileName)
	opened := dbtest.Open(t, db.Options{Folder: unpacked, Now: s.Clock.Now, Log: commandEnv.Log})
	apptest.Equal(t, "its signing keys",
		dbtest.Count(t, opened, "SELECT count(*) FROM keys WHERE purpose NOT IN ('cursor', 'seal')"), 0)

	s.amy.SignIn().Publish("Later")
	s.must(s.Stop())
	apptest.Contains(t, fmt.Sprint(s.restore(s.settings.Data, ops.RestoreOptions{From: copies})), "--replace", true)
	s.must(s.restore(s.settings.Data, ops.RestoreOptions{From: copies, Replace: true}))
	apptest.Are(t, "what was set aside", s.files(filepath.Join(s.settings.Data, "before-restore-*")), db.FileName)
	s.Restart()
	apptest.Are(t, "posts", s.Visitor().Titles("/posts"), "Photo")
	s.wantServed(http.StatusOK, photos)
	apptest.Equal(t, "the restored site goes on", s.after(0).Failing(), false)
	apptest.Equal(t, "and keeps the copy that it came from", len(s.files(copies)), 3)
}

func TestAScheduledArchiveUnderConcurrentWritesRestoresFromABucket(t *testing.T) {
	bucket := s3test.URL()
	if bucket == "" {
		t.Skip("this test needs PLAZA_S3_URL; see scripts/services")
	}
	key, err := age.GenerateX25519Identity()
	apptest.Equal(t, "making a key", err, nil)
	s := startScheduled(t, bucket, func(c *apptest.Config) { c.BackupRecipients = []string{key.Recipient().String()} })
	photos, crowd, photo := s.publishPhotos(2), s.Crowd(3), picturetest.JPEG(t, 60, 40, 1)

	busy, stop := context.WithCancel(t.Context())
	warm := make(chan struct{}, len(crowd))
	var status upkeep.Status
	apptest.Together(len(crowd)+1, func(i int) {
		if i == len(crowd) {
			defer stop()
			<-warm
			status = s.after(0)
			return
		}
		for n := 0; busy.Err() == nil; n++ {
			p := crowd[i].Publish("Busy", apptest.JSON{"cover_id": crowd[i].Upload("image", photo).ID})
			if crowd[i].Comment(p, "Busy"); n%2 == 1 {
				crowd[i].Delete(p.Path())
			} else if n == 2 {
				warm <- struct{}{}
			}
		}
	})
	if status.Good == nil || !strings.HasSuffix(status.Good.Name, ".tar.gz.age") {
		t.Fatalf("got %+v", status.Runs)
	}

	into, identity := t.TempDir(), filepath.Join(t.TempDir(), "key.txt")
	apptest.Contains(t, fmt.Sprint(s.restore(into, ops.RestoreOptions{From: bucket})), "--identity", true)
	s.must(os.WriteFile(identity, []byte(key.String()+"\n"), 0o600))
	named := strings.Replace(bucket, "?", "/"+status.Good.Name+"?", 1)
	s.must(s.restore(into, ops.RestoreOptions{From: named, Identity: identity}))
	s.Restart(func(c *apptest.Config) { c.Data = into })
	mismatches, err := s.Checks.Run(t.Context())
	s.must(err)
	apptest.Equal(t, "what plaza check finds", len(mismatches), 0)
	s.wantServed(http.StatusOK, photos)
	apptest.Equal(t, "the crowd's posts", slices.Contains(s.Visitor().Titles("/posts"), "Busy"), true)

	latest := s.after(0).Good
	store, err := s3.Connect(bucket)
	s.must(err)
	defer store.Close()
	s.must(store.Delete(t.Context(), latest.Name))
	site, serving := config.Settings{Data: into}, config.ServerSettings{Listen: s.Address}
	site.FFmpeg, serving.BackupTo = "off", bucket
	failed, said := examine(t, site, serving)
	apptest.Are(t, said, failed, "PLAZA_BACKUP_TO")
	apptest.Contains(t, said, "no longer there: "+store.Place()+latest.Name, true)
}

func TestABackupThatFailsIsToldOnceADayAndDeletesNothing(t *testing.T) {
	to := filepath.Join(t.TempDir(), "disk")
	s := startScheduled(t, to, apptest.Damaged)
	root := s.Admin("root")
	s.Verify(root)
	s.publishPhotos(1)
	good := s.after(0).Good
	alerts := func() (notifications, mails int) {
		return s.Rows("notifications WHERE kind = 'backup_failed'"), len(s.Mails("root@example.com"))
	}

	media := filepath.Join(s.settings.Data, "media")
	s.must(os.Rename(media, media+"-unmounted"))
	apptest.Contains(t, s.after(day).Last.Failure, "is the media folder mounted?", true)
	apptest.Equal(t, "runs before the retry", len(s.after(time.Minute).Runs), 2)
	s.must(os.Rename(media+"-unmounted", media))
	apptest.Are(t, "archives", s.files(to), good.Name)

	s.must(os.Rename(to, to+"-unmounted"))
	s.must(os.Mkdir(to, 0o700))
	apptest.Contains(t, s.after(time.Hour).Last.Failure, "is its disk mounted?", true)
	apptest.Are(t, "files on the mount point", s.files(to))
	notifications, mails := alerts()
	apptest.Are(t, "notifications and mails", []int{notifications, mails}, 1, 1)
	browser := root.Browser()
	for _, part := range []string{"The last backup failed", "is its disk mounted?", good.Name} {
		apptest.Contains(t, browser.Get("/admin/backups").Want(http.StatusOK).Body, part, true)
	}
	apptest.Contains(t, browser.Get("/notifications").Body, "A backup has failed", true)
	s.after(day)
	_, mails = alerts()
	apptest.Equal(t, "mails on the next day", mails, 1)

	s.must(os.Remove(to))
	s.must(os.Rename(to+"-unmounted", to))
	s.amy.Browser().Do("POST", "/admin/backups", url.Values{}).Want(http.StatusForbidden)
	for range 2 {
		browser.Do("POST", "/admin/backups", url.Values{}).Want(http.StatusSeeOther)
	}
	latest := s.after(0).Good
	apptest.Are(t, "archives after two presses", s.files(to), good.Name, latest.Name)
	readiness, err := s.Upkeep.Readiness(t.Context())
	s.must(err)
	apptest.Equal(t, "readiness", readiness,
		upkeep.Readiness{TakesBackups: true, LastArchive: latest.At})

	s.Exec("UPDATE members SET role = 'member' WHERE id = $1", root.ID)
	apptest.Contains(t, browser.Get("/notifications").Body, "A backup has failed", false)
}

func TestABackupClearsUpAfterAKillAndThinsOnlyItsOwnFiles(t *testing.T) {
	to := t.TempDir()
	s := startScheduled(t, to)
	const foreign = "plaza-20200101T000000.000Z.tar.gz"
	s.must(os.WriteFile(filepath.Join(to, foreign), []byte("another site's"), 0o600))
	killed := s.after(0).Good
	s.Exec("UPDATE backup_runs SET state = 'running'")
	s.must(os.Rename(filepath.Join(to, killed.Name), filepath.Join(to, killed.Name+".part")))

	pinned := s.after(time.Second).Good
	apptest.Are(t, "files after a kill", s.files(to), foreign, pinned.Name)
	apptest.Equal(t, "alerts", s.Rows("notifications"), 0)
	s.Exec("DELETE FROM backups") // as a repair does that finds uploads lost
	want := []string{foreign, pinned.Name}
	s.after(200 * day)
	for range 3 {
		want = append(want, s.after(200*day).Good.Name)
	}
	apptest.Are(t, "files", s.files(to), want...)
}

func TestBackupsAreThinnedByAge(t *testing.T) {
	t.Parallel()
	for kind, oldest := range map[upkeep.Kind]time.Duration{upkeep.Database: 21 * day, upkeep.Archive: 154 * day} {
		var kept []upkeep.Run
		now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		for range 400 * 4 {
			now = now.Add(6 * time.Hour)
			kept = slices.Insert(kept, 0, upkeep.Run{Kind: kind, At: now})
			outdated := upkeep.Outdated(kept, now)
			kept = slices.DeleteFunc(kept, func(r upkeep.Run) bool { return slices.Contains(outdated, r) })
		}
		for back := range 7 {
			date := now.AddDate(0, 0, -back).Format(time.DateOnly)
			if !slices.ContainsFunc(kept, func(r upkeep.Run) bool { return r.At.Format(time.DateOnly) == date }) {
				t.Errorf("%s: none is left of %s", kind, date)
			}
		}
		if age := now.Sub(kept[len(kept)-1].At); age < oldest || age > oldest*4/3 || len(kept) > 20 {
			t.Errorf("%s: %d are kept, and the oldest is %s old", kind, len(kept), age)
		}
	}
}
