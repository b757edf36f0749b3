package app_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"go.uber.org/goleak"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/db/dbtest"
)

func TestAnOpenSearchSettingThatCannotWorkIsRefused(t *testing.T) {
	refuses := func(database, address, reason string) {
		settings := config.Settings{Data: t.TempDir(), DatabaseURL: database}
		settings.OpenSearchURL = address
		_, err := app.Open(t.Context(), settings, app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now})
		if err == nil {
			t.Fatalf("it opened with %s", address)
		}
		apptest.Contains(t, err.Error(), reason, true)
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	refuses("", server.URL, "PLAZA_OPENSEARCH_URL needs PLAZA_DATABASE_URL")
	if dbtest.OnPostgres() {
		refuses(dbtest.URL(t), server.URL+"?prefix=A", "PLAZA_OPENSEARCH_URL: the prefix")
	}
}

func TestASiteLetsGoOfAnOpenSearchThatFails(t *testing.T) {
	if !dbtest.OnPostgres() {
		t.Skip("PLAZA_DATABASE_URL is not set")
	}
	ours := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, ours, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock")) })
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	site := apptest.Start(t, func(c *apptest.Config) { c.OpenSearchURL = server.URL })
	site.Visitor().Get("/search?q=tent").Want(200)
	apptest.Contains(t, site.Log(), "OpenSearch answered 404", true)
}
