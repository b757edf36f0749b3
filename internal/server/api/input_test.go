package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

// scene is a site with a little of everything.
type scene struct {
	site    *apptest.Site
	amy     *apptest.Client
	post    apptest.Post
	comment apptest.Comment
	drop    apptest.Drop
	series  apptest.Series
	tier    apptest.Tier
	page    string // its path
}

func newScene(t *testing.T, opts ...apptest.Option) scene {
	t.Helper()
	site := apptest.Start(t, append(opts, apptest.WithoutWorkers)...) // without workers, only requests write
	s := scene{site: site, amy: site.Admin("amy")}
	site.Member("cat").Follow(s.amy)
	s.post = s.amy.Publish("Title")
	s.series = s.amy.StartSeries("Old")
	s.drop = s.amy.Sell(1)
	s.tier = s.amy.AddTier("Supporter")
	s.amy.Shorten("https://example.com/", apptest.JSON{"code": "old"})
	s.comment = s.amy.Comment(s.post, "Nice")
	s.page = "/admin" + s.amy.AddPage("Privacy", "None").Path()
	return s
}

// state changes with any write: most leave an event, and the rest a row or a version.
func (s scene) state() []int {
	return apptest.Pluck([]string{
		"outbox", "members", "members WHERE version > 1", "logins", "refresh_tokens", "posts",
		"posts WHERE version > 1", "post_texts", "tags", "comments",
		"messages", "conversations", "message_settings", "notification_settings", "drops", "drops WHERE version > 1",
		"tiers", "tiers WHERE version > 1", "series", "orders", "links", "links WHERE version > 1",
		"api_keys", "webhooks",
	}, func(from string) int { return s.site.Rows(from) })
}

