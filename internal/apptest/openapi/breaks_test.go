package openapi_test

import (
	"encoding/json"
	"strings"
	"testing"

	"plaza/internal/apptest/openapi"
)

const document = `{
"paths": {"/posts": {"post": {"operationId": "publish", "security": [{}, {"token": []}],
	"parameters": [{"name": "limit", "in": "query", "schema": {"type": "integer", "maximum": 100, "default": 20}}],
	"requestBody": {"required": false,
		"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Draft"}}}},
	"responses": {"201": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Post"}}}}}}}},
"components": {"schemas": {
	"Draft": {"type": "object", "required": ["title"], "properties": {
		"title": {"type": "string"}, "sort": {"type": "string", "enum": ["new", "hot"]},
		"cap": {"type": ["integer", "null"]}}},
	"Post": {"type": "object", "required": ["id"], "properties": {
		"id": {"type": "string"}, "quoted": {"$ref": "#/components/schemas/Post"},
		"author": {"oneOf": [{"$ref": "#/components/schemas/User"}, {"type": "null"}]},
		"tags": {"type": "array", "items": {"type": "string"}}}},
	"User": {"type": "object", "properties": {"username": {"type": "string"}}}}}}`

func TestAdditionsAreAllowedAndAllElseIsABreak(t *testing.T) {
	parse := func(text string) (d *openapi.Document) {
		if err := json.Unmarshal([]byte(text), &d); err != nil {
			t.Fatal(err)
		}
		return d
	}
	for _, c := range []struct{ old, edited, want string }{
		{`"paths": {`, `"paths": {"/more": {"get": {}}, `, ""},
		{`"parameters": [`, `"parameters": [{"name": "q", "in": "query"}, `, ""},
		{`"title": {`, `"summary": {"type": "string"}, "title": {`, ""},
		{`"required": ["id"]`, `"required": ["id", "tags"]`, ""},
		{`"required": ["title"]`, `"required": []`, ""},
		{`"hot"`, `"hot", "top"`, ""},
		{`100`, `200`, ""},
		{`User"`, `Member"`, ""},
		{`, {"type": "null"}`, ``, ""},

		{`"/posts"`, `"/articles"`, ": is gone"},
		{`"publish"`, `"create"`, ": is now named create"},
		{`[{}, `, `[`, ": now needs a login"},
		{`"limit"`, `"count"`, " parameter.query.limit: is gone"},
		{
			`"parameters": [`, `"parameters": [{"name": "q", "in": "query", "required": true}, `,
			" parameter.query.q: is now required",
		},
		{`100`, `50`, " parameter.query.limit: allows less"},
		{`: 20}`, `: 10}`, " parameter.query.limit: has the new default 10"},
		{`false`, `true`, ": now needs a body"},
		{`["title"]`, `["title", "sort"]`, " body.sort: is now required"},
		{`"sort"`, `"order"`, " body.sort: is gone"},
		{`, "hot"`, ``, " body.sort: has lost the choice hot"},
		{`["integer", "null"]`, `"integer"`, " body.cap: was [integer null] and is [integer]"},
		{`"201"`, `"200"`, " 201: is gone"},
		{`["id"]`, `[]`, " 201.id: may now be missing"},
		{
			`"id": {"type": "string"}`, `"id": {"type": ["string", "null"]}`,
			" 201.id: was [string] and is [string null]",
		},
		{`"items": {"type": "string"}`, `"items": {"type": "object"}`, " 201.tags[]: was [string] and is [object]"},
		{`"username"`, `"name"`, " 201.author.username: is gone"},
	} {
		edited := strings.ReplaceAll(document, c.old, c.edited)
		got := strings.Join(openapi.Breaks(parse(document), parse(edited)), "; ")
		if edited == document || strings.TrimPrefix(got, "POST /posts") != c.want {
			t.Errorf("with %s for %s: got %q, want %q", c.edited, c.old, got, c.want)
		}
	}
}
