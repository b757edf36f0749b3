package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/server"
)

// download adds a route from which a member gets a file.
func (a *API) download(op operation, name string, prepare func(*http.Request) (server.Download, error)) {
	_, path, _ := strings.Cut(op.route, " ")
	described := &huma.Operation{
		OperationID: op.id, Method: http.MethodGet, Path: path, Summary: op.summary,
		Tags: []string{strings.Split(path, "/")[1]}, Security: []map[string][]string{{"token": {}}},
		Responses: map[string]*huma.Response{
			"200": {Description: "The file", Content: map[string]*huma.MediaType{server.DownloadType(name): {}}},
		},
	}
	if strings.Contains(path, "{id}") {
		described.Parameters = []*huma.Param{
			{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}},
		}
	}
	a.huma.OpenAPI().AddOperation(described)
	a.server.Handle(server.Route{Pattern: "GET " + Prefix + path, Who: server.Members, Stream: true}, a.surface,
		func(w http.ResponseWriter, r *http.Request) {
			file, err := prepare(r)
			if err != nil {
				writeProblem(w, r, err)
				return
			}
			server.SendDownload(w, r, name, file)
		})
}
