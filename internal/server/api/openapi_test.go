package api_test

import (
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

func TestOpenAPIDocumentListsEveryRouteAndWhoMayCallIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	type operation struct {
		OperationID, Summary string
		Security             []map[string][]string
	}
	document := apptest.As[struct {
		Paths map[string]map[string]operation
	}](site.Visitor().Get("/openapi.json").Want(200))

	ids := map[string]bool{"": true}
	for _, route := range site.Routes {
		method, path, ours := strings.Cut(route.Pattern, " /api/v1")
		if !ours || path == "/openapi.json" {
			continue
		}
		op := document.Paths[path][strings.ToLower(method)]
		if ids[op.OperationID] || op.Summary == "" {
			t.Errorf("%s lacks a summary or an id of its own: %+v", route.Pattern, op)
		}
		ids[op.OperationID] = true
		apptest.Equal(t, route.Pattern+" needs a token", len(op.Security) == 1, route.Who >= server.Members)
	}
	described := 0
	for _, methods := range document.Paths {
		described += len(methods)
	}
	if described == 0 || described != len(ids)-1 {
		t.Errorf("%d operations are described and %d served", described, len(ids)-1)
	}
}

func TestAnswersAreUncachedJSONWhateverTheClientAsksFor(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy").WithHeader("Accept", "text/html").
		WithHeader("Content-Type", "application/x-www-form-urlencoded")
	answer := amy.Do("POST", "/posts", "\ufeff"+`{"title": "Sent by curl -d", "body": ""}`).Want(201)
	for name, want := range map[string]string{
		"Content-Type": "application/json", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
	} {
		apptest.Equal(t, name, answer.Header.Get(name), want)
	}
	missing := amy.Get("/posts/1")
	apptest.Are(t, "request id", []string{missing.Problem(404, "not_found").RequestID},
		missing.Header.Values("X-Request-Id")...)
}
