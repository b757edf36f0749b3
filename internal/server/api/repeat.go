package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/server"
)

// submission finds the key of a write. A member's keys still hold after their token is refreshed.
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

// describeKey adds the header to the OpenAPI document's entry for a write.
func describeKey(_ *huma.OpenAPI, op *huma.Operation) {
	if op.Method == http.MethodGet {
		return
	}
	op.Parameters = append(op.Parameters, &huma.Param{
		Name: server.KeyHeader, In: "header",
		Description: "A random value, such as a UUID. The same request with the same key gets the first answer",
		Schema:      &huma.Schema{Type: huma.TypeString, MinLength: new(server.MinKey), MaxLength: new(server.MaxKey)},
	})
}
