package developers

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

const jsonType = "application/json"

// reference reads an OpenAPI document for the pages.
type reference struct {
	document *huma.OpenAPI
	api      string // the address that the paths follow
	now      time.Time
}

// operation is one route.
type operation struct {
	ID, Method, Path, Summary, Description string

	Callers    string // anyone, members, staff or admins
	Scope      string // that an API key needs; "none" if no key may call it, and empty if it ignores any token
	Parameters []field
	Body       *content
	Answers    []answer
	Example    string
}

// content is the body of a request or of an answer.
type content struct {
	MediaTypes string // empty for JSON
	Paged      bool   // the fields are those of a list's items
	Fields     []field
}

type answer struct {
	Status, Description string
	Content             *content
}

// field is a parameter, or a property of an object.
type field struct {
	Name, Description string
	In                string // for a parameter: path, query or header
	Type              string // such as string[]
	Object            string // the name of the type that has a page of its own, if Type is or lists one
	Required          bool
	Nullable          bool
	Choices           string
	Range, Default    string
}

func (ref reference) describe(op *huma.Operation) operation {
	o := operation{
		ID: op.OperationID, Method: op.Method, Path: op.Path, Summary: op.Summary, Description: op.Description,
		Example: ref.curl(op),
	}
	o.Callers, _ = op.Extensions["x-callers"].(string)
	o.Scope, _ = op.Extensions["x-scope"].(string)
	for _, p := range op.Parameters {
		if p.Name == "Idempotency-Key" { // every write takes it, as the introduction says
			continue
		}
		f := ref.field(p.Name, p.Schema, p.Required)
		f.In, f.Description = p.In, cmp.Or(p.Description, f.Description)
		o.Parameters = append(o.Parameters, f)
	}
	if op.RequestBody != nil {
		o.Body = ref.content(op.RequestBody.Content)
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if status < "400" { // the problems are the same everywhere
			r := op.Responses[status]
			o.Answers = append(o.Answers, answer{status, r.Description, ref.content(r.Content)})
		}
	}
	return o
}

func (ref reference) content(types map[string]*huma.MediaType) *content {
	if len(types) == 0 {
		return nil
	}
	if types[jsonType] == nil || types[jsonType].Schema == nil {
		return &content{MediaTypes: strings.Join(slices.Sorted(maps.Keys(types)), ", ")}
	}
	schema := ref.resolve(types[jsonType].Schema)
	if items := schema.Properties["items"]; items != nil && schema.Properties["next_cursor"] != nil &&
		len(schema.Properties) == 2 {
		return &content{Paged: true, Fields: ref.fields(items.Items)}
	}
	return &content{Fields: ref.fields(schema)}
}

func (ref reference) resolve(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return ref.document.Components.Schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

// fields lists an object's properties: the required ones in their own order, and then the rest by name.
func (ref reference) fields(schema *huma.Schema) (all []field) {
	schema = ref.resolve(schema)
	for _, name := range schema.Required {
		all = append(all, ref.field(name, schema.Properties[name], true))
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(schema.Required, name) {
			all = append(all, ref.field(name, schema.Properties[name], false))
		}
	}
	return all
}

func (ref reference) field(name string, schema *huma.Schema, required bool) field {
	f := field{Name: name, Description: schema.Description, Required: required, Nullable: schema.Nullable}
	if schema.Default != nil {
		f.Default = fmt.Sprint(schema.Default)
	}
	for schema.Type == huma.TypeArray && schema.Items != nil {
		f.Type, schema = f.Type+"[]", schema.Items
	}
	for _, option := range slices.Concat(schema.AnyOf, schema.OneOf) {
		if option.Type == "null" {
			f.Nullable = true
		} else {
			schema = option
		}
	}
	switch {
	case schema.Ref != "":
		f.Object = path.Base(schema.Ref)
		f.Type = f.Object + f.Type
	case schema.Format == "date-time":
		f.Type = "time" + f.Type
	default:
		f.Type = cmp.Or(schema.Type, "any") + f.Type
	}
	choices := make([]string, len(schema.Enum))
	for i, choice := range schema.Enum {
		choices[i] = fmt.Sprintf("`%v`", choice)
	}
	f.Choices = strings.Join(choices, ", ")
	if schema.Minimum != nil && schema.Maximum != nil && *schema.Maximum < 1<<53-1 { // which only says "any number"
		f.Range = strconv.Itoa(int(*schema.Minimum)) + "–" + strconv.Itoa(int(*schema.Maximum))
	}
	return f
}

// eventGroup is the types of event that have the same data.
type eventGroup struct {
	Data   string // the name of its type
	Events []eventType
	Fields []field
}

type eventType struct{ Name, Summary string }

// events returns the groups, those with the most fields first.
func (ref reference) events() (groups []eventGroup) {
	for _, name := range slices.Sorted(maps.Keys(ref.document.Webhooks)) {
		op := ref.document.Webhooks[name].Post
		data := op.RequestBody.Content[jsonType].Schema.Properties["data"]
		i := slices.IndexFunc(groups, func(g eventGroup) bool { return g.Data == path.Base(data.Ref) })
		if i < 0 {
			i, groups = len(groups), append(groups, eventGroup{Data: path.Base(data.Ref), Fields: ref.fields(data)})
		}
		groups[i].Events = append(groups[i].Events, eventType{name, op.Summary})
	}
	slices.SortStableFunc(groups, func(a, b eventGroup) int { return len(b.Fields) - len(a.Fields) })
	return groups
}
