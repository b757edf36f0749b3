// Package api is the JSON API under /api/v1. Its handlers only translate
// between JSON and the services, and its OpenAPI document is made from them.
package api

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"plaza/internal/core/access"
	"plaza/internal/feature/account"
	"plaza/internal/server"
)

// Prefix is where the API lives.
const Prefix = "/api/v1"

// API is the routes under Prefix.
type API struct {
	server.Features

	server   *server.Server
	surface  *server.Surface
	huma     huma.API
	baseURL  string
	assetURL string // where public files are: the CDN, or else the site

	scopes    map[string]access.Scopes // by a route's pattern
	described atomic.Pointer[description]
}

// Mount adds the API's routes. baseURL is the site's public address.
func Mount(srv *server.Server, features server.Features, baseURL, assetURL string) *API {
	a := &API{Features: features, server: srv, baseURL: baseURL, assetURL: cmp.Or(assetURL, baseURL)}
	a.scopes = map[string]access.Scopes{}
	a.surface = &server.Surface{
		Identify: a.identify, Fail: writeProblem, Submission: submission, Repeats: a.Repeats, Captchas: a.Captchas,
	}
	a.huma = huma.NewAPI(huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI:        "3.1.0",
			Info:           &huma.Info{Title: "Plaza", Version: "1"},
			Servers:        []*huma.Server{{URL: Prefix}},
			OnAddOperation: []huma.AddOpFunc{describeIdempotencyKey, a.assignScope},
			Components: &huma.Components{SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "An access token or an API key"},
			}},
		},
		Formats:       map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat},
		DefaultFormat: "application/json",
	}, a)

	a.accountRoutes()
	a.recoveryRoutes()
	a.securityRoutes()
	a.apiKeyRoutes()
	a.peopleRoutes()
	a.mediaRoutes()
	a.fileRoutes()
	a.tierRoutes()
	a.subscriptionRoutes()
	a.billingRoutes()
	a.postRoutes()
	a.revisionRoutes()
	a.seriesRoutes()
	a.readershipRoutes()
	a.reactionRoutes()
	a.commentRoutes()
	a.markRoutes()
	a.forumRoutes()
	a.digestRoutes()
	a.dropRoutes()
	a.orderRoutes()
	a.deskRoutes()
	a.addressRoutes()
	a.linkRoutes()
	a.newsletterRoutes()
	a.feedRoutes()
	a.messageRoutes()
	a.notificationRoutes()
	a.moderationRoutes()
	a.siteRoutes()
	a.webhookRoutes()
	a.liveRoute()
	a.searchRoutes()
	a.describePostKey()

	a.file("GET "+Prefix+"/openapi.json", "application/json", a.documentJSON)
	a.file("GET /.well-known/jwks.json", "application/json", a.jwks)
	a.serve(server.Route{Pattern: "/api/", Who: server.Anonymous}, srv.NoRoute)
	return a
}

// identify reads only the bearer token, which may be an API key. The API ignores cookies, so no other
// site can make a browser call it in a member's name.
func (a *API) identify(r *http.Request) (access.Viewer, error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return access.Viewer{}, nil
	}
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return access.Viewer{}, account.ErrLoginEnded
	}
	token = strings.TrimSpace(token)
	if !strings.HasPrefix(token, account.APIKeyPrefix) {
		return a.Accounts.ViewerOfToken(r.Context(), token)
	}
	v, err := a.Accounts.ViewerOfAPIKey(r.Context(), token)
	if err != nil {
		return v, err
	}
	return v, a.requireScope(r, v)
}

// serve adds a route that bypasses Huma. An error is answered as a problem document.
func (a *API) serve(route server.Route, do func(http.ResponseWriter, *http.Request) error) {
	a.server.Handle(route, a.surface, withProblems(do))
}

func withProblems(do func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := do(w, r); err != nil {
			writeProblem(w, r, err)
		}
	}
}

// file adds a public route that the OpenAPI document does not list.
func (a *API) file(pattern, contentType string, body func(*http.Request) ([]byte, error)) {
	a.serve(server.Route{Pattern: pattern, Who: server.Anonymous}, func(w http.ResponseWriter, r *http.Request) error {
		b, err := body(r)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", contentType)
		server.Send(w, http.StatusOK, b)
		return nil
	})
}

// Handle implements huma.Adapter.
func (a *API) Handle(op *huma.Operation, handler func(huma.Context)) {
	who, _ := op.Metadata["who"].(server.Who)
	endsLogin, _ := op.Metadata["endsLogin"].(bool)
	route := server.Route{
		Pattern: op.Method + " " + Prefix + op.Path, Who: who, MaxBody: op.MaxBodyBytes, EndsLogin: endsLogin,
	}
	a.server.Handle(route, a.surface, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Cache-Control"] = []string{"no-store"}
		if op.RequestBody != nil {
			body, err := readJSON(w, r, op.MaxBodyBytes)
			if err != nil {
				writeProblem(w, r, err)
				return
			}
			// Every body is JSON, whatever a hasty `curl -d` calls it.
			r.Header.Set("Content-Type", "application/json")
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		buffer := replies.Get().(*bufferedReply)
		buffer.ResponseWriter = w
		handler(humago.NewContext(op, r, buffer))
		buffer.send()
	})
}

// ServeHTTP implements huma.Adapter.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.server.ServeHTTP(w, r) }

// submission finds the key of a write. A member's keys stay valid after their token is refreshed.
func submission(_ http.ResponseWriter, r *http.Request, route server.Route) (server.Submission, error) {
	s := server.Submission{Key: r.Header.Get(server.KeyHeader)}
	if s.Key == "" {
		return s, nil
	}
	if route.EndsLogin {
		s.Sender = r.Header.Get("Authorization")
	} else {
		s.Sender = "member " + server.Viewer(r.Context()).ID.String()
	}
	return s, nil
}

// describeIdempotencyKey adds the header to the OpenAPI document's entry for a write.
func describeIdempotencyKey(_ *huma.OpenAPI, op *huma.Operation) {
	if op.Method == http.MethodGet {
		return
	}
	op.Parameters = append(op.Parameters, &huma.Param{
		Name: server.KeyHeader, In: "header",
		Description: "A random value, such as a UUID. The same request with the same key gets the first answer",
		Schema:      &huma.Schema{Type: huma.TypeString, MinLength: new(server.MinKey), MaxLength: new(server.MaxKey)},
	})
}
