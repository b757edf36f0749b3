package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/server"
)

// Handle is handle, for the feature in guestbook_test.go.
func Handle[In, Out any](
	a *API, name, route string, who server.Who, handler func(context.Context, access.Viewer, *In) (*Out, error),
) {
	handle(a, operation{id: name, route: route, who: who}, handler)
}
