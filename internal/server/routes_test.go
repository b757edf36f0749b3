package server_test

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

// wantTurnedAway expects a challenge from the API, or from a page the way to sign in.
func wantTurnedAway(t *testing.T, answer *apptest.Response) {
	t.Helper()
	if answer.Status == 303 && strings.HasPrefix(answer.Header.Get("Location"), "/signin") {
		return
	}
	answer.Problem(401, "sign_in_required")
	apptest.Equal(t, "challenge", answer.Header.Get("WWW-Authenticate"), "Bearer")
}

// openWrites are the only routes through which a stranger may change anything.
var openWrites = []string{
	"POST /api/v1/accounts", "POST /api/v1/auth/login", "POST /api/v1/auth/refresh",
	"POST /api/v1/auth/codes", "POST /api/v1/auth/activate", "POST /api/v1/auth/reset",
	"POST /signup", "POST /signin", "POST /setup", "POST /preferences", "POST /activate", "POST /auth/{name}",
	"POST /signup/code", "POST /signup/code/confirm", "POST /signin/code", "POST /signin/code/confirm",
	"POST /signin/reset", "POST /signin/reset/confirm",
	"POST /reset", "POST /signup/address", "POST /captcha/pass",
	"PUT /media/upload/{key...}",   // its address is signed
	"POST /s/{code}",               // a visitor gives a link's password
	"POST /api/v1/webhooks/stripe", // its body is signed

	"POST /api/v1/users/{username}/subscribers", "POST /u/{name}/subscribe", // they only mail a confirmation
	"POST /subscribe/confirm", "POST /unsubscribe", "POST /digest/unsubscribe", // their token came by mail
}

func TestEveryRouteDeclaresItsCallersAndHoldsToIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	wildcard := regexp.MustCompile(`\{\w+(\.\.\.)?\}`)
	guarded := 0
	for _, route := range site.Routes {
		method, path, named := strings.Cut(route.Pattern, " ")
		switch {
		case route.Who < server.Static || route.Who > server.Admins:
			t.Errorf("%s does not declare who may call it", route.Pattern)
		case route.Who >= server.Members:
			wantTurnedAway(t, site.Visitor().At(method, wildcard.ReplaceAllString(path, "1"), nil))
			guarded++
		case named && method != "GET" && !slices.Contains(openWrites, route.Pattern):
			t.Errorf("%s is open to strangers", route.Pattern)
		}
	}
	if guarded == 0 {
		t.Error("found no route for members")
	}
}

func TestAPIIgnoresTheLoginCookie(t *testing.T) {
	t.Parallel()
	browser := apptest.Start(t).Member("amy").Browser()
	browser.Get("/me/drafts").Want(200)
	browser.Get("/api/v1/me").Problem(401, "sign_in_required")
}

func TestUnknownAddressesAndMethodsGetProblems(t *testing.T) {
	t.Parallel()
	visitor := apptest.Start(t).Visitor()
	for _, path := range []string{"/api/", "/api/v2/posts", "/api/v1/nothing", "/api/v1/posts/1/nothing"} {
		visitor.At("GET", path, nil).Problem(404, "not_found")
	}
	for path, allowed := range map[string]string{
		"/posts": "GET, POST", "/posts/1": "GET, PATCH, DELETE", "/auth/login": "POST",
	} {
		answer := visitor.Do("PUT", path, nil)
		answer.Problem(405, "method_not_allowed")
		apptest.Equal(t, "methods of "+path, answer.Header.Get("Allow"), allowed)
	}
}

func TestHealthRoutesAnswerOnEveryRole(t *testing.T) {
	t.Parallel()
	for role, posts := range map[string]int{"all": 200, "web": 200, "worker": 404} {
		t.Run(role, func(t *testing.T) {
			site := apptest.Start(t, func(c *apptest.Config) {
				if role != "all" {
					apptest.WebNode(t)(c)
				}
				c.Role = role
			})
			site.Visitor().At("GET", "/healthz", nil).Want(200)
			site.Visitor().At("GET", "/readyz", nil).Want(200)
			site.Visitor().Get("/posts").Want(posts)
		})
	}
}

func TestMetricsAreServedOnlyOnTheirOwnAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	apptest.Equal(t, "address by default", site.MetricsURL, "")

	site.Restart(func(c *apptest.Config) { c.MetricsListen = "127.0.0.1:0" })
	for _, path := range []string{"/metrics", "/debug/pprof/", "/api/v1/posts/12345"} {
		site.Visitor().At("GET", path, nil).Want(404)
	}
	resp, err := http.Get(site.MetricsURL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	apptest.Equal(t, "error", err, nil)
	apptest.Contains(t, string(metrics),
		`plaza_http_request_duration_seconds_count{route="GET /api/v1/posts/{id}",status="404"} 1`, true)
	apptest.Contains(t, string(metrics), "/12345", false) // a label for each address would grow without bound
}

func TestLogHoldsNoSecret(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.AccessLog = true })
	amy, visitor := site.Member("amy"), site.Visitor()
	amy.Publish("Title", apptest.JSON{"body": "private words", "visibility": "private"})
	visitor.Do("POST", "/auth/login", apptest.JSON{"login": "amy@example.com", "password": "a mistyped password"}).
		Want(401)
	visitor.Do("POST", "/auth/refresh", apptest.JSON{"refresh_token": amy.Tokens.Refresh}).Want(200)
	amy.Browser().Get("/me/drafts").Want(200)
	visitor.WithHeader("Cookie", "plaza=a-cookie").At("GET", strings.TrimPrefix(site.SetupURL, site.URL), nil).Want(200)
	_, setupToken, _ := strings.Cut(site.SetupURL, "=")
	site.Restart() // a request is logged after it is answered

	apptest.Contains(t, site.Log(), "method=POST path=/api/v1/posts status=201", true)
	apptest.Contains(t, site.Log(), "member="+amy.ID, true)
	for _, secret := range []string{
		"horse", "mistyped", "amy@example.com", "private words", "a-cookie", amy.Tokens.Access, amy.Tokens.Refresh,
		setupToken,
	} {
		apptest.Contains(t, site.Log(), secret, false)
	}
}

func TestRateLimitIsPerMemberAndSaysWhenToReturn(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	amy, bob := site.Member("amy"), site.Member("bob")
	edit := func(c *apptest.Client) *apptest.Response { return c.Do("PATCH", "/me", apptest.JSON{"bio": "Again"}) }
	answer := edit(amy)
	for i := 0; answer.Status == 200 && i < 100; i++ {
		answer = edit(amy)
	}
	answer.Problem(429, "rate_limited")
	edit(bob).Want(200)
	amy.Get("/me").Want(200)

	wait, err := strconv.Atoi(answer.Header.Get("Retry-After"))
	apptest.Equal(t, "reading Retry-After", err, nil)
	site.Clock.Advance(time.Duration(wait) * time.Second)
	edit(amy).Want(200)
}