// bodies holds a valid body for each route that takes one.
var bodies = map[string]apptest.JSON{
	"POST /accounts":            {"username": "bob", "email": "bob@example.com", "password": apptest.Password},
	"POST /auth/login":          {"login": "amy", "password": apptest.Password},
	"POST /auth/refresh":        {"refresh_token": "unknown"},
	"PATCH /me":                 {"username": "amy", "display_name": "Amy", "bio": "", "language": "en", "version": 1},
	"PATCH /me/feed-settings":   {"share_likes": true, "keep_history": true},
	"PUT /me/password":          {"current_password": apptest.Password, "new_password": "a new password"},
	"POST /posts":               postBody(apptest.JSON{}),
	"PATCH /posts/{id}":         postBody(apptest.JSON{"version": 1}),
	"POST /uploads":             {"purpose": "image", "content_type": "image/png", "size": 1},
	"POST /posts/{id}/comments": {"body": "Nice", "parent_id": ""},

	"POST /users/{username}/subscribers": {"email": "li@example.com", "language": "en"},
	"PUT /users/{username}/newsletter":   {"via": "none"},

	"POST /posts/{id}/restore": {"revision": 1, "version": 1},
	"POST /series":             {"title": "Title", "description": ""},
	"PATCH /series/{id}":       {"title": "Title", "description": "", "post_ids": []string{}},
	"PUT /me/banner":           {"banner_id": "1"},

	"POST /tiers": {
		"name": "Supporter", "description": "", "price": apptest.JSON{"amount": 500, "currency": "USD"},
		"period": "month", "payment": "manual", "instructions": "", "payment_qr_id": "", "includes": []string{},
	},
	"PATCH /tiers/{id}": {"name": "Friend", "description": "", "instructions": "", "closed": false, "version": 1},

	"POST /tiers/{id}/subscriptions":      {"once": false},
	"POST /tiers/{id}/gifts":              {"username": "cat", "months": 1},
	"POST /subscriptions/{id}/checkout":   {"once": false},
	"POST /subscriptions/{id}/claim-paid": {"note": ""},
	"POST /subscriptions/{id}/mark-paid":  {"paid_until": time.Now(), "version": 1},
	"POST /subscriptions/{id}/decline":    {"paid_until": time.Now(), "version": 1},
	"POST /subscriptions/{id}/refund":     {"paid_until": time.Now(), "version": 1, "direct_returned": true},
	"POST /subscriptions/{id}/settle":     {"outcome": "paid", "paid_until": time.Now(), "version": 1},
	"POST /orders/{id}/settle":            {"outcome": "paid"},

	"POST /auth/codes":      {"purpose": "reset", "to": "amy@example.com", "language": "en"},
	"POST /auth/activate":   {"token": "unknown"},
	"POST /auth/reset":      {"to": "amy@example.com", "code": "123456", "password": apptest.Password},
	"PUT /me/contact":       {"to": "new@example.com", "code": "123456", "password": apptest.Password},
	"POST /me/delete":       {"password": "not mine"},
	"POST /me/totp":         {"password": apptest.Password},
	"POST /me/totp/enable":  {"totp": "123456"},
	"POST /me/totp/disable": {"totp": "123456"},
	"POST /me/api-keys":     {"name": "Script", "scopes": []string{"read"}, "expires_at": time.Now().Add(time.Hour)},

	"POST /reports":                      {"target_type": "user", "target_id": "cat", "reason": "Spam"},
	"POST /admin/content/{id}/decision":  {"action": "remove", "reason": "Spam"},
	"PUT /admin/users/{username}/ban":    {"reason": "Spam", "until": time.Now().Add(time.Hour)},
	"PUT /admin/users/{username}/mute":   {"reason": "Spam"},
	"POST /admin/users/{username}/clear": {"reason": "Spam"},
	"PUT /admin/users/{username}/role":   {"role": "seller"},
	"PATCH /admin/site": {
		"name": "Site", "logo_id": "", "about": "", "rules": "", "footer": "", "sign_up": "open", "one_device": false,
		"description": "", "tagline": "", "icon_id": "", "image_id": "", "accent": "#1d4f91", "kind": "community",
		"members_only": false, "publishers": "members", "author_ids": []string{}, "featured_ids": []string{},
	},
	"POST /admin/pages":       {"title": "Contact", "body": "Write to us", "add_to_menu": true},
	"PUT /admin/pages/{id}":   {"title": "Contact", "body": "Write to us", "version": 1},
	"PUT /admin/sections":     {"slug": "music", "name_en": "Music", "name_zh": "音乐", "place": 1},
	"POST /admin/rules":       {"kind": "word", "pattern": "spam", "hold": true},
	"POST /admin/invitations": {"uses": 1, "days": 1},

	// A site refuses this private address, so nothing is ever sent to it.
	"POST /admin/webhooks": {"url": "http://127.0.0.1/", "description": "", "events": []string{"post.published"}},
	"PATCH /admin/webhooks/{id}": {
		"url": "http://127.0.0.1/", "description": "", "events": []string{"post.published"}, "enabled": true,
		"version": 1,
	},

	"PUT /me/address": {
		"name": "Amy", "phone": "202 555 0100", "country": "US", "region": "DC", "city": "Washington",
		"line1": "1 Main St", "line2": "", "postal_code": "20001",
	},

	"POST /links":         linkBody(apptest.JSON{"code": "new"}),
	"PATCH /links/{code}": linkBody(apptest.JSON{"disabled": false, "version": 1}),

	"POST /drops":             dropBody(apptest.JSON{"stock": 1, "codes": []string{"A"}}),
	"PATCH /drops/{id}":       dropBody(apptest.JSON{"version": 1}),
	"POST /drops/{id}/stock":  {"stock": 1, "codes": []string{"A"}},
	"POST /drops/{id}/orders": {"pass": "", "note": "", "variant_id": "", "quantity": 1},

	"PUT /drops/{id}/waiting-list": {"variant_id": "", "quantity": 1},
	"PUT /drops/{id}/entry":        {"variant_id": "", "quantity": 1},
	"POST /orders/{id}/ship":       {"carrier": "SF", "tracking": "SF1"},

	"POST /drops/{id}/orders/bulk": {"action": "ship", "order_ids": []string{"1"}, "as_of": 1},
	"PUT /orders/{id}/address":     apptest.InHangzhou(),

	"PATCH /comments/{id}":    {"body": "Nicer", "picture_id": "", "version": 1},
	"PUT /posts/{id}/answer":  {"comment_id": "1"},
	"PUT /me/digest-settings": {"frequency": "never"},
	"PUT /posts/{id}/section": {"section": "tech"},

	"POST /conversations/{username}/messages": {"body": "Hi", "post_id": "", "picture_id": "", "client_key": ""},
	"POST /admin/users/{username}/notices":    {"body": "Hi", "post_id": "", "client_key": ""},
	"POST /conversations/{username}/read":     {"message_id": ""},
	"PUT /me/message-settings":                {"allow": "anyone"},
	"POST /notifications/read":                {"ids": []string{"1"}},
	"PATCH /me/notification-settings": {
		"like": true, "comment": true, "reply": true, "mention": true, "follow": true, "order": true,
		"subscription": true,
	},
}

