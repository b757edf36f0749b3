package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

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
		out := &reply[List[To]]{Body: List[To]{Items: each(list.Items, convert)}}
		if list.Next != "" {
			out.Body.NextCursor = &list.Next
		}
		return out, nil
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
