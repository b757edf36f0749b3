// Package developers is the reference of the API, which is rendered from its OpenAPI document.
package developers

import (
	"context"
	"fmt"
	"slices"

	"github.com/a-h/templ"
	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/fault"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const home = "/developers"

type Area struct {
	// Document describes the API as the site offers it now.
	Document func(context.Context) (*huma.OpenAPI, error)
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /developers", server.Anyone, a.page(showIntroduction))
	router.Handle("GET /developers/events", server.Anyone, a.page(showEvents))
	router.Handle("GET /developers/types/{type}", server.Anyone, a.page(showType))
	router.Handle("GET /developers/{subject}", server.Anyone, a.page(showSubject))
}

// page makes a handler of a function that returns a page of the reference, or nil if there is none.
func (a Area) page(show func(*ui.Request, reference) templ.Component) ui.Handler {
	return func(r *ui.Request) error {
		document, err := a.Document(r.Ctx)
		if err != nil {
			return fmt.Errorf("load the API's description: %w", err)
		}
		page := show(r, reference{document: document, api: r.BaseURL + document.Servers[0].URL, now: r.Now()})
		if page == nil {
			return fault.ErrNotFound
		}
		r.Cacheable, r.View().Wide = true, true
		return r.Render(page)
	}
}

func showIntroduction(r *ui.Request, ref reference) templ.Component {
	return introductionPage(r.View(), ref.api, ref.bySubject())
}

func showSubject(r *ui.Request, ref reference) templ.Component {
	name, all := r.PathValue("subject"), ref.bySubject()
	if len(all[name]) == 0 {
		return nil
	}
	operations := make([]operation, len(all[name]))
	for i, op := range all[name] {
		operations[i] = ref.describe(op)
	}
	others := slices.DeleteFunc(subjects(), func(other string) bool { return len(all[other]) == 0 })
	return subjectPage(r.View(), name, others, operations)
}

func showEvents(r *ui.Request, ref reference) templ.Component {
	return eventsPage(r.View(), ref.events())
}

func showType(r *ui.Request, ref reference) templ.Component {
	name := r.PathValue("type")
	schema := ref.document.Components.Schemas.Map()[name]
	if schema == nil {
		return nil
	}
	return typePage(r.View(), name, ref.fields(schema))
}
