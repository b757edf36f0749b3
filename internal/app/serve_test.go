package app_test

import (
	"log/slog"
	"testing"
	"time"

	"go.uber.org/goleak"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/infra/db/dbtest"
)

func TestMain(m *testing.M) {
	// The highlighter's library keeps a clock, which stops by itself a little later.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

func TestAStartThatFailsLateLetsGoOfEverything(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	settings := config.Settings{Data: t.TempDir(), DatabaseURL: dbtest.URL(t)}
	env := app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now}
	server := config.ServerSettings{Listen: "127.0.0.1:0", MetricsListen: "no port"}
	_, err := app.Start(t.Context(), settings, server, env)
	if err == nil {
		t.Fatal("it started")
	}
	site, err := app.Start(t.Context(), settings, config.ServerSettings{Listen: "127.0.0.1:0"}, env)
	if err != nil {
		t.Fatal(err)
	}
	if err := site.Stop(); err != nil {
		t.Error(err)
	}
}