func postBody(more apptest.JSON) apptest.JSON {
	maps.Copy(more, apptest.JSON{
		"title": "Title", "body": "Words", "summary": "", "tags": []string{"new"}, "section": "tech",
		"visibility": "public", "comments_closed": false, "draft": false, "cover_id": "",
		"slug": "", "language": "", "series_id": "", "tier_id": "", "publish_at": time.Now().Add(-time.Hour),
	})
	return more
}

func linkBody(more apptest.JSON) apptest.JSON {
	maps.Copy(more, apptest.JSON{
		"url": "https://example.com/", "title": "", "tags": []string{"new"}, "expires_at": time.Now().Add(time.Hour),
		"max_clicks": 1, "password": "", "forward_query": false,
	})
	return more
}

func dropBody(more apptest.JSON) apptest.JSON {
	maps.Copy(more, apptest.JSON{
		"title": "Title", "description": "", "cover_id": "", "price": apptest.Money{Amount: 1, Currency: "USD"},
		"payment":   "manual",
		"starts_at": time.Now(), "ends_at": time.Now().Add(time.Hour), "pay_within_seconds": 900, "time_zone": "UTC",
		"followers_only": false, "min_account_age_days": 0, "instructions": "", "payment_qr_id": "", "delivery": "",
	})
	return more
}

func (s scene) sendRaw(t *testing.T, route string, body any) *apptest.Response {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return s.amy.In(t).Do(method,
		strings.NewReplacer("/drops/{id}", s.drop.Path(), "/series/{id}", s.series.Path(), "/tiers/{id}", s.tier.Path(),
			"/comments/{id}", s.comment.Path(), "/admin/pages/{id}", s.page,
			"{id}", s.post.ID, "{code}", "old", "{username}", "cat").Replace(path), body)
}

// send replaces one field of a route's valid body with raw JSON, or leaves it out.
func (s scene) send(t *testing.T, route, field, raw string) *apptest.Response {
	t.Helper()
	body := maps.Clone(bodies[route])
	body[field] = "@@"
	if raw == "" {
		delete(body, field)
	}
	return s.sendRaw(t, route, strings.Replace(quote(body), `"@@"`, raw, 1))
}

func quote(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(b)
}

func (s scene) refuses(t *testing.T, route, field, raw, code string) {
	t.Helper()
	t.Run(fmt.Sprintf("%s %s %.24q", route, field, raw), func(t *testing.T) {
		before := s.state()
		apptest.Equal(t, "field", s.send(t, route, field, raw).Problem(422, code).Field, field)
		apptest.Are(t, "what is stored", s.state(), before...)
	})
}

func TestEveryRouteWithABodyIsInTheTable(t *testing.T) {
	t.Parallel()
	document := apptest.As[struct {
		Paths map[string]map[string]struct {
			RequestBody struct{ Content map[string]any }
		}
	}](apptest.Start(t).Visitor().Get("/openapi.json"))
	for path, methods := range document.Paths {
		for method, op := range methods {
			route := strings.ToUpper(method) + " " + path
			apptest.Equal(t, route+" is in the table", bodies[route] != nil,
				op.RequestBody.Content["application/json"] != nil)
		}
	}
}

