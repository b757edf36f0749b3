// Package install puts the site on a home screen: its manifest, its icons, and the service worker with the page
// that it shows offline.
package install

import (
	"encoding/json"
	"fmt"

	"plaza/internal/feature/media"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Media *media.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /manifest.webmanifest", server.Static, serveManifest)
	router.Handle("GET /offline", server.Static, serveOfflinePage)
	// A worker sees only the addresses below its own, so it cannot lie among the assets.
	router.Handle("GET /worker.js", server.Static, func(r *ui.Request) error {
		return r.Send("text/javascript; charset=utf-8", "no-cache", r.View().Assets.Content("install/worker.js"))
	})
	icons := newIcons(a.Media)
	for _, icon := range iconFiles {
		router.Handle("GET "+icon.path, server.Anonymous, icons.serve(icon))
	}
}

func serveManifest(r *ui.Request) error {
	v := r.View()
	var icons []map[string]string
	for _, icon := range iconFiles {
		if icon.purpose != "" {
			icons = append(icons, map[string]string{
				"src": v.IconURL(icon.path), "sizes": fmt.Sprintf("%dx%[1]d", icon.size), "type": "image/png",
				"purpose": icon.purpose,
			})
		}
	}
	manifest, err := json.Marshal(map[string]any{
		"id": "/", "start_url": "/", "scope": "/", "display": "standalone", "icons": icons,
		"name": v.Site.Name, "short_name": v.Site.Name, "description": v.Description(),
		"theme_color": ui.LightBar, "background_color": ui.LightBar,
	})
	if err != nil {
		return fmt.Errorf("encode the manifest: %w", err)
	}
	return r.Send("application/manifest+json", "private, no-cache", manifest)
}
