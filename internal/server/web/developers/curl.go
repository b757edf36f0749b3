package developers

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// curl returns a command that calls an operation. Words in capitals stand for what the reader must fill in.
func (ref reference) curl(op *huma.Operation) string {
	address, separator := ref.api+op.Path, "?"
	for _, p := range op.Parameters {
		switch {
		case p.In == "path":
			address = strings.Replace(address, "{"+p.Name+"}", strings.ToUpper(p.Name), 1)
		case p.In == "query" && (p.Required || p.Name == "q"):
			address, separator = address+separator+p.Name+"="+strings.ToUpper(p.Name), "&"
		}
	}
	lines := []string{"curl '" + address + "'"}
	if op.Method != http.MethodGet {
		lines[0] = "curl -X " + op.Method + " '" + address + "'"
	}
	switch {
	case op.Extensions["x-callers"] == "anyone":
	case op.Extensions["x-scope"] == "none":
		lines = append(lines, `-H "Authorization: Bearer $ACCESS_TOKEN"`)
	default:
		lines = append(lines, `-H "Authorization: Bearer $API_KEY"`)
	}
	if op.RequestBody != nil {
		lines = append(lines, ref.bodyOption(op.RequestBody.Content))
	}
	if answer := op.Responses["200"]; answer != nil && len(answer.Content) > 0 && answer.Content[jsonType] == nil {
		lines = append(lines, "--remote-name --remote-header-name")
	}
	if op.Responses["101"] != nil {
		lines = append(lines, "--no-buffer -H 'Connection: Upgrade' -H 'Upgrade: websocket'",
			"-H 'Sec-WebSocket-Version: 13' -H 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=='")
	}
	return strings.Join(lines, " \\\n  ")
}

func (ref reference) bodyOption(types map[string]*huma.MediaType) string {
	if types[jsonType] == nil || types[jsonType].Schema == nil {
		return "-H 'Content-Type: " + slices.Min(slices.Collect(maps.Keys(types))) + "' --data-binary @FILE"
	}
	body, _ := json.Marshal(ref.example("", types[jsonType].Schema)) //nolint:errchkjson // it came from a schema
	return "-d '" + string(body) + "'"
}

// example makes a small value of a schema. An object gets the fields that it needs or that have an example, or
// else its most ordinary one.
func (ref reference) example(name string, schema *huma.Schema) any {
	if len(schema.Examples) > 0 {
		return schema.Examples[0]
	}
	schema = ref.resolve(schema)
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return ref.now.UTC().AddDate(0, 0, 7).Truncate(24 * time.Hour)
	case schema.Type == huma.TypeBoolean:
		return true
	case schema.Type == huma.TypeInteger || schema.Type == huma.TypeNumber:
		return 1
	case schema.Type == huma.TypeArray:
		return []any{ref.example(strings.TrimSuffix(name, "s"), schema.Items)}
	case schema.Type != huma.TypeObject:
		return strings.ToUpper(name)
	}
	names, object := slices.Sorted(maps.Keys(schema.Properties)), map[string]any{}
	for _, name := range names {
		if slices.Contains(schema.Required, name) || len(schema.Properties[name].Examples) > 0 {
			object[name] = ref.example(name, schema.Properties[name])
		}
	}
	for _, name := range append([]string{"title", "name", "display_name", "body", "quantity"}, names...) {
		if len(object) == 0 && schema.Properties[name] != nil {
			object[name] = ref.example(name, schema.Properties[name])
		}
	}
	return object
}
