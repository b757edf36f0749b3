package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/server"
)

// description is the OpenAPI document of a site with some parts switched off.
type description struct {
	off      []access.Part
	document *huma.OpenAPI
	json     func() ([]byte, error) // slow to make
}

// Document describes the API as the site offers it now. /api/v1/openapi.json and the reference at /developers both
// come from here. Callers share the result, and never modify it.
func (a *API) Document(ctx context.Context) (*huma.OpenAPI, error) {
	d, err := a.describe(ctx)
	if err != nil {
		return nil, err
	}
	return d.document, nil
}

func (a *API) documentJSON(r *http.Request) ([]byte, error) {
	d, err := a.describe(r.Context())
	if err != nil {
		return nil, err
	}
	return d.json()
}

func (a *API) describe(ctx context.Context) (*description, error) {
	site, err := a.Policy.Site(ctx)
	if err != nil {
		return nil, err
	}
	if last := a.described.Load(); last != nil && slices.Equal(last.off, site.Off) {
		return last, nil
	}
	document := *a.huma.OpenAPI()
	document.Paths, document.Webhooks = maps.Clone(document.Paths), maps.Clone(document.Webhooks)
	maps.DeleteFunc(document.Paths, func(path string, _ *huma.PathItem) bool { return !offers(site, path) })
	maps.DeleteFunc(document.Webhooks, func(event string, _ *huma.PathItem) bool {
		return strings.HasPrefix(event, "order.") && !site.Has(access.Drops)
	})
	d := &description{
		off: site.Off, document: &document,
		json: sync.OnceValues(func() ([]byte, error) { return json.Marshal(&document) }),
	}
	a.described.Store(d)
	return d, nil
}

// offers counts orders as a part of drops, although the routes of those that exist keep working.
func offers(site access.Site, path string) bool {
	parts := server.Route{Pattern: Prefix + path}.Parts()
	if strings.Contains(path, "/orders") {
		parts = append(parts, access.Drops)
	}
	return site.Has(parts...)
}
