package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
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
	return operation{id: id, route: route, who: server.Anonymous, summary: summary}
}
func forAnyone(id, route, summary string) operation {
	return operation{id: id, route: route, who: server.Anyone, summary: summary}
}
func forMembers(id, route, summary string) operation {
	return operation{id: id, route: route, who: server.Members, summary: summary}
}
func forStaff(id, route, summary string) operation {
	return operation{id: id, route: route, who: server.Staff, summary: summary}
}
func forAdmins(id, route, summary string) operation {
	return operation{id: id, route: route, who: server.Admins, summary: summary}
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

// describe returns the route's entry in the OpenAPI document, without its input and its responses.
func (op operation) describe() huma.Operation {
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
	return described
}

func handle[In, Out any](a *API, op operation, do handler[In, Out]) {
	huma.Register(a.huma, op.describe(), func(ctx context.Context, in *In) (*Out, error) {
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

// createdOrFound answers 201 for something new, and 200 for what was there already.
type createdOrFound[T any] struct {
	Status int
	Body   T
}

func answer[T any](body T, fresh bool) *createdOrFound[T] {
	if fresh {
		return &createdOrFound[T]{Status: http.StatusCreated, Body: body}
	}
	return &createdOrFound[T]{Status: http.StatusOK, Body: body}
}

// Paging is the query of every list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"100" default:"20"`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before"`
}

func (p Paging) request() page.Request { return page.Request{Limit: p.Limit, Cursor: p.Cursor} }

// List is one page.
type List[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page"`
}

// listOf returns a function that makes a reply of a service's page and error.
func listOf[From, To any](convert func(From) To) func(page.List[From], error) (*reply[List[To]], error) {
	return func(list page.List[From], err error) (*reply[List[To]], error) {
		if err != nil {
			return nil, err
		}
		return &reply[List[To]]{List[To]{Items: each(list.Items, convert), NextCursor: nonZero(list.Next)}}, nil
	}
}

// listOfViewer is the handler of a list that needs nothing but the viewer.
func listOfViewer[From, To any](
	list func(context.Context, access.Viewer, page.Request) (page.List[From], error), convert func(From) To,
) handler[Paging, reply[List[To]]] {
	return func(ctx context.Context, v access.Viewer, in *Paging) (*reply[List[To]], error) {
		return listOf(convert)(list(ctx, v, in.request()))
	}
}

// oneOf is listOf for a single thing.
func oneOf[From, To any](convert func(From) To) func(From, error) (*reply[To], error) {
	return func(item From, err error) (*reply[To], error) {
		if err != nil {
			return nil, err
		}
		return &reply[To]{Body: convert(item)}, nil
	}
}

// ByID is the path of a route about one thing.
type ByID struct {
	ID string `path:"id"`
}

// id gives 0 for a malformed id, which then is not found like any other.
func (b ByID) id() id.ID { return id.OrNone(b.ID) }

// wholeList is the handler of a list that is short enough for one page.
func wholeList[From, To any](
	list func(context.Context, access.Viewer) ([]From, error), convert func(From) To,
) handler[none, reply[List[To]]] {
	return func(ctx context.Context, v access.Viewer, _ *none) (*reply[List[To]], error) {
		all, err := list(ctx, v)
		return listOf(convert)(page.List[From]{Items: all}, err)
	}
}

// each converts a list, which is never null.
func each[From, To any](all []From, convert func(From) To) []To {
	out := make([]To, len(all))
	for i, one := range all {
		out[i] = convert(one)
	}
	return out
}

// nonZero returns nil for a zero value, which JSON shows as null or leaves out.
func nonZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// optional converts what may be nil.
func optional[From, To any](from *From, convert func(*From) To) *To {
	if from == nil {
		return nil
	}
	return new(convert(from))
}

// bodyOf unwraps what oneOf or listOf has made.
func bodyOf[T any](r *reply[T], err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return r.Body, nil
}
