package release_test

import (
	"log/slog"
	"testing"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/blob/s3/s3test"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/ops"
)

func TestAnOldFolderMovesStraightToACluster(t *testing.T) {
	if !dbtest.OnPostgres() || s3test.URL() == "" {
		t.Skip("this test needs PLAZA_DATABASE_URL and PLAZA_S3_URL, which `make test-cluster` sets")
	}
	eachRelease(t, func(t *testing.T, fixture string) {
		from := config.Settings{Data: unpack(t, fixture), SecretKey: secretKey, RemoteImages: "link"}
		to := ops.Destination{DatabaseURL: dbtest.URL(t), S3URL: s3test.URL()}
		s := startAfter(t, fixture) // it must stop before the destination is dropped
		env := app.Env{Log: slog.New(slog.DiscardHandler), Now: s.Clock.Now}
		moved, err := ops.Move(t.Context(), from, env, to, func(string, int) func(int) { return func(int) {} })
		must(t, err)
		apptest.Equal(t, "uploads that lack their files", moved.Mismatches, 0)

		s.resume(func(c *apptest.Config) { c.Data, c.DatabaseURL, c.S3URL = t.TempDir(), to.DatabaseURL, to.S3URL })
		s.wantOldAnswers(t)
		apptest.Equal(t, "target", s.Click(apptest.Link{Code: "open"}).Want(302).Header.Get("Location"),
			"https://example.com/open")
		if s.Rows("link_stats") == 0 || s.Rows("link_stats_rest") > 0 {
			t.Error("the old clicks are not in their quarter")
		}
	})
}
