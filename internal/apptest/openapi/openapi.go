// Package openapi reads the parts of an OpenAPI document that a client depends on.
package openapi

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// Document describes an API.
type Document struct {
	Paths      map[string]map[string]*Operation // by path, and then by method in lower case
	Components struct{ Schemas map[string]*Schema }
}

// Operation is one method of one path.
type Operation struct {
	OperationID string
	Security    []map[string][]string
	Parameters  []Parameter
	RequestBody Body
	Responses   map[string]Body // by status
}

// Parameter is an input outside the body.
type Parameter struct {
	Name, In string
	Required bool
	Schema   *Schema
}

// Body is that of a request or a response.
type Body struct {
	Required bool
	Content  map[string]struct{ Schema *Schema } // by media type
}

// Schema describes a value.
type Schema struct {
	Ref                  string `json:"$ref"`
	Type                 Types
	Format               string
	Enum                 []any
	Default              any
	Minimum, Maximum     *float64
	MinLength, MaxLength *float64
	MinItems, MaxItems   *float64
	Items                *Schema
	Properties           map[string]*Schema
	Required             []string
	OneOf, AnyOf         []*Schema
}

// Types are the JSON types that a value may have.
type Types []string

// UnmarshalJSON takes one name or a list.
func (t *Types) UnmarshalJSON(b []byte) error {
	if b[0] != '[' {
		b = slices.Concat([]byte("["), b, []byte("]"))
	}
	return json.Unmarshal(b, (*[]string)(t))
}

// Routes returns every method and path, like "GET /posts", in a fixed order.
func (d *Document) Routes() (routes []string) {
	for _, name := range slices.Sorted(maps.Keys(d.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(d.Paths[name])) {
			routes = append(routes, strings.ToUpper(method)+" "+name)
		}
	}
	return routes
}

// Operation returns a route's operation, or nil.
func (d *Document) Operation(route string) *Operation {
	method, name, _ := strings.Cut(route, " ")
	return d.Paths[name][strings.ToLower(method)]
}

// Resolve follows a reference. No schema at all allows any value.
func (d *Document) Resolve(s *Schema) *Schema {
	switch {
	case s == nil:
		return &Schema{}
	case s.Ref != "":
		return d.Resolve(d.Components.Schemas[path.Base(s.Ref)])
	}
	return s
}

// NeedsLogin reports whether a visitor is turned away.
func (o *Operation) NeedsLogin() bool {
	return len(o.Security) > 0 &&
		!slices.ContainsFunc(o.Security, func(way map[string][]string) bool { return len(way) == 0 })
}