func TestEachLimitPassesAtItsMaximumAndFailsJustPastIt(t *testing.T) {
	t.Parallel()
	repeat := func(unit string) func(int) string {
		return func(n int) string { return `"` + strings.Repeat(unit, n) + `"` }
	}
	widest, letters := repeat(`\ud83d\ude00`), repeat(`\ud840\udc00`) // four bytes stored, twelve sent
	email := func(n int) string { return quote(strings.Repeat("a", n-len("@example.com")) + "@example.com") }
	tag := func(n int) string { return "[" + repeat("ﷺ")(n) + "]" } // the character with the longest folded form
	tags := func(n int) string {
		names := make([]int, n)
		for i := range names {
			names[i] = i
		}
		return quote(apptest.Pluck(names, strconv.Itoa))
	}
	type limit struct {
		route, field string
		max          int
		value        func(n int) string
		status       int
		code         string
	}
	limits := []limit{
		{"POST /accounts", "username", 32, letters, 201, "too_long"},
		{"POST /accounts", "email", 254, email, 201, "too_long"},
		{"POST /accounts", "password", 1024, widest, 201, "too_long"},
		{"POST /auth/login", "login", 254, email, 401, "too_long"},
		{"POST /auth/login", "password", 1024, widest, 401, "too_long"},
		{"PATCH /me", "username", 32, letters, 200, "too_long"},
		{"PATCH /me", "display_name", 64, widest, 200, "too_long"},
		{"POST /me/api-keys", "name", 100, widest, 201, "too_long"},
		{"PATCH /me", "bio", 1000, widest, 200, "too_long"},
		{"PUT /me/password", "new_password", 1024, widest, 204, "too_long"},
		{"POST /posts/{id}/comments", "body", 10_000, widest, 201, "too_long"},
		{"PATCH /comments/{id}", "body", 10_000, widest, 200, "too_long"},
		{"POST /conversations/{username}/messages", "body", 10_000, widest, 201, "too_long"},
		{"POST /conversations/{username}/messages", "client_key", 128, widest, 201, "too_long"},
	}
	for route, status := range map[string]int{"POST /posts": 201, "PATCH /posts/{id}": 200} {
		limits = append(limits,
			limit{route, "title", 300, widest, status, "too_long"},
			limit{route, "summary", 1000, widest, status, "too_long"},
			limit{route, "body", 200_000, widest, status, "too_long"},
			limit{route, "tags", 64, tag, status, "tag_too_long"},
			limit{route, "tags", 30, tags, status, "too_many_tags"})
	}
	for _, l := range limits {
		t.Run(l.route+" "+l.field, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			s.refuses(t, l.route, l.field, l.value(l.max+1), l.code)
			s.send(t, l.route, l.field, l.value(l.max)).Want(l.status)
		})
	}
}

func TestLongArticleComesBackWhole(t *testing.T) {
	t.Parallel()
	amy := newScene(t).amy
	body := string([]rune(strings.Repeat("## 标题\n\nSome **bold** words, `code`, 中文 and [a "+
		"link](https://example.com).\n\n- one\n- two\n\n", 2000))[:100_000])
	apptest.Equal(t, "the body is whole", amy.Read(amy.Publish("Long", apptest.JSON{"body": body})).Body == body, true)
}

