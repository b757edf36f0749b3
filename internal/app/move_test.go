package app_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/blob/s3/s3test"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/ops"
)

// moving is an embedded site, and an empty database and bucket for it.
type moving struct {
	*apptest.Site

	t        *testing.T
	settings config.Settings
	to       ops.Destination
}

func startMoving(t *testing.T, opts ...apptest.Option) *moving {
	t.Helper()
	if !dbtest.OnPostgres() || s3test.URL() == "" {
		t.Skip("this test needs PLAZA_DATABASE_URL and PLAZA_S3_URL, which `make test-cluster` sets")
	}
	m := &moving{t: t, to: ops.Destination{DatabaseURL: dbtest.URL(t), S3URL: s3test.URL()}}
	m.Site = apptest.Start(t, append(opts, func(c *apptest.Config) {
		c.DatabaseURL, c.S3URL, c.ClusterSettings, c.SecretKey = "", "", config.ClusterSettings{},
			"a secret of some length"
		m.settings = c.Settings
	})...)
	return m
}

func (m *moving) env() app.Env { return app.Env{Log: slog.New(slog.DiscardHandler), Now: m.Clock.Now} }

func (m *moving) stop() { apptest.Equal(m.t, "stop", m.Stop(), nil) }

// move calls meanwhile at each piece of the steps whose names start with step.
func (m *moving) move(step string, meanwhile func(interrupt func())) (ops.Moved, error) {
	ctx, interrupt := context.WithCancel(m.t.Context())
	defer interrupt()
	return ops.Move(ctx, m.settings, m.env(), m.to, func(name string, _ int) func(int) {
		return func(int) {
			if meanwhile != nil && strings.HasPrefix(name, step) {
				meanwhile(interrupt)
			}
		}
	})
}

func (m *moving) mustMove() ops.Moved {
	m.t.Helper()
	moved, err := m.move("", nil)
	if err != nil {
		m.t.Fatal(err)
	}
	return moved
}

func (m *moving) refused(reason string) {
	m.t.Helper()
	_, err := m.move("", nil)
	apptest.Contains(m.t, fmt.Sprint(err), reason, true)
}

// arrive starts the site on its destination, without its data folder.
func (m *moving) arrive() {
	m.Restart(func(c *apptest.Config) { c.Data, c.DatabaseURL, c.S3URL = m.t.TempDir(), m.to.DatabaseURL, m.to.S3URL })
}

func (m *moving) wantHalfMoved() {
	m.t.Helper()
	site, err := app.Start(m.t.Context(), config.Settings{Data: m.t.TempDir(), DatabaseURL: m.to.DatabaseURL},
		config.ServerSettings{Listen: "127.0.0.1:0", Role: "all"}, m.env())
	if err == nil {
		err = site.Stop()
	}
	if !errors.Is(err, db.ErrHalfMoved) {
		m.t.Errorf("starting a server on half a copy: %v", err)
	}
}

func (m *moving) atDestination(statements string) {
	m.t.Helper()
	conn, err := dbtest.Connect(m.t.Context(), m.to.DatabaseURL)
	if err == nil {
		_, err = conn.Exec(m.t.Context(), statements)
		err = errors.Join(err, conn.Close(m.t.Context()))
	}
	apptest.Equal(m.t, statements, err, nil)
}

// contents returns the hash of each file in a folder, by name.
func contents(t *testing.T, folder string) map[string][sha256.Size]byte {
	t.Helper()
	hashes := map[string][sha256.Size]byte{}
	apptest.Equal(t, "walk", filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		hashes[path] = [sha256.Size]byte{}
		if err == nil && !entry.IsDir() {
			hashes[path] = sha256.Sum256(apptest.File(t, path))
		}
		return err
	}), nil)
	return hashes
}

