package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

const post = http.MethodPost

func form(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}

// send submits a form that should be accepted, and returns where it leads.
func send(c *apptest.Client, path string, pairs ...string) string {
	return c.Do(post, path, form(pairs...)).Want(http.StatusSeeOther).Header.Get("Location")
}

func page(c *apptest.Client, path string) string { return c.Get(path).Want(http.StatusOK).Body }

func loginCookie(t *testing.T, r *apptest.Response) *http.Cookie {
	t.Helper()
	for _, cookie := range (&http.Response{Header: r.Header}).Cookies() {
		if cookie.Name == "plaza_login" {
			return cookie
		}
	}
	t.Fatalf("no login cookie in %v", r.Header)
	return nil
}

func TestTheLoginCookieLastsAWeekOrAMonth(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	site := apptest.Start(t)
	site.Member("amy")
	brief, remembered := site.Visitor().Browser(), site.Visitor().Browser()
	week := loginCookie(t, brief.Do(post, "/signin", form("login", "amy", "password", apptest.Password)))
	month := loginCookie(t,
		remembered.Do(post, "/signin", form("login", "amy", "password", apptest.Password, "remember", "1")))
	apptest.Equal(t, "ages", [2]int{week.MaxAge, month.MaxAge}, [2]int{7 * 86400, 30 * 86400})
	if !week.HttpOnly || week.SameSite != http.SameSiteLaxMode || week.Secure {
		t.Errorf("the cookie is %v", week)
	}

	// The server ends them too, whatever the browser keeps.
	site.Clock.Advance(7*day + time.Minute)
	brief.Get("/settings").Want(http.StatusSeeOther)
	remembered.Get("/settings").Want(http.StatusOK)
	site.Clock.Advance(23 * day)
	remembered.Get("/settings").Want(http.StatusSeeOther)
}

func TestSigningOutEndsACopiedCookieToo(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	browser := site.Visitor().Browser()
	cookie := loginCookie(t, browser.Do(post, "/signin", form("login", "amy", "password", apptest.Password)))
	withCookie := func(value string) *apptest.Client {
		return site.Visitor().Browser().WithHeader("Cookie", cookie.Name+"="+value)
	}

	withCookie(cookie.Value).Get("/settings").Want(http.StatusOK)
	withCookie(cookie.Value + "A").Get("/settings").Want(http.StatusSeeOther)
	withCookie(cookie.Value).Get("/api/v1/me").Want(http.StatusUnauthorized)
	send(browser, "/signout")
	withCookie(cookie.Value).Get("/settings").Want(http.StatusSeeOther)
	withCookie(cookie.Value).Get("/").Want(http.StatusOK)
}

func TestEveryFormRefusesOtherSites(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Admin("amy").Browser()
	forms := 0
	for _, route := range site.Routes {
		path, isForm := strings.CutPrefix(route.Pattern, "POST ")
		// RFC 8058 has mail providers post to /unsubscribe, which ignores any login.
		if !isForm || strings.HasPrefix(path, "/api/") || strings.HasSuffix(path, "/unsubscribe") {
			continue
		}
		forms++
		path = regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "1")
		for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://other.example"} {
			apptest.Contains(t,
				amy.WithHeader(name, value).Do(post, path, form("on", "1")).Want(http.StatusForbidden).Body,
				"came from another site", true)
		}
		if route.Who == server.Members || route.Who == server.Staff || route.Who == server.Admins {
			apptest.Contains(t, send(site.Visitor().Browser(), path), "/signin", true)
		}
	}
	if forms < 10 {
		t.Errorf("found only %d forms", forms)
	}
}

func TestSigningInLeadsOnlyToThisSite(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy").Browser()
	for next, want := range map[string]string{
		"/tags/CI%2FCD?cursor=x": "/tags/CI%2FCD?cursor=x", "/u/小林": "/u/%E5%B0%8F%E6%9E%97",
		"/u/" + strings.Repeat("林", 1000): "/", "https://other.example/": "/", "//other.example": "/",
		"///other.example": "/", `/\other.example`: "/", "/\t/other.example": "/", "javascript:alert(1)": "/",
	} {
		apptest.Equal(t, next,
			amy.Get("/signin?next="+url.QueryEscape(next)).Want(http.StatusSeeOther).Header.Get("Location"), want)
	}
	apptest.Equal(t, "after signing in",
		send(site.Visitor().Browser(), "/signin", "login", "amy", "password", apptest.Password, "next",
			"//other.example"), "/")
}

func TestARefusedSignUpKeepsAllButThePassword(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	body := site.Visitor().Browser().WithHeader("Accept-Language", "zh-CN").
		Do(post, "/signup", form("username", "AMY", "email", "new@example.com", "password", "a secret phrase")).
		Want(http.StatusConflict).Body
	for part, want := range map[string]bool{
		`value="AMY"`: true, `value="new@example.com"`: true, `data-error="username">这个用户名已被使用`: true,
		`aria-invalid="true"`: true, "a secret phrase": false,
	} {
		apptest.Contains(t, body, part, want)
	}
}

func TestTheSetupLinkMakesOneAdminAndSurvivesBeingOpened(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	link := strings.TrimPrefix(site.SetupURL, site.URL)
	_, token, _ := strings.Cut(link, "=")
	browser := site.Visitor().Browser()
	page(browser, link)
	page(browser, link)
	browser.Get("/setup?token=guess").Want(http.StatusNotFound)

	send(browser, "/setup", "token", token, "username", "boss", "email", "boss@example.com", "password",
		apptest.Password)
	apptest.Contains(t, page(browser, "/"), "You are now this site’s admin.", true)
	apptest.Contains(t, page(browser, "/u/boss"), ">Admin<", true)
	site.Visitor().Browser().Get(link).Want(http.StatusNotFound)
	site.Member("amy").Browser().Do(post, "/setup", form("token", token, "claim", "1")).Want(http.StatusNotFound)
}
