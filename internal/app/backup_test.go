package app_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/importer/plazaexport"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/ops"
	"plaza/internal/ops/archive"
)

func quietly(int64) func(int) { return func(int) {} }

func restoreFile(t *testing.T, into config.Settings, env app.Env, file string) error {
	_, err := ops.Restore(t.Context(), into, env, ops.RestoreOptions{From: file}, quietly)
	return err
}

func TestACommandDoesNotMigrateUnderAnOlderServer(t *testing.T) {
	t.Parallel()
	var settings config.Settings
	site := apptest.Start(t, func(c *apptest.Config) { c.DatabaseURL, c.S3URL = "", ""; settings = c.Settings })
	apptest.Equal(t, "going back a version", site.DB.Write(t.Context(), func(tx *db.Tx) error {
		_, err := tx.ExecContext(t.Context(),
			"DELETE FROM migrations WHERE version_id = (SELECT max(version_id) FROM migrations)")
		return err
	}), nil)
	env := app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now}
	err := ops.Backup(t.Context(), settings, env, filepath.Join(t.TempDir(), "site.tar.gz"), quietly)
	apptest.Contains(t, fmt.Sprint(err), "must first upgrade the database, but a Plaza server is using", true)
}

func TestABackupUnderConcurrentWritesRestoresTheSameSite(t *testing.T) {
	t.Parallel()
	var settings config.Settings
	site := apptest.Start(t, func(c *apptest.Config) {
		c.DatabaseURL, c.S3URL, c.SecretKey, c.BaseURL = "", "", "a secret of some length", "http://plaza.test"
		settings = c.Settings
	})
	local := func(address string) string { return strings.TrimPrefix(address, "http://plaza.test") }
	photo := picturetest.JPEG(t, 60, 40, 1)
	upload := func(member *apptest.Client) string {
		u := member.Announce("image", len(photo))
		u.Upload.URL = local(u.Upload.URL)
		member.Transfer(u, photo).Want(200)
		member.Confirm(u).Want(200)
		return u.ID
	}
	amy, crowd := site.Member("amy"), site.Crowd(3)
	p, link := amy.Publish("周末露营", apptest.JSON{"cover_id": upload(amy)}), amy.Shorten("https://example.com/")
	cover := amy.At("GET", local(p.CoverURL), nil).Want(200).Body

	env, file := app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now}, filepath.Join(t.TempDir(), "site.tar.gz")
	busy, stop := context.WithCancel(t.Context())
	warm := make(chan struct{}, len(crowd))
	apptest.Together(len(crowd)+1, func(i int) {
		if i == len(crowd) {
			<-warm
			apptest.Equal(t, "backup", ops.Backup(t.Context(), settings, env, file, quietly), nil)
			stop()
			return
		}
		for n := 0; busy.Err() == nil; n++ {
			other := crowd[i].Publish("Busy", apptest.JSON{"cover_id": upload(crowd[i])})
			if crowd[i].Comment(other, "Busy"); n%2 == 1 {
				crowd[i].Delete(other.Path())
			} else if n == 2 {
				warm <- struct{}{}
			}
		}
	})

	whole, into := apptest.File(t, file), settings
	into.Data = t.TempDir()
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for name, content := range map[string][]byte{
		"cut": whole[:len(whole)-4], "flipped": flipped, "empty": nil, "other": photo,
	} {
		bad := filepath.Join(t.TempDir(), name)
		err := errors.Join(os.WriteFile(bad, content, 0o600), restoreFile(t, into, env, bad))
		if !errors.Is(err, archive.ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := os.Stat(filepath.Join(into.Data, "plaza.db")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s left a database: %v", name, err)
		}
	}
	apptest.Equal(t, "restore", restoreFile(t, into, env, file), nil)
	for _, used := range []config.Settings{into, settings} {
		if err := restoreFile(t, used, env, file); err == nil {
			t.Errorf("restored over %s", used.Data)
		}
	}

	site.Restart(func(c *apptest.Config) { c.Data = into.Data }) // the end of the test runs its check
	refreshed := site.Visitor().Do("POST", "/auth/refresh", apptest.JSON{"refresh_token": amy.Tokens.Refresh})
	amy = amy.WithTokens(apptest.As[apptest.Tokens](refreshed.Want(200)))
	apptest.Are(t, "search, with the old login", amy.Titles("/search?q=露营"), p.Title)
	apptest.Equal(t, "cover", amy.At("GET", local(amy.Read(p).CoverURL), nil).Body, cover)
	site.Click(link).Want(302)
	for _, each := range apptest.All[apptest.Post](amy, "/posts") {
		amy.At("GET", local(each.CoverURL), nil).Want(200)
	}
}

func TestAMembersExportHasEverythingAndItsPostsReadBack(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	picture := amy.Upload("image", picturetest.JPEG(t, 60, 40, 1))
	p := amy.Publish(`露营: "a list" #1`, apptest.JSON{
		"body": "---\n![](" + picture.URL + ")\n", "tags": []string{"007", "CI/CD"}, "summary": "true",
	})
	amy.Publish("Secret", apptest.JSON{"visibility": "private"})
	amy.Comment(bob.Publish("Bob's own"), "My comment")
	amy.Follow(bob)
	bob.Say(amy, "A message")
	amy.Shorten("https://example.com/mine")

	body := amy.Get("/me/export").Want(200).Body
	files, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	folder := t.TempDir()
	if err != nil || os.CopyFS(folder, files) != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"comments.json": "My comment", "messages.json": "A message", "relations.json": "bob",
		"links.csv": "example.com/mine", "profile.json": "amy@example.com",
		"posts/" + p.ID + "/" + picture.ID + ".jpg": "\xff\xd8",
	} {
		apptest.Contains(t, string(apptest.File(t, filepath.Join(folder, name))), want, true)
	}
	from, err := plazaexport.Open(t.Context(), folder, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var read []source.Post
	for entry, err := range from.Entries {
		apptest.Are(t, entry.File, []error{err, entry.Err}, nil, nil)
		read = append(read, entry.Post)
	}
	apptest.Are[any](t, "the public post", []any{read[0].Wordings[0], read[0].Summary, read[0].Date.UTC()},
		source.Wording{Title: p.Title, Body: "---\n![](" + picture.ID + ".jpg)\n"}, "true", p.CreatedAt.UTC())
	apptest.Are(t, "its tags", read[0].Tags, p.Tags...)
	apptest.Are(t, "the private one", []string{read[1].Title, string(read[1].Visibility)}, "Secret", "private")
}