func TestAnInterruptedMoveEndsWithTheSameSite(t *testing.T) {
	t.Parallel()
	m := startMoving(t, apptest.WithoutWorkers)
	admin, amy, bob := m.Admin("root"), m.Seller("amy"), m.Member("bob")
	browser, photo := amy.Browser(), picturetest.JPEG(t, 600, 400, 1)
	public := amy.Publish("周末露营", apptest.JSON{"cover_id": amy.Upload("image", photo).ID, "tags": []string{"camping"}})
	private := amy.Publish("Diary", apptest.JSON{"cover_id": amy.Upload("image", photo).ID, "visibility": "private"})
	amy.Upload("avatar", photo)
	bob.Follow(amy)
	bob.Put(public.Path() + "/like")
	bob.Put(public.Path() + "/bookmark")
	amy.Reply(bob.Comment(public, "Tab\tand \\N"), "Thanks 🏕")
	bob.Say(amy, "Hello")
	bob.Do("POST", "/reports", apptest.JSON{"target_type": "post", "target_id": public.ID, "reason": "Spam"}).Want(201)
	admin.Do("POST", "/admin/rules", apptest.JSON{"kind": "word", "pattern": "casino", "hold": true}).Want(201)
	sale, link := amy.Sell(2), amy.Shorten("https://example.com/")
	held := bob.Buy(sale)
	m.Click(link).Want(302)
	secret := apptest.As[struct{ Secret string }](bob.Do("POST", "/me/totp",
		apptest.JSON{"password": apptest.Password})).Secret
	code := func() string {
		m.Clock.Advance(30 * time.Second)
		code, err := totp.GenerateCode(secret, m.Clock.Now())
		apptest.Equal(t, "code", err, nil)
		return code
	}
	bob.Do("POST", "/me/totp/enable", apptest.JSON{"totp": code()}).Want(200)
	m.Restart(func(c *apptest.Config) { c.BaseURL = "http://plaza.test" }) // which saves the click
	m.Drain()
	admin.Comment(public, "Its event is still in the outbox")

	public, private = amy.Read(public), amy.Read(private)
	answers := func() (all []string) {
		for _, path := range []string{
			public.Path(), public.Path() + "/comments", "/me", "/conversations", "/links", "/tags/hot",
			"/users/amy/followers",
		} {
			all = append(all, amy.Get(path).Want(200).Body)
		}
		for _, address := range []string{public.CoverURL, private.CoverURL} {
			all = append(all, amy.At("GET", strings.TrimPrefix(address, "http://plaza.test"), nil).Want(200).Body)
		}
		return append(all, admin.Get("/admin/reports").Want(200).Body, bob.Get("/me/bookmarks").Want(200).Body)
	}
	pending := func() []int {
		return []int{
			m.Rows("outbox WHERE id > 0"), m.Rows("outbox WHERE id < 0"),
			m.Rows("notifications WHERE actor_id = $1", admin.ID),
		}
	}
	answered, waiting := answers(), pending()

	m.refused("stop it first")
	m.stop()
	source := contents(t, m.settings.Data)
	for _, step := range []string{"Copying and verifying files", "Copying rows", "Verifying rows", "Indexing"} {
		if _, err := m.move(step, func(interrupt func()) { interrupt() }); !errors.Is(err, context.Canceled) {
			t.Errorf("interrupted in %q: %v", step, err)
		}
		m.wantHalfMoved()
	}
	moved := m.mustMove()
	apptest.Equal(t, "a second move", m.mustMove(), moved)
	apptest.Equal(t, "mismatches", moved.Mismatches, 0)

	m.arrive() // the end of the test runs its check
	apptest.Equal(t, "the source", contents(t, m.settings.Data), source)
	apptest.Are(t, "answers, to the old tokens and addresses", answers(), answered...)
	apptest.Are(t, "events, schedules and their effects", pending(), waiting...)
	apptest.Are(t, "search", bob.Titles("/search?q=露营"), public.Title)
	browser.Get("/settings").Want(200)
	bob.Do("POST", "/auth/refresh", apptest.JSON{"refresh_token": bob.Tokens.Refresh}).Want(200)
	bob.Do("POST", "/auth/login", apptest.JSON{"login": "bob", "password": apptest.Password, "totp": code()}).Want(200)
	m.Click(link).Want(302)
	m.Clock.Advance(time.Hour)
	m.Drain()
	apptest.Are(t, "the notification and the expired hold",
		[]int{
			m.Rows("notifications WHERE actor_id = $1", admin.ID),
			m.Rows("orders WHERE id = $1 AND state = 'expired'", held.ID),
		}, waiting[2]+1, 1)

	m.refused("another server is using this database")
	m.stop()
	m.refused("been used there")
	m.Restart()
}

