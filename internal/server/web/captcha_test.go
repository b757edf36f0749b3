package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func captchaAuto(c *apptest.Config) { c.Captcha = "auto" }

// patiently sends a page's form, and solves the captchas that it meets.
func patiently(t *testing.T, site *apptest.Site, c *apptest.Client, path string, typed ...string) *apptest.Response {
	t.Helper()
	action, _, _ := strings.Cut(path, "?")
	answer := c.Get(path)
	if answer.Status == http.StatusTooManyRequests {
		answer = c.Get(send(c, "/captcha/pass", solved(t, site, answer.Body)...))
	}
	return submitSolving(t, site, c, answer.Body, action, typed...)
}

func submitSolving(
	t *testing.T, site *apptest.Site, c *apptest.Client, shown, action string, typed ...string,
) *apptest.Response {
	t.Helper()
	if !strings.Contains(shown, `name="captcha_id"`) {
		answer := c.Do(post, action, form(hidden(shown, typed...)...))
		if answer.Status != http.StatusForbidden {
			return answer
		}
		shown = answer.Body
	}
	return c.Do(post, action, form(solved(t, site, shown, typed...)...))
}

func TestACaptchaLetsAVisitorPastTheirAddressesLimit(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits, captchaAuto)
	neighbour, me := site.Visitor().Browser(), site.Visitor().Browser()
	for i := 0; neighbour.Get("/about").Status == http.StatusOK; i++ {
		if i == 5000 {
			t.Fatal("an address is never stopped")
		}
	}
	site.Clock.Advance(-30 * time.Second) // or the allowance would come back meanwhile
	asked := me.Get("/about").Want(http.StatusTooManyRequests).Body
	me.Get(captures(asked, `<img src="(/captcha/.*?)"`)[0]).Want(http.StatusOK)
	asked = me.Do(post, "/captcha/pass", form(hidden(asked, "captcha", "x")...)).Want(http.StatusForbidden).Body
	apptest.Equal(t, "next page", send(me, "/captcha/pass", solved(t, site, asked)...), "/about")
	page(me, "/about")
	neighbour.Get("/about").Want(http.StatusTooManyRequests)
	neighbour.WithHeader("Cookie", "plaza_pass=99999999999-A.00").Get("/about").Want(http.StatusTooManyRequests)
}

func TestANeighboursMistakesLockOutNoPasswordAndNoLink(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits, captchaAuto)
	amy, crowd := site.Member("amy"), site.Crowd(12)
	first, second := amy.Shorten("https://example.com/1"), amy.Shorten("https://example.com/2")
	locked := amy.Shorten("https://example.com/3", apptest.JSON{"password": "open sesame"})
	neighbour, me := site.Visitor().Browser(), site.Visitor().Browser()
	for i := range 60 {
		patiently(t, site, neighbour, "/signin", "login", crowd[i%12].Name, "password", "x").
			Want(http.StatusUnauthorized)
	}
	patiently(t, site, neighbour, "/signin", "login", crowd[0].Name, "password", "x").Want(http.StatusTooManyRequests)
	patiently(t, site, me, "/signin", "login", "amy", "password", apptest.Password).Want(http.StatusSeeOther)

	for range 10 {
		neighbour.Do(post, locked.Short(), form("password", "x")).Want(http.StatusForbidden)
	}
	miss := func(i int) string { return neighbour.Get(fmt.Sprint("/s/typo", i)).Body }
	for i := range 100 {
		miss(i)
	}
	site.Caches.Flush()
	page(me, locked.Short())
	me.Get(first.Short()).Want(http.StatusFound)
	for i := 100; !strings.Contains(miss(i), "captcha_id"); i++ {
		if i == 2000 {
			t.Fatal("a scan is never stopped")
		}
	}
	site.Clock.Advance(-30 * time.Second) // or the allowance would come back meanwhile
	asked := me.Get(second.Short()).Want(http.StatusTooManyRequests).Body
	me.Get(send(me, "/captcha/pass", solved(t, site, asked)...)).Want(http.StatusFound)
	apptest.Equal(t, "target", send(me, locked.Short(), "password", "open sesame"), "https://example.com/3")
	guessed := neighbour.Do(post, locked.Short(), form("password", "x")).Want(http.StatusTooManyRequests)
	apptest.Contains(t, guessed.Body, "captcha_id", true)
}
