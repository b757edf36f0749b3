package app_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/ops"
	"plaza/internal/ops/archive"
)

var commandEnv = app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now}

// localSite lives in its data folder, whatever servers the tests have.
type localSite struct {
	*apptest.Site

	t        *testing.T
	settings config.Settings
	amy      *apptest.Client
}

func startLocal(t *testing.T, opts ...apptest.Option) *localSite {
	t.Parallel()
	s := &localSite{t: t}
	s.Site = apptest.Start(t, append(opts, func(c *apptest.Config) {
		c.DatabaseURL, c.S3URL, c.RedisURL = "", "", ""
		s.settings = c.Settings
	})...)
	s.amy = s.Member("amy")
	return s
}

func (s *localSite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// publishPhotos returns the addresses of so many new public files.
func (s *localSite) publishPhotos(n int) (addresses []string) {
	for range n {
		photo := s.amy.Upload("image", picturetest.JPEG(s.t, 60, 40, 1))
		cover := s.amy.Publish("Photo", apptest.JSON{"cover_id": photo.ID}).CoverURL
		addresses = append(addresses, strings.TrimPrefix(cover, s.URL))
	}
	return addresses
}

func (s *localSite) wantServed(status int, addresses []string) {
	s.t.Helper()
	for _, address := range addresses {
		s.Visitor().At("GET", address, nil).Want(status)
	}
}

func (s *localSite) repair(force bool) error {
	found, err := s.Checks.Run(s.t.Context())
	s.must(err)
	return ops.Repair(s.t.Context(), s.App, found, force)
}

func (s *localSite) backUp(file string) error {
	return ops.Backup(s.t.Context(), s.settings, commandEnv, file, quietly)
}

func (s *localSite) unmountMedia() (mount func()) {
	media := filepath.Join(s.settings.Data, "media")
	s.must(errors.Join(os.Rename(media, media+"-away"), os.Mkdir(media, 0o700)))
	return func() { s.must(errors.Join(os.Remove(media), os.Rename(media+"-away", media))) }
}

// useDatabase restarts the site on a copy of a database.
func (s *localSite) useDatabase(file string) {
	s.Restart(func(*apptest.Config) {
		s.must(os.WriteFile(filepath.Join(s.settings.Data, db.FileName), apptest.File(s.t, file), 0o600))
	})
}

func (s *localSite) snapshot() string {
	file := filepath.Join(s.t.TempDir(), db.FileName)
	s.must(db.Snapshot(s.t.Context(), s.settings.Data, file))
	return file
}

func (s *localSite) countFiles(prefix string) int {
	files, err := s.Files.List(s.t.Context(), prefix)
	s.must(err)
	return len(files)
}

func TestARepairWithAnOlderDatabaseDestroysNothing(t *testing.T) {
	s := startLocal(t)
	all := s.publishPhotos(1)
	older := s.snapshot()
	all = append(all, s.publishPhotos(2)...)
	newer := s.snapshot()

	s.useDatabase(older)
	apptest.Contains(t, fmt.Sprint(s.repair(false)), "knows nothing of 2 of the 3", true)
	apptest.Equal(t, "files after the refusal", s.countFiles("media/"), 3)
	s.must(s.repair(true))
	apptest.Are(t, "files in place and aside", []int{s.countFiles("media/"), s.countFiles("set-aside/")}, 1, 2)
	_, err := s.Media.PutBack(t.Context())
	s.must(err)
	apptest.Equal(t, "files after undoing", s.countFiles("media/"), 3)

	s.must(s.repair(true))
	s.useDatabase(newer)
	s.must(s.repair(false))
	s.wantServed(http.StatusOK, all)
	apptest.Equal(t, "files still aside", s.countFiles("set-aside/"), 0)
}

func TestUploadsComeBackWithTheirDisk(t *testing.T) {
	s := startLocal(t)
	all := s.publishPhotos(2)
	mount := s.unmountMedia()
	apptest.Contains(t, fmt.Sprint(s.repair(false)), "is the media folder mounted", true)
	mount()
	s.wantServed(http.StatusOK, all)

	for name, notice := range map[string]func(){
		"a repair":      func() { s.must(s.repair(false)) },
		"the collector": func() { s.Clock.Advance(61 * time.Minute); s.Drain() },
	} {
		mount = s.unmountMedia()
		s.must(s.repair(true))
		s.must(s.repair(false))
		s.Clock.Advance(48 * time.Hour)
		s.Drain()
		s.wantServed(http.StatusNotFound, all)
		mount()
		notice()
		t.Log("after", name)
		s.wantServed(http.StatusOK, all)
	}
}

func TestAGoodBackupIsNeverReplacedByAWorseOne(t *testing.T) {
	s := startLocal(t)
	older := s.snapshot()
	s.publishPhotos(2)
	file := filepath.Join(t.TempDir(), "site.tar.gz")
	copiesOf := func(content []byte) (n int) {
		names, err := filepath.Glob(file + "*")
		s.must(err)
		for _, name := range names {
			if bytes.Equal(apptest.File(t, name), content) {
				n++
			}
		}
		return n
	}
	s.must(s.backUp(file))
	first := apptest.File(t, file)
	s.must(s.backUp(file))
	apptest.Equal(t, "copies of an archive that a whole one follows", copiesOf(first), 0)

	good := apptest.File(t, file)
	s.unmountMedia()
	apptest.Contains(t, fmt.Sprint(s.backUp(file)), "2 uploads lack their files", true)
	apptest.Equal(t, "the good archive is in place", bytes.Equal(apptest.File(t, file), good), true)
	apptest.File(t, file+".incomplete")

	s.must(s.repair(true))
	s.must(s.backUp(file))
	apptest.Equal(t, "copies of the last archive with the lost files", copiesOf(good), 1)

	good = apptest.File(t, file)
	s.useDatabase(older)
	s.must(s.backUp(file))
	apptest.Equal(t, "copies of an archive that is newer than the database", copiesOf(good), 1)
}

func TestABackupHoldsNothingToSignInWith(t *testing.T) {
	s := startLocal(t, apptest.WithoutWorkers)
	s.Verify(s.amy)
	browser := s.amy.Browser()
	s.Visitor().Do("POST", "/auth/codes", apptest.JSON{"purpose": "reset", "to": "amy@example.com"}).Want(204)
	queueNotices(t, s.Site, s.amy, 1)
	file, unpacked := filepath.Join(t.TempDir(), "site.tar.gz"), t.TempDir()
	s.must(s.backUp(file))
	s.must(archive.Unpack(t.Context(), bytes.NewReader(apptest.File(t, file)), unpacked, func(int) {}))
	content := apptest.File(t, filepath.Join(unpacked, db.FileName))

	rows, err := s.DB.QueryContext(t.Context(), `
		SELECT purpose, material FROM keys UNION ALL SELECT 'code hash', hash FROM codes
		UNION ALL SELECT CASE WHEN expires_at - created_at > 86400000 THEN 'notice' ELSE 'code letter' END, sealed
		FROM letters`)
	s.must(err)
	defer rows.Close()
	held := map[string]bool{}
	for rows.Next() {
		var name string
		var secret []byte
		s.must(rows.Scan(&name, &secret))
		held[name] = bytes.Contains(content, secret[len(secret)-16:])
	}
	s.must(rows.Err())
	apptest.Equal(t, "what the archive holds", held, map[string]bool{
		"access-token": false, "ticket": false, "code": false, "captcha": false, "media": false, "upload": false,
		"pass": false, "code hash": false, "code letter": false, "cursor": true, "seal": true, "notice": true,
	})

	into := s.settings
	into.Data = t.TempDir()
	s.must(restoreFile(t, into, commandEnv, file))
	s.Restart(func(c *apptest.Config) { c.Data = into.Data })
	s.amy.Get("/me").Want(http.StatusUnauthorized)
	browser.Get("/notifications").Want(http.StatusOK)
	apptest.Equal(t, "letters that the restored site sends", len(s.Mails("amy@example.com")), 1)
}

func TestAnArchiveWithSigningKeysRestoresWithoutThem(t *testing.T) {
	s := startLocal(t)
	var packed bytes.Buffer
	s.must(archive.Pack(t.Context(), &packed, archive.Label{}, os.DirFS(filepath.Dir(s.snapshot())), func(int) {},
		db.FileName))
	file, into := filepath.Join(t.TempDir(), "site.tar.gz"), s.settings
	s.must(os.WriteFile(file, packed.Bytes(), 0o600))
	into.Data = t.TempDir()
	s.must(restoreFile(t, into, commandEnv, file))
	s.Restart(func(c *apptest.Config) { c.Data = into.Data })
	s.amy.Get("/me").Want(http.StatusUnauthorized)
	s.amy.SignIn().Get("/me").Want(http.StatusOK)
}

func TestTheSecretKeyCanBeChangedAndRemoved(t *testing.T) {
	t.Parallel()
	const first, second = "the first secret of this site", "the second secret of this site"
	var settings config.Settings
	secrets := func(previous, secret string) apptest.Option {
		return func(c *apptest.Config) {
			c.PreviousSecretKey, c.SecretKey = previous, secret
			settings = c.Settings
		}
	}
	site := apptest.Start(t, secrets("", first), apptest.WithoutWorkers)
	amy := site.Member("amy")
	browser := amy.Browser()
	queueNotices(t, site, amy, 1)

	site.Restart(secrets(first, second))
	amy.Get("/me").Want(http.StatusUnauthorized)
	amy = amy.SignIn()
	site.Restart(secrets(first, second))
	amy.Get("/me").Want(http.StatusOK)
	for _, wrong := range [][2]string{{"", first}, {"no secret of this site", first}} {
		settings.PreviousSecretKey, settings.SecretKey = wrong[0], wrong[1]
		_, err := app.Open(t.Context(), settings, commandEnv)
		apptest.Contains(t, fmt.Sprint(err), "is not the value", true)
	}

	site.Restart(secrets(second, ""))
	site.Restart(secrets("", ""))
	browser.Get("/notifications").Want(http.StatusOK)
	apptest.Equal(t, "letters that were sealed under the first secret", len(site.Mails("amy@example.com")), 1)
}

func TestAServerWhoseDatabaseIsDeletedSaysSoAndSavesACopy(t *testing.T) {
	t.Parallel()
	settings := config.Settings{Data: t.TempDir()}
	site, err := app.Start(t.Context(), settings, config.ServerSettings{Listen: "127.0.0.1:0"}, commandEnv)
	if err != nil {
		t.Fatal(err)
	}
	status := func(method, path, body string) int {
		request, err := http.NewRequestWithContext(t.Context(), method, site.URL+path, bytes.NewBufferString(body))
		apptest.Equal(t, "request", err, nil)
		request.Header.Set("Content-Type", "application/json")
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	signUp := func(name string) int {
		body := fmt.Sprintf(`{"username": %q, "email": "%[1]s@example.com", "password": %q}`, name, apptest.Password)
		return status("POST", "/api/v1/accounts", body)
	}
	apptest.Equal(t, "a write before", signUp("amy"), http.StatusCreated)
	main := filepath.Join(settings.Data, db.FileName)
	if errors.Join(os.Remove(main), os.Remove(main+"-wal"), os.Remove(main+"-shm")) != nil {
		apptest.Equal(t, "stop", site.Stop(), nil)
		t.Skip("this system does not delete open files")
	}
	apptest.Equal(t, "readiness", status("GET", "/readyz", ""), http.StatusServiceUnavailable)
	apptest.Equal(t, "a write after", signUp("bob"), http.StatusServiceUnavailable)
	apptest.Contains(t, fmt.Sprint(site.Stop()), "deleted or replaced", true)

	apptest.Equal(t, "rename", os.Rename(fmt.Sprintf("%s.rescued-%d", main, os.Getpid()), main), nil)
	rescued := apptest.Start(t, func(c *apptest.Config) { c.Data, c.DatabaseURL = settings.Data, "" })
	apptest.Are(t, "members", []int{rescued.Rows("members WHERE username = 'amy'"), rescued.Rows("members")}, 1, 1)
}

func TestOnlyOneRepairRunsAtATime(t *testing.T) {
	settings := config.Settings{Data: t.TempDir()}
	unlock, err := datadir.LockRepairs(settings.Data)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { apptest.Equal(t, "unlocking", unlock(), nil) }()
	_, err = datadir.LockRepairs(settings.Data)
	apptest.Contains(t, fmt.Sprint(err), "another repair is running", true)
}

func TestTheFirstSecretKeyReplacesTheSigningKeys(t *testing.T) {
	s := startLocal(t, func(c *apptest.Config) { c.SecretKey = "" })
	browser := s.amy.Browser()
	s.Restart(func(c *apptest.Config) { c.SecretKey = "the first secret of this site" })
	s.amy.Get("/me").Want(http.StatusUnauthorized)
	browser.Get("/notifications").Want(http.StatusOK)
	refreshed := s.Visitor().Do("POST", "/auth/refresh", apptest.JSON{"refresh_token": s.amy.Tokens.Refresh})
	amy := s.amy.WithTokens(apptest.As[apptest.Tokens](refreshed.Want(http.StatusOK)))
	s.Restart()
	amy.Get("/me").Want(http.StatusOK)
}
