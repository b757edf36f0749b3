package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// Document describes the API as the site offers it now. /api/v1/openapi.json and the reference at /developers both
// come from here. Callers share the result, and never modify it.
func (a *API) Document(context.Context) (*huma.OpenAPI, error) {
	return a.huma.OpenAPI(), nil
}

// encodedDocument is a document with its JSON, which is slow to make.
type encodedDocument struct {
	document *huma.OpenAPI
	json     []byte
}

// documentJSON encodes again only when Document returns another value.
func (a *API) documentJSON(r *http.Request) ([]byte, error) {
	document, err := a.Document(r.Context())
	if err != nil {
		return nil, err
	}
	if last := a.encoded.Load(); last != nil && last.document == document {
		return last.json, nil
	}
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, fmt.Errorf("encode the OpenAPI document: %w", err)
	}
	a.encoded.Store(&encodedDocument{document: document, json: encoded})
	return encoded, nil
}
