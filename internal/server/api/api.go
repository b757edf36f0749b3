// Package api is the JSON API under /api/v1. Its handlers only translate
// between JSON and the services, and its OpenAPI document is made from them.
package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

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
}

// Mount adds the API's routes. baseURL is the site's public address.
func Mount(srv *server.Server, features server.Features, baseURL, assetURL string) *API {
	a := &API{Features: features, server: srv, baseURL: baseURL, assetURL: cmp.Or(assetURL, baseURL)}
	a.surface = &server.Surface{
		Identify: a.identify, Fail: writeProblem, Submission: submission, Repeats: a.Repeats, Captchas: a.Captchas,
	}
	a.huma = huma.NewAPI(huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI:        "3.1.0",
			Info:           &huma.Info{Title: "Plaza", Version: "1"},
			Servers:        []*huma.Server{{URL: Prefix}},
			OnAddOperation: []huma.AddOpFunc{describeKey},
			Components: &huma.Components{SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", BearerFormat: "JWT"},
			}},
		},
		Formats:       map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat},
		DefaultFormat: "application/json",
	}, a)

	a.accountRoutes()
	a.recoveryRoutes()
	a.securityRoutes()
	a.peopleRoutes()
	a.mediaRoutes()
	a.fileRoutes()
	a.postRoutes()
	a.reactionRoutes()
	a.commentRoutes()
	a.dropRoutes()
	a.orderRoutes()
	a.linkRoutes()
	a.feedRoutes()
	a.messageRoutes()
	a.notificationRoutes()
	a.moderationRoutes()
	a.siteRoutes()
	a.liveRoute()
	a.searchRoutes()
	a.describeKey()

	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(a.huma.OpenAPI()) })
	a.plain("GET "+Prefix+"/openapi.json", func(*http.Request) ([]byte, error) { return document() })
	a.plain("GET /.well-known/jwks.json", a.jwks)
	srv.Handle(server.Route{Pattern: "/api/", Who: server.Anonymous}, a.surface,
		func(w http.ResponseWriter, r *http.Request) {
			writeProblem(w, r, srv.NoRoute(w, r))
		})
	return a
}

// identify reads only the bearer token. The API ignores cookies, so no other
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
	return a.Accounts.ViewerOfToken(r.Context(), strings.TrimSpace(token))
}

// plain adds a JSON route that the OpenAPI document does not list.
func (a *API) plain(pattern string, body func(*http.Request) ([]byte, error)) {
	a.file(pattern, "application/json", body)
}

// file is plain for any type.
func (a *API) file(pattern, contentType string, body func(*http.Request) ([]byte, error)) {
	a.server.Handle(server.Route{Pattern: pattern, Who: server.Anonymous}, a.surface,
		func(w http.ResponseWriter, r *http.Request) {
			b, err := body(r)
			if err != nil {
				writeProblem(w, r, err)
				return
			}
			w.Header().Set("Content-Type", contentType)
			server.Send(w, http.StatusOK, b)
		})
}

// operation describes one route of the API.
type operation struct {
	id, route string // route is a method and a path below Prefix
	who       server.Who
	summary   string
	status    int   // of success, if not 200, or 204 without a body
	maxBody   int64 // if not server.MaxBody
	endsLogin bool
}

// reply is a response with a body.
type reply[T any] struct {
	Body T
}

// none is a request without input, or a response without a body.
type none = struct{}

func handle[In, Out any](a *API, op operation, handler func(context.Context, access.Viewer, *In) (*Out, error)) {
	method, path, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: path, Summary: op.summary, DefaultStatus: op.status,
		Tags: []string{strings.Split(path, "/")[1]}, MaxBodyBytes: cmp.Or(op.maxBody, server.MaxBody),
		Metadata: map[string]any{"who": op.who, "endsLogin": op.endsLogin},
	}
	switch {
	case op.who >= server.Members:
		described.Security = []map[string][]string{{"token": {}}}
	case op.who == server.Anyone:
		described.Security = []map[string][]string{{}, {"token": {}}}
	}
	huma.Register(a.huma, described, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, server.Viewer(ctx), in)
		if err != nil {
			return nil, explain(ctx, err)
		}
		return out, nil
	})
}

// toggle adds the idempotent PUT and DELETE that switch something on and off.
func toggle[In, Out any](
	a *API, verb, path, object string, set func(context.Context, access.Viewer, *In, bool) (*Out, error),
) {
	noun := object[strings.LastIndexByte(object, ' ')+1:]
	for _, side := range []struct{ method, verb string }{{http.MethodPut, verb}, {http.MethodDelete, "un" + verb}} {
		handle(a, operation{
			id: side.verb + "-" + noun, route: side.method + " " + path, who: server.Members,
			summary: strings.ToUpper(side.verb[:1]) + side.verb[1:] + " " + object,
		}, func(ctx context.Context, v access.Viewer, in *In) (*Out, error) {
			return set(ctx, v, in, side.method == http.MethodPut)
		})
	}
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
		held := replies.Get().(*bufferedReply)
		held.ResponseWriter = w
		handler(humago.NewContext(op, r, held))
		held.send()
	})
}

// ServeHTTP implements huma.Adapter.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.server.ServeHTTP(w, r) }
