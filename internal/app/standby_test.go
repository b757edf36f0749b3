package app_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
)

func TestStandbysAreRefusedWithSQLite(t *testing.T) {
	t.Parallel()
	settings := config.Settings{Data: t.TempDir()}
	settings.DatabaseReplicaURLFile = filepath.Join(t.TempDir(), "url")
	err := os.WriteFile(settings.DatabaseReplicaURLFile, []byte("postgres://amy:hunter2@127.0.0.1:1/plaza\n"), 0o600)
	apptest.Equal(t, "writing the URL", err, nil)
	_, err = app.Open(t.Context(), settings, app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now})
	apptest.Contains(t, fmt.Sprint(err), "PLAZA_DATABASE_REPLICA_URL needs PLAZA_DATABASE_URL", true)

	settings, err = settings.WithSecrets()
	apptest.Equal(t, "reading the URL", err, nil)
	apptest.Equal(t, "its password in a message", settings.Redact("not hunter2"), "not [secret]")
}
