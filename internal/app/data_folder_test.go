package app_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/db"
)

// loggingEnv is commandEnv with a log that can be read once the command has ended.
func loggingEnv() (app.Env, *strings.Builder) {
	log := new(strings.Builder)
	return app.Env{Log: slog.New(slog.NewTextHandler(log, nil)), Now: time.Now}, log
}

func TestNoEmptySiteStartsWhereADatabaseWasLost(t *testing.T) {
	t.Parallel()
	for left, want := range map[string]string{
		"plaza.db.rescued-7": "plaza.db.rescued-7. Stop any server",
		"media/005/5/a.jpg":  "holds a site's uploads",
	} {
		settings := config.Settings{Data: t.TempDir()}
		file := filepath.Join(settings.Data, left)
		apptest.Equal(t, "folder", os.MkdirAll(filepath.Dir(file), 0o700), nil)
		apptest.Equal(t, "file", os.WriteFile(file, []byte("x"), 0o600), nil)

		_, serveErr := app.Start(t.Context(), settings, config.ServerSettings{Listen: "127.0.0.1:0"}, commandEnv)
		_, openErr := app.Open(t.Context(), settings, commandEnv)
		for _, err := range []error{serveErr, openErr, settings.RequireSite(), settings.VerifyDatabase(t.Context())} {
			apptest.Contains(t, fmt.Sprint(err), want, true)
		}
		_, err := os.Stat(filepath.Join(settings.Data, db.FileName))
		apptest.Equal(t, "no database was made", os.IsNotExist(err), true)
	}
}

func TestARescuedCopyBesideADatabaseIsNamed(t *testing.T) {
	s := startLocal(t)
	s.must(os.Rename(s.snapshot(), filepath.Join(s.settings.Data, "plaza.db.rescued-7")))
	env, log := loggingEnv()
	a, err := app.OpenExisting(t.Context(), s.settings, env)
	s.must(err)
	s.must(a.Close())
	apptest.Contains(t, log.String(), "plaza.db.rescued-7", true)
}

func TestAServerWithoutItsUploadsWarns(t *testing.T) {
	const warning = "the media folder is missing or empty"
	s := startLocal(t)
	s.publishPhotos(1)
	s.Restart()
	apptest.Contains(t, s.Log(), warning, false)
	mount := s.unmountMedia()
	defer mount()
	s.Restart()
	apptest.Contains(t, s.Log(), warning, true)
}
