package api_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/openapi"
)

// generator makes requests from the OpenAPI document.
// Most of a request is plausible, so that its odd parts reach the services.
type generator struct {
	*rand.Rand

	document *openapi.Document
	now      time.Time
	known    map[string][]string // real ids and names, by the path segment that comes before them
	receiver string              // the test's own address, and the only one that a webhook is given
	oddness  float64             // the chance that a value of this request is odd
}

// kinds says what a path segment or a field refers to, where its name is not that of a kind.
var kinds = map[string][]string{
	"conversations": {"users"}, "media": {"uploads"}, "content": {"posts", "comments", "drops", "messages"},
	"post_id": {"posts"}, "parent_id": {"comments"}, "message_id": {"messages"}, "ids": {"notifications"},
	"target_id": {"posts", "comments", "drops", "links"},
	"cover_id":  {"uploads"}, "logo_id": {"uploads"}, "payment_qr_id": {"uploads"}, "media_ids": {"uploads"},
	"followers": {"users"}, "banner_id": {"uploads"}, "comment_id": {"comments"},
}

// words are good values for the inputs whose schemas say only that they are strings.
var words = map[string][]string{
	"q": {"title", "露营", "member"}, "tag": {"go"}, "section": {"tech"}, "type": {"posts", "users"},
	"state": {"held", "paid"}, "kind": {"article", "video", "word", "domain", "email_domain", "address"},
	"action": {"remove", "restore", "dismiss"}, "visibility": {"public", "unlisted", "followers", "private"},
	"payment": {"free", "manual", "stripe"}, "currency": {"USD", "JPY"},
	"target_type": {"post", "comment", "user", "message", "link", "drop"},
	"purpose":     {"avatar", "image", "video", "sign_in", "contact"}, "time_zone": {"Asia/Shanghai"},
	"date_order": {"dmy"}, "role": {"member", "moderator"}, "allow": {"following", "nobody"},
	"outcome": {"paid", "refunded"}, "scopes": {"read", "write"},
	"events":   {"post.published", "order.created"},
	"sections": {"tech"}, "tags": {"go"}, "identities": {"github"},
}

var (
	oddTexts = []string{
		"", " ", "\x00", "a\r\nb", "\u200b", "\u202e", "ﷺ", "İ", "😀", "露营", "%", "_", "\\", "'", `"`, "*", "..", "a/b",
		"<b>", "{max}", "null", "-",
		"0", "-1", "1", "9223372036854775807", "9223372036854775808", "@", "a@b", "+8613800000000", "https://",
		"http://[::1", "![](/media/1)",
		strings.Repeat("a", 300), strings.Repeat("字 ", 700),
	}
	oddTimes = []string{
		"0000-01-01T00:00:00+23:59", "0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "2262-04-12T00:00:00Z",
		"9999-12-31T23:59:59-23:59", "2026-02-30T00:00:00Z",
	}
	oddNumbers = []int64{0, -1, 2, 10_000, math.MaxInt32, math.MaxInt32 + 1, 1 << 53, math.MaxInt64, math.MinInt64}
	oddTypes   = []any{nil, true, 1.5, "text", []any{}, []any{nil}, apptest.JSON{}}
	tables     = []string{
		"url,title,clicks\nhttps://example.com/a,A,3\n", "long_url;created\nhttps://example.com/b;01/02/2024\n\"",
		"url\n\x00\xff\n",
		"url,created\nhttps://example.com/c,9999-12-31 23:59 -08:00\n",
	}
)

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) odd() bool { return g.Float64() < g.oddness }

