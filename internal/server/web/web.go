// Package web is the site's pages.
package web

import (
	"time"

	"plaza/internal/server"
)

// Options configures the pages.
type Options struct {
	BaseURL      string
	RemoteImages bool
	Now          func() time.Time
}

// Mount adds the pages' routes.
func Mount(*server.Server, server.Features, Options) error { return nil }