func TestEveryFieldRefusesBrokenTextAndWrongTypes(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	// A field that is one of a few choices refuses NUL as any other wrong value.
	nulCodes := map[string]string{
		"language": "unknown_choice", "section": "unknown_choice", "visibility": "unknown_choice",
		"allow": "unknown_choice", "purpose": "unknown_choice", "target_type": "unknown_choice",
		"action": "unknown_choice", "role": "unknown_choice", "sign_up": "unknown_choice", "kind": "unknown_choice",
		"slug": "invalid_slug", "logo_id": "invalid_id", "url": "invalid_url", "payment": "unknown_choice",
		"time_zone": "unknown_time_zone", "payment_qr_id": "invalid_id", "cover_id": "invalid_id",
		"parent_id": "invalid_id", "post_id": "invalid_id", "message_id": "invalid_id", "ids": "invalid_id",
		"series_id": "invalid_id", "post_ids": "invalid_id", "banner_id": "invalid_id", "tier_id": "invalid_id",
		"variant_id": "invalid_id", "order_ids": "invalid_id", "picture_id": "invalid_id", "comment_id": "invalid_id",
		"frequency": "unknown_choice", "scopes": "unknown_choice", "events": "unknown_choice",
		"publishers": "unknown_choice", "accent": "invalid_colour",
		"icon_id": "invalid_id", "image_id": "invalid_id", "author_ids": "invalid_id", "featured_ids": "invalid_id",
		"includes": "invalid_id", "period": "unknown_choice", "via": "unknown_choice", "outcome": "unknown_choice",
	}
	postCodes := map[string]string{"slug": "nul_character", "language": "invalid_language"}
	for route, body := range bodies {
		s.refuses(t, route, "surprise", "1", "invalid_field")
		for field, valid := range body {
			s.refuses(t, route, field, `{"a": 1}`, "invalid_field")
			format := `"ab%scdefgh"`
			switch valid.(type) {
			case string:
				s.refuses(t, route, field, "5", "invalid_field")
			case []string:
				format = "[" + format + "]"
				for _, raw := range []string{`"go"`, "[5]", "[null]", `[["go"]]`} {
					s.refuses(t, route, field, raw, "invalid_field")
				}
			default:
				for _, raw := range []string{`"1"`, "1.5", "1e30", "-99999999999999999999"} {
					s.refuses(t, route, field, raw, "invalid_field")
				}
				continue
			}
			for _, broken := range []string{
				"\xff", "\xed\xa0\x80", `\ud83d`, `\ude00`, `\ude00\ud83d`, `\ud83d\u0041`,
			} {
				s.refuses(t, route, field, fmt.Sprintf(format, broken), "invalid_utf8")
			}
			switch nul := fmt.Sprintf(format, `\u0000`); {
			case body["summary"] != nil && postCodes[field] != "":
				s.refuses(t, route, field, nul, postCodes[field])
			case field == "url" && body["events"] != nil:
				s.refuses(t, route, field, nul, "nul_character")
			case field == "refresh_token":
				s.send(t, route, field, nul).Problem(401, "invalid_token")
			case field == "token":
				s.send(t, route, field, nul).Problem(404, "invalid_activation_link")
			case field == "pass":
				s.send(t, route, field, nul).Problem(403, "invalid_pass")
			case nulCodes[field] != "":
				s.refuses(t, route, field, nul, nulCodes[field])
			default:
				s.refuses(t, route, field, nul, "nul_character")
			}
		}
	}
	apptest.Equal(t, "an escaped backslash",
		apptest.As[apptest.Post](s.send(t, "POST /posts", "title", `"\\ud83d"`)).Title, `\ud83d`)
}