func TestAMoveTakesWhatACrashLeftInTheLogAndTablesItNeverHeardOf(t *testing.T) {
	t.Parallel()
	m := startMoving(t)
	amy := m.Member("amy")
	p := amy.Publish("Only in the log")
	const tables = `CREATE TABLE zebras (id BIGINT PRIMARY KEY, "order" BOOLEAN, note TEXT, data BYTEA);
		CREATE TABLE apples (zebra BIGINT REFERENCES zebras (id))`
	for statement := range strings.SplitSeq(tables+
		`; INSERT INTO zebras VALUES (1, NULL, NULL, NULL), (2, TRUE, '', x''); INSERT INTO apples VALUES (2)`, ";") {
		m.Exec(statement)
	}
	m.atDestination(tables)
	m.Drain()
	crashed := t.TempDir()
	for _, name := range []string{"plaza.db", "plaza.db-wal"} {
		apptest.Equal(t, name,
			os.WriteFile(filepath.Join(crashed, name), apptest.File(t, filepath.Join(m.settings.Data, name)), 0o600),
			nil)
	}
	m.settings.Data, m.to.S3URL = crashed, ""
	source := contents(t, crashed)
	m.mustMove()
	apptest.Equal(t, "the source", contents(t, crashed), source)
	m.arrive()
	apptest.Equal(t, "title", amy.Read(p).Title, p.Title)
	apptest.Are(t, "NULL and empty values", []int{
		m.Rows(`zebras WHERE num_nulls("order", note, data) = 3`),
		m.Rows(`zebras JOIN apples ON zebra = id WHERE "order" AND note = '' AND data = ''`),
	}, 1, 1)
}

func TestAMoveNoticesEveryDifference(t *testing.T) {
	t.Parallel()
	m := startMoving(t)
	amy := m.Member("amy")
	picture := amy.Upload("image", picturetest.JPEG(t, 60, 40, 1))
	amy.Publish("Tents", apptest.JSON{"cover_id": picture.ID})
	content := amy.At("GET", picture.URL, nil).Body
	files, err := m.Files.List(t.Context(), "media/")
	apptest.Equal(t, "list", err, nil)
	m.stop()
	m.mustMove()

	m.atDestination(`
		CREATE FUNCTION garble() RETURNS TRIGGER LANGUAGE plpgsql AS 'BEGIN NEW.title = ''Tints''; RETURN NEW; END';
		CREATE TRIGGER garble BEFORE INSERT ON post_texts FOR EACH ROW EXECUTE FUNCTION garble()`)
	m.refused("the table post_texts differs from its copy (1 rows, and 1 in the copy)")
	m.wantHalfMoved()
	m.atDestination("DROP FUNCTION garble CASCADE")

	setBio := func(bio string) {
		a, err := app.Open(t.Context(), m.settings, m.env())
		if err != nil {
			t.Fatal(err)
		}
		dbtest.Exec(t, a.DB, "UPDATE members SET bio = $1", bio)
		apptest.Equal(t, "close", a.Close(), nil)
	}
	_, err = m.move("Indexing", func(func()) { setBio("\xff") })
	apptest.Contains(t, fmt.Sprint(err), "another command has changed the site", true)
	m.refused("where id is " + amy.ID + ", bio has a NUL or invalid UTF-8")
	setBio("Changed since")

	bucket, err := s3.Open(t.Context(), m.to.S3URL)
	if err != nil {
		t.Fatal(err)
	}
	defer bucket.Close()
	for _, f := range files {
		zeros := filepath.Join(t.TempDir(), "zeros")
		apptest.Equal(t, "damage",
			errors.Join(os.WriteFile(zeros, make([]byte, f.Size), 0o600), bucket.Put(t.Context(), f.Key, zeros, "")),
			nil)
	}
	apptest.Equal(t, "files", m.mustMove().Files, len(files))
	m.arrive()
	apptest.Equal(t, "bio", amy.Me().Bio, "Changed since")
	apptest.Equal(t, "picture", amy.At("GET", "/media/"+picture.ID, nil).Body, content)
}

func TestAMoveLeavesOtherSitesAlone(t *testing.T) {
	t.Parallel()
	first, second := startMoving(t), startMoving(t)
	first.Member("amy").Upload("avatar", picturetest.JPEG(t, 60, 40, 1))
	second.Member("bob")
	first.stop()
	second.stop()
	first.mustMove()
	own, settings := second.to, second.settings

	second.to.DatabaseURL = first.to.DatabaseURL
	second.refused("holds another site")
	second.to = ops.Destination{DatabaseURL: own.DatabaseURL, S3URL: first.to.S3URL}
	second.refused("another site's files")
	second.to = own
	for secret, want := range map[string]error{
		"": keyring.ErrSecretMissing, "not the secret at all": keyring.ErrSecretWrong,
	} {
		second.settings.SecretKey = secret
		second.refused(want.Error())
	}
	second.settings = settings

	// A site that was only started may be replaced, but not once it has a member.
	second.arrive()
	second.Member("cat")
	second.stop()
	second.refused("holds another site")
	second.atDestination("TRUNCATE members CASCADE")
	second.mustMove()
	second.arrive()
	first.arrive()
	apptest.Are(t, "members",
		[]int{first.Rows("members WHERE username = 'amy'"), second.Rows("members WHERE username = 'bob'")}, 1, 1)
}
