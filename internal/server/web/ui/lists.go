package ui

import (
	"context"
	"fmt"
	"io"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/feature/social"
	"plaza/internal/server"
)

// NextPage returns the address of the page that a cursor starts, or "".
func (r *Request) NextPage(cursor string) string {
	if cursor == "" {
		return ""
	}
	query := r.HTTP.URL.Query()
	query.Set("cursor", cursor)
	return r.HTTP.URL.EscapedPath() + "?" + query.Encode()
}

// List is one page of a list. More is the next page's address, or empty.
type List[T any] struct {
	Items []T
	More  string
}

// Paged returns a service's page of a list, with the address of the next.
func Paged[T any](r *Request, list page.List[T]) List[T] {
	return List[T]{list.Items, r.NextPage(list.Next)}
}

func (l List[T]) IsEmpty() bool { return len(l.Items) == 0 && l.More == "" }

// Loader is a service's method that loads one page of a list.
type Loader[T any] = func(context.Context, access.Viewer, page.Request) (page.List[T], error)

// Download is the handler of a file that a service writes for the viewer.
func Download(name string, write func(context.Context, access.Viewer, io.Writer) error) Handler {
	return func(r *Request) error {
		server.SendDownload(r.W, r.HTTP, name, func(out io.Writer) error { return write(r.Ctx, r.Viewer, out) })
		return nil
	}
}

// ListPage is the handler of a page that shows only a list.
func ListPage[T any](load Loader[T], content func(*View, List[T]) templ.Component) Handler {
	return func(r *Request) error {
		list, err := load(r.Ctx, r.Viewer, r.Paging())
		if err != nil {
			return fmt.Errorf("load the list: %w", err)
		}
		return r.Render(content(r.View(), Paged(r, list)))
	}
}

// PersonListPage is ListPage for a list that belongs to the member in the path.
func PersonListPage[T any](
	load func(context.Context, access.Viewer, *social.Person, page.Request) (page.List[T], error),
	content func(*View, *social.Person, List[T]) templ.Component,
) Handler {
	return func(r *Request) error {
		person, err := r.Person()
		if err != nil {
			return err
		}
		list, err := load(r.Ctx, r.Viewer, person, r.Paging())
		if err != nil {
			return fmt.Errorf("load the member's list: %w", err)
		}
		return r.Render(content(r.View(), person, Paged(r, list)))
	}
}
