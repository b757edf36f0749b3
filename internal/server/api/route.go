package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/server"
)

// operation describes one route of the API.
type operation struct {
	id, route string // route is a method and a path below Prefix
	who       server.Who
	summary   string
	status    int   // of success, if not 200, or 204 without a body
	maxBody   int64 // if not server.MaxBody
	endsLogin bool
}

// These describe a route by who may call it.
func anonymous(id, route, summary string) operation {
	return newOperation(server.Anonymous, id, route, summary)
}
func forAnyone(id, route, summary string) operation {
	return newOperation(server.Anyone, id, route, summary)
}
func forMembers(id, route, summary string) operation {
	return newOperation(server.Members, id, route, summary)
}
func forStaff(id, route, summary string) operation {
	return newOperation(server.Staff, id, route, summary)
}
func forAdmins(id, route, summary string) operation {
	return newOperation(server.Admins, id, route, summary)
}

func newOperation(who server.Who, id, route, summary string) operation {
	return operation{id: id, route: route, who: who, summary: summary}
}

func (op operation) created() operation {
	op.status = http.StatusCreated
	return op
}

func (op operation) largeBody() operation {
	op.maxBody = server.MaxLargeBody
	return op
}

func (op operation) endingLogin() operation {
	op.endsLogin = true
	return op
}

// reply is a response with a body.
type reply[T any] struct {
	Body T
}

// none is a request without input, or a response without a body.
type none = struct{}

// withBody is the input of a route that takes only a body.
type withBody[T any] struct{ Body T }

// handler answers one route.
type handler[In, Out any] = func(context.Context, access.Viewer, *In) (*Out, error)

func handle[In, Out any](a *API, op operation, do handler[In, Out]) {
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
		out, err := do(ctx, server.Viewer(ctx), in)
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
		handle(a, forMembers(side.verb+"-"+noun, side.method+" "+path,
			strings.ToUpper(side.verb[:1])+side.verb[1:]+" "+object),
			func(ctx context.Context, v access.Viewer, in *In) (*Out, error) {
				return set(ctx, v, in, side.method == http.MethodPut)
			})
	}
}

// pathInput is the input of a route whose path names one thing: ByID, ByUsername or ByCode.
type pathInput[Key any] interface{ key() Key }

func (b ByID) key() id.ID        { return b.id() }
func (b ByUsername) key() string { return b.Username }
func (b ByCode) key() string     { return b.Code }

// doOn calls a service on what the path names, and answers 204.
func doOn[In pathInput[Key], Key any](do func(context.Context, access.Viewer, Key) error) handler[In, none] {
	return func(ctx context.Context, v access.Viewer, in *In) (*none, error) {
		return &none{}, do(ctx, v, (*in).key())
	}
}

// oneOn is doOn for a service that returns something to answer with.
func oneOn[In pathInput[Key], Key, From, To any](
	get func(context.Context, access.Viewer, Key) (From, error), convert func(From) To,
) handler[In, reply[To]] {
	return func(ctx context.Context, v access.Viewer, in *In) (*reply[To], error) {
		return oneOf(convert)(get(ctx, v, (*in).key()))
	}
}

// setOn is doOn for toggle.
func setOn[In pathInput[Key], Key any](
	set func(context.Context, access.Viewer, Key, bool) error,
) func(context.Context, access.Viewer, *In, bool) (*none, error) {
	return func(ctx context.Context, v access.Viewer, in *In, on bool) (*none, error) {
		return &none{}, set(ctx, v, (*in).key(), on)
	}
}

// oneOfViewer is the handler of something that needs nothing but the viewer.
func oneOfViewer[From, To any](
	get func(context.Context, access.Viewer) (From, error), convert func(From) To,
) handler[none, reply[To]] {
	return func(ctx context.Context, v access.Viewer, _ *none) (*reply[To], error) {
		return oneOf(convert)(get(ctx, v))
	}
}

// byIDWith is the input of a route about one thing that takes a body.
type byIDWith[T any] struct {
	ByID

	Body T
}

// byUsernameWith is the input of a route about one member that takes a body.
type byUsernameWith[T any] struct {
	ByUsername

	Body T
}

// madeOrFound answers 201 for something new, and 200 for what was there already.
type madeOrFound[T any] struct {
	Status int
	Body   T
}

func answer[T any](body T, fresh bool) *madeOrFound[T] {
	if fresh {
		return &madeOrFound[T]{Status: http.StatusCreated, Body: body}
	}
	return &madeOrFound[T]{Status: http.StatusOK, Body: body}
}