func TestWrongValuesAreNamed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const signUp, publish = "POST /accounts", "POST /posts"
	const edit, comment = "PATCH /posts/{id}", "POST /posts/{id}/comments"
	for _, c := range []struct {
		route, field, code string
		values             []any
	}{
		{signUp, "username", "too_short", []any{"", "a", "林"}},
		{signUp, "username", "invalid_username", []any{"a b", "a@b.c", "a/b", "..", "<b>", "am\u200by", "-amy"}},
		{
			signUp, "email", "invalid_email",
			[]any{"", "bob", "bob@", "Bob <bob@example.com>", "a@example.com\r\nBcc: b@example.com"},
		},
		{signUp, "password", "too_short", []any{"", "1234567", "七个字的短密码"}},
		{"PUT /me/password", "new_password", "too_short", []any{"1234567"}},
		{"PATCH /me", "display_name", "blank", []any{"", "\u200b"}},
		{"PATCH /me", "language", "unknown_choice", []any{"fr"}},
		{publish, "title", "blank", []any{"", " \n", "\u3000\u200b"}},
		{edit, "title", "blank", []any{"", " \n"}},
		{publish, "visibility", "unknown_choice", []any{"friends", "PRIVATE"}},
		{edit, "visibility", "unknown_choice", []any{""}},
		{publish, "section", "unknown_choice", []any{"nowhere"}},
		{publish, "tags", "invalid_tag", []any{[]string{".."}, []string{"ok", "/"}}},
		{comment, "body", "blank", []any{"", " \n", "\u200b"}},
		{"POST /conversations/{username}/messages", "body", "blank", []any{"", " \n", "\u200b"}},
		{"PUT /me/message-settings", "allow", "unknown_choice", []any{"", "friends"}},
		{"PUT /admin/users/{username}/ban", "until", "invalid_year", []any{"9999-12-31T23:59:59-00:01"}},
		{"POST /links", "expires_at", "invalid_year", []any{"9999-12-31T23:59:59-00:01"}},
		{"PATCH /links/{code}", "expires_at", "invalid_year", []any{"9999-12-31T23:59:59-00:01"}},
		{comment, "parent_id", "invalid_id", []any{"abc", "-1", "0", "99999999999999999999"}},
	} {
		for _, value := range c.values {
			s.refuses(t, c.route, c.field, quote(value), c.code)
		}
	}
	for route, field := range map[string]string{
		signUp: "email", publish: "title", comment: "body", "POST /auth/login": "password",
	} {
		s.refuses(t, route, field, "", "invalid_field")
		s.refuses(t, route, field, "null", "invalid_field")
	}
	for _, route := range []string{publish, edit, comment} {
		for _, nested := range []string{
			strings.Repeat("> ", 4000) + "a", strings.Repeat("- ", 4000) + "a",
			strings.Repeat("*a ", 1500) + strings.Repeat("a* ", 1500),
		} {
			s.refuses(t, route, "body", quote(nested), "markdown_too_deep")
		}
	}
}

// optionalBody matches the routes that also work without a body.
var optionalBody = regexp.MustCompile(
	`/read$|/tiers/{id}/subscriptions$|/subscriptions/{id}/(checkout|claim-paid|mark-paid|decline|refund)$|` +
		`/waiting-list$|/entry$|/ship$`)

func TestBodyThatIsNoJSONObjectOrTooLargeIsRefused(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	before := s.state()
	for route, body := range bodies {
		for _, raw := range []string{
			"", "{", "null", "[]", `"text"`, "a=b", quote(body) + "x", strings.Repeat("[", 100_000),
		} {
			if raw == "" && optionalBody.MatchString(route) {
				continue
			}
			s.sendRaw(t, route, raw).Problem(400, "invalid_json")
		}
		limit := server.MaxBody
		if body["summary"] != nil || body["codes"] != nil || body["starts_at"] != nil || body["about"] != nil ||
			body["order_ids"] != nil || strings.Contains(route, "/admin/pages") {
			limit = server.MaxLargeBody
		}
		// A reader hides the length, so that the body is sent in chunks.
		s.sendRaw(t, route, io.MultiReader(strings.NewReader(strings.Repeat(" ", limit+1)))).Problem(413, "too_large")
		s.sendRaw(t, route, strings.Repeat(" ", limit)).Problem(400, "invalid_json")
	}
	s.amy.WithHeader("Expect", "100-continue").Do("PATCH", "/me", strings.Repeat(" ", server.MaxBody+1)).
		Problem(413, "too_large")
	apptest.Are(t, "what is stored", s.state(), before...)
}

