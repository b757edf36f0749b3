//go:build e2e

package main

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/picture/picturetest"
)

// smallDisk returns a file system of its own. To mount one without privileges, it runs the
// test again in namespaces of its own, and returns "" to the test that only waited for that.
func smallDisk(t *testing.T) string {
	t.Helper()
	const inside, refused = "PLAZA_TEST_OWN_MOUNTS", "this system lets no test mount a tmpfs"
	if os.Getenv(inside) != "" {
		dir := t.TempDir()
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=128m"); err != nil {
			t.Skipf("%s: %v", refused, err)
		}
		t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
		return dir
	}
	self, err := os.Executable()
	must(t, err)
	again := exec.Command(self, "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env, again.SysProcAttr = append(os.Environ(), inside+"=1"), &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := again.CombinedOutput()
	switch t.Logf("%s", out); {
	case again.ProcessState == nil:
		t.Skipf("%s: %v", refused, err)
	case err == nil && strings.Contains(string(out), "--- SKIP"):
		t.SkipNow()
	}
	must(t, err)
	return ""
}

// fill takes all the room that is left, and returns the function that gives it back.
func fill(t *testing.T, disk string) (free func()) {
	t.Helper()
	ballast, err := os.CreateTemp(disk, "ballast")
	must(t, err)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	must(t, ballast.Close())
	return func() { must(t, os.Remove(ballast.Name())) }
}

func TestFullDiskRefusesWritesServesReadsAndRecovers(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	site := newEmbedded(t, func(c *apptest.Config) { c.Data = filepath.Join(disk, "data") })
	tr, picture := newTraffic(t, site.Site, 1, 10), picturetest.JPEG(t, 600, 400, 1)
	amy, browser := tr.creator, tr.creator.Browser()
	announce := func() apptest.Upload { // to whichever process serves when it is sent
		u := amy.Announce("image", len(picture))
		u.Upload.URL = strings.TrimPrefix(u.Upload.URL, site.URL)
		return u
	}
	stored, sent, announced, link := announce(), announce(), announce(), amy.Shorten("https://example.com/")
	amy.Transfer(stored, picture).Want(http.StatusOK)
	amy.Confirm(stored).Want(http.StatusOK)
	amy.Publish("Lighthouses", apptest.JSON{"media_ids": []string{stored.ID}})
	amy.Transfer(sent, picture).Want(http.StatusOK)
	site.Drain()
	s := site.launch()
	site.Address = s.address() // which takes all the site's clients there
	tr.aim(s.address())
	tr.start()
	tr.pass(200)

	free := fill(t, disk)
	full := func(r *apptest.Response) {
		t.Helper()
		apptest.Contains(t, r.Problem(http.StatusServiceUnavailable, "disk_full").Detail, "disk is full", true)
		apptest.Equal(t, "Retry-After", r.Header.Get("Retry-After"), "30")
	}
	eventually(t, "many writes to fail", func() bool { return tr.failed.Load() > 300 })
	full(amy.Do("POST", "/posts", apptest.JSON{"title": "Refused", "body": "Some words."}))
	full(amy.Transfer(announced, picture))
	full(amy.Confirm(sent))
	page := browser.Do("POST", "/p/"+tr.posts[0].ID+"/comments", url.Values{"body": {"What I typed"}}).
		Want(http.StatusServiceUnavailable)
	apptest.Contains(t, page.Body, "disk is full", true)
	apptest.Contains(t, page.Body, "What I typed", true)
	for _, path := range []string{
		"/posts", tr.posts[0].Path(), tr.posts[0].Path() + "/comments", "/feed/following", "/notifications",
		tr.drops[0].Path(),
	} {
		amy.Get(path).Want(http.StatusOK)
	}
	apptest.Are(t, "search", amy.Titles("/search?q=lighthouses"), "Lighthouses")
	for _, path := range []string{"/", "/p/" + tr.posts[0].ID, "/media/" + stored.ID, "/readyz"} {
		browser.At("GET", path, nil).Want(http.StatusOK)
	}
	site.Click(link).Want(http.StatusFound)
	failed := tr.failed.Load()

	free()
	tr.pass(200)
	tr.stop()
	amy.Transfer(announced, picture).Want(http.StatusOK)
	for _, upload := range []apptest.Upload{announced, sent} {
		apptest.Equal(t, "the upload", apptest.As[apptest.Media](amy.Confirm(upload).Want(http.StatusOK)).State,
			"ready")
	}
	eventually(t, "the click", func() bool { return apptest.As[apptest.Link](amy.Get(link.Path())).Clicks == 1 })
	must(t, s.terminate())
	must(t, s.wait())
	log := s.log.String()
	apptest.Contains(t, log, "disk is full", true)
	apptest.Contains(t, log, "status=500", false)
	if lines := strings.Count(log, "\n"); lines > 100 {
		t.Errorf("%d lines were logged:\n%s", lines, log)
	}
	t.Logf("%d writes were refused, and %d lines logged", failed, strings.Count(log, "\n"))

	site.Clock.Advance(time.Minute) // past the leases of the batches that could not be settled
	site.Restart()
	site.Drain()
	tr.verify(site.Address)
	apptest.Equal(t, "refused posts that were kept", site.Rows("post_texts WHERE title = 'Refused'"), 0)
	site.check()
}

func TestABackupLeavesTheDiskItsReserve(t *testing.T) {
	t.Parallel()
	small := smallDisk(t)
	if small == "" {
		return
	}
	// The uploads are on the small disk, and so is the folder in which their archive is put together.
	data, to := t.TempDir(), t.TempDir()
	must(t, os.Mkdir(filepath.Join(small, "media"), 0o700))
	must(t, os.Symlink(filepath.Join(small, "media"), filepath.Join(data, "media")))
	site := apptest.Start(t, apptest.WithoutWorkers, apptest.Damaged, func(c *apptest.Config) {
		c.Data, c.DatabaseURL, c.S3URL, c.RedisURL, c.BackupTo, c.BackupEvery = data, "", "", "", to, "24h"
	})
	site.Member("amy").Upload("image", picturetest.JPEG(t, 60, 40, 1))
	last := func() *upkeep.Run {
		must(t, site.Upkeep.RunDue(t.Context()))
		statuses, err := site.Upkeep.Statuses(t.Context())
		must(t, err)
		return statuses[1].Last
	}

	ballast := filepath.Join(small, "ballast")
	must(t, os.WriteFile(ballast, make([]byte, 120<<20), 0o600))
	apptest.Contains(t, last().Failure, "of room for the backup and for the site's reserve", true)
	must(t, os.Remove(ballast))
	site.Clock.Advance(time.Hour)
	run := last()
	apptest.Equal(t, run.Failure, run.State, upkeep.Good)
	left, err := filepath.Glob(filepath.Join(small, "media", ".*"))
	must(t, err)
	apptest.Are(t, "what is left beside the uploads", left)
}