func (g *generator) request(route string) (method, target string, body any) {
	g.oddness = pick(g, []float64{0, 0, 0.1, 0.4})
	op := g.document.Operation(route)
	method, target, _ = strings.Cut(route, " ")
	pattern, query := target, url.Values{}
	for _, p := range op.Parameters {
		switch wildcard := "{" + p.Name + "}"; {
		case p.In == "path":
			before, _, _ := strings.Cut(pattern, wildcard)
			target = strings.Replace(target, wildcard, url.PathEscape(g.text(path.Base(before), nil)), 1)
		case p.Required || p.Name == "q" || g.IntN(3) == 0 && (p.Name != "cursor" || g.odd()):
			query.Set(p.Name, strings.Trim(plain(g.value(p.Name, p.Schema, nil)), "[]"))
		}
	}
	if content, ok := op.RequestBody.Content["application/json"]; ok {
		example := maps.Clone(bodies[route])
		if example["events"] != nil {
			example["url"] = g.receiver
		}
		body = quote(g.value("", content.Schema, example))
	} else if op.RequestBody.Content != nil {
		body = pick(g, tables)
	}
	return method, target + "?" + query.Encode(), body
}

func plain(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	return quote(value)
}

// value makes a value for an input. The example, if there is one, is known to be good.
func (g *generator) value(name string, schema *openapi.Schema, example any) any {
	s := g.document.Resolve(schema)
	switch {
	case len(s.Type) == 0 || g.odd() && g.IntN(5) == 0:
		return pick(g, oddTypes)
	case len(s.Type) > 1 && g.IntN(3) == 0:
		return nil
	case s.Enum != nil && !g.odd():
		return pick(g, s.Enum)
	case s.Format == "date-time" && g.odd():
		return pick(g, oddTimes)
	case s.Format == "date-time":
		return cmp.Or[any](example, g.now.Add(time.Hour))
	}
	switch s.Type[0] {
	case "object":
		return g.object(s, example)
	case "array":
		items := make([]any, g.IntN(3))
		for i := range items {
			items[i] = g.value(name, s.Items, nil)
		}
		return items
	case "boolean":
		return g.IntN(2) == 0
	case "string":
		return g.text(name, example)
	}
	if !g.odd() {
		return cmp.Or[any](example, 1)
	}
	if bound := pick(g, []*float64{s.Minimum, s.Maximum, nil}); bound != nil {
		return int64(*bound) + g.Int64N(3) - 1
	}
	return pick(g, oddNumbers)
}

func (g *generator) object(s *openapi.Schema, example any) apptest.JSON {
	examples, _ := example.(apptest.JSON)
	object := apptest.JSON{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		// A small example has what its route needs, though the schema may not require it.
		needed := slices.Contains(s.Required, name) ||
			len(examples) <= 3 && examples[name] != nil && examples[name] != ""
		if needed || g.IntN(4) == 0 || g.odd() {
			object[name] = g.value(name, s.Properties[name], examples[name])
		}
	}
	return object
}

func (g *generator) text(name string, example any) string {
	var good []string
	for _, kind := range append([]string{name}, kinds[name]...) {
		good = slices.Concat(good, g.known[kind], words[kind])
	}
	given, _ := example.(string)
	switch odd := g.odd(); {
	case odd && g.IntN(3) == 0: // real, but probably of another kind
		return pick(g, g.known[pick(g, slices.Sorted(maps.Keys(g.known)))])
	case odd:
		return pick(g, []string{"", given}) + pick(g, oddTexts)
	case given != "" && (good == nil || g.IntN(2) == 0):
		return given
	case good != nil:
		return pick(g, good)
	}
	return "12345" // no one's id, and fine as most other things
}

// learn keeps the ids in an answer, for later requests to use.
func (g *generator) learn(route, body string) {
	var answer struct {
		ID, Pass string
		Items    []struct{ ID string }
	}
	if json.Unmarshal([]byte(body), &answer) != nil {
		return // a file, or nothing
	}
	kind, values := path.Base(route), []string{answer.ID, answer.Pass}
	if len(answer.Items) > 0 {
		values = append(values, answer.Items[0].ID)
	}
	for _, value := range values {
		if value != "" && kind != "users" && kind != "links" { // paths have their names and codes instead
			g.known[kind] = append(g.known[kind], value)
		}
	}
}
