package app

import (
	"log/slog"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/cache"
	"plaza/internal/server"
	"plaza/internal/server/web"
)

// sharedPrefixes are where other programs had pages too, as Substack has its posts at /p/. The site answers "not
// found" for what is not its own there, and then a redirect applies.
var sharedPrefixes = []string{"/p/", "/pages/", "/series/", "/tags/"}

// routeFinder returns a function that reports whether the site has a route for a path. A command serves no pages, so it
// mounts them on a server of its own when it is first asked.
func (a *App) routeFinder(env Env) func(path string) bool {
	pages := sync.OnceValue(func() *server.Server {
		srv := server.New(server.Options{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()})
		srv.HandleHealth(a.DB.Ping)
		err := web.Mount(srv, a.Features, web.Options{
			BaseURL: "http://localhost", Now: env.Now, Caches: cache.NewGroup(nil),
		})
		if err != nil {
			panic(err) // the assets are part of the program
		}
		return srv
	})
	return func(path string) bool {
		for _, prefix := range sharedPrefixes {
			if strings.HasPrefix(path, prefix) {
				return false
			}
		}
		return strings.HasPrefix(path+"/", "/api/") || strings.HasPrefix(path, folder.Path) || pages().HasRoute(path)
	}
}