func TestNonsenseInAPathIsNotFound(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	wildcard := regexp.MustCompile(`\{\w+\}`)
	before := s.state()
	for _, route := range s.site.Routes {
		method, path, ours := strings.Cut(route.Pattern, " /api/v1")
		if !ours || !wildcard.MatchString(path) {
			continue
		}
		var body any
		if valid := bodies[method+" "+path]; valid != nil {
			body = valid
		}
		for _, nonsense := range []string{
			"0", "-1", "12", "9223372036854775808", "a%00b", "a%FFb", "a%2Fb", "a'b", strings.Repeat("9", 5000),
		} {
			s.amy.Do(method, wildcard.ReplaceAllLiteralString(path, nonsense), body).Problem(404, "not_found")
		}
	}
	apptest.Are(t, "what is stored", s.state(), before...)
}

func TestNonsenseInAQueryIsNamed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	comments := s.post.Path() + "/comments"
	for _, c := range []struct{ path, field, value, code string }{
		{"/posts", "tag", "a\x00b", "nul_character"},
		{"/posts", "tag", "a\xffb", "invalid_utf8"},
		{"/posts", "tag", strings.Repeat("a", 5000), "too_long"},
		{"/posts", "section", "a\x00b", "unknown_choice"},
		{"/posts", "kind", "a\xffb", "unknown_choice"},
		{"/posts", "sort", "a\x00b", "invalid_field"},
		{comments, "sort", "best", "invalid_field"},
		{comments, "parent_id", "a\x00b", "invalid_id"},
	} {
		apptest.Equal(t, "field", s.amy.Get(c.path+"?"+c.field+"="+url.QueryEscape(c.value)).Problem(422, c.code).Field,
			c.field)
	}
}

func TestEveryListTakesOnlyItsOwnCursorsAndSaneLimits(t *testing.T) {
	t.Parallel()
	s := newScene(t, apptest.Searching(t))
	for _, other := range s.site.Crowd(2) {
		p := other.Publish("Title", apptest.JSON{"tags": []string{"go"}, "section": "tech"})
		s.amy.Put(p.Path() + "/like")
		s.amy.Put(p.Path() + "/bookmark")
		s.amy.Follow(other)
		other.Follow(s.amy)
		other.Comment(s.post, "Nice")
		other.Reply(s.comment, "Agreed")
		other.Say(s.amy, "Hi")
		other.Say(s.amy, "Again")
		s.amy.Publish("Title")
		s.amy.Publish("Draft", apptest.JSON{"draft": true})
		s.amy.Block(s.site.Crowd(1)[0])
	}
	s.site.Drain()
	comments := s.post.Path() + "/comments?"
	cursors := map[string]string{}
	for _, list := range []string{
		"/posts?", "/posts?tag=go&", "/posts?section=tech&", "/feed/following?", "/users/amy/posts?",
		"/users/amy/followers?", "/users/amy/following?",
		"/conversations?", "/conversations/member1/messages?", "/notifications?", "/search?q=title&",
		"/search?type=users&q=member&",
		"/me/likes?", "/me/bookmarks?", "/me/drafts?", "/me/blocks?", comments, comments + "sort=new&",
		comments + "parent_id=" + s.comment.ID + "&",
	} {
		next := apptest.Page[any](s.amy, list+"limit=1", nil).Next
		if next == nil {
			t.Fatalf("%s has one page", list)
		}
		cursors[list] = *next
	}

	for list, own := range cursors {
		s.amy.Get(list + "limit=100&cursor=" + own).Want(200)
		for _, limit := range []string{"0", "-1", "101", "1.5", "x", "%00", "99999999999999999999"} {
			apptest.Equal(t, "field", s.amy.Get(list+"limit="+limit).Problem(422, "invalid_field").Field, "limit")
		}
		forged := []string{
			"1", "%00", "%FF", own[1:], own[:len(own)-1], "AAAAAAAA" + own[8:], strings.Repeat("A", 5000),
		}
		for _, foreign := range cursors {
			if foreign != own {
				forged = append(forged, foreign)
			}
		}
		for _, cursor := range forged {
			apptest.Equal(t, "field", s.amy.Get(list+"cursor="+cursor).Problem(422, "invalid_cursor").Field, "cursor")
		}
	}
	s.site.Member("bob").Get("/me/likes?cursor="+cursors["/me/likes?"]).Problem(422, "invalid_cursor")
}
