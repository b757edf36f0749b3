//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestBrowserShowsRecoveryCodesAndSignsInAfterDoubleClicks(t *testing.T) {
	site := apptest.Start(t)
	site.Member("amy")
	tab := browser.Open(t, site)
	tab.Expect("WebSocket connection") // signing out ends it
	tab.SignIn("amy")

	line := tab.GoSlowly("/settings/two-step")
	tab.Type("#password", apptest.Password)
	tab.Follow("form.stack .primary")
	tab.Type("#totp", appCode(t, site, tab.Value("[name=secret]")))
	line.DoubleClick("form.stack .primary")
	tab.Counts(".codes li", 10)
	codes := tab.Text(".codes")
	tab.Reload()
	apptest.Equal(t, "the codes after a reload", tab.Text(".codes"), codes)
	code := tab.Text(".codes li:first-child")

	tab.Go("/")
	tab.Click(".side-nav .me summary")
	tab.Follow(".side-nav [action='/signout'] button")
	line = tab.GoSlowly("/signin")
	tab.Type("#login", "amy")
	tab.Type("#password", apptest.Password)
	tab.Follow("form.stack .primary")
	tab.Type("#totp", code)
	line.DoubleClick("form.stack .primary")
	tab.Shows(".side-nav .me", "@amy")
}

func TestBrowserActivatesAndOpensACappedLinkAfterDoubleClicks(t *testing.T) {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<h1>Arrived</h1>")
	}))
	defer target.Close()
	site := apptest.Start(t)
	link := site.Member("amy").Shorten(target.URL, apptest.JSON{"password": "open sesame", "max_clicks": 1})
	activation := signUpUnactivated(site, site.Visitor().Browser(), "bob")
	tab := browser.Open(t, site)
	tab.CallsItself(apptest.Person)

	tab.GoSlowly(activation).DoubleClick("form.stack .primary")
	tab.Shows(".toast", "activated")

	line := tab.GoSlowly(link.Short())
	tab.Type("#password", "open sesame")
	line.DoubleClick("form .primary")
	tab.Shows("h1", "Arrived")
	site.Visitor().Browser().Get(link.Short()).Want(http.StatusGone)
}

// signUpUnactivated returns the address in the new member's activation mail.
func signUpUnactivated(site *apptest.Site, visitor *apptest.Client, name string) string {
	site.Restart(func(c *apptest.Config) { c.SMTPURL, c.Paused = "smtp://127.0.0.1:1", true })
	fields := url.Values{"username": {name}, "email": {name + "@example.com"}, "password": {apptest.Password}}
	visitor.Do(http.MethodPost, "/signup", fields).Want(http.StatusOK)
	site.Restart(func(c *apptest.Config) { c.SMTPURL = "" })
	return captures(site.Mails(name + "@example.com")[0].Text, `(/activate\?token=\w+)`)[0]
}
