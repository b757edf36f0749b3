package app_test

import (
	"fmt"
	"testing"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/db/dbtest"
)

func TestAnImageLimitAboveTheDecodersIsRefused(t *testing.T) {
	settings := config.Settings{Data: dbtest.Folder(t)}
	settings.MaxImageSize = "101MB"
	_, err := app.Open(t.Context(), settings, commandEnv)
	apptest.Contains(t, fmt.Sprint(err), "PLAZA_MAX_IMAGE_SIZE may be at most 100 MB", true)
	apptest.Start(t, func(c *apptest.Config) { c.MaxImageSize = "100MB" })
}
