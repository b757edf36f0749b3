package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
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
	tab.Counts(".secret li", 10)
	codes := tab.Text(".secret")
	tab.Reload()
	apptest.Equal(t, "the codes after a reload", tab.Text(".secret"), codes)
	code := tab.Text(".secret li:first-child")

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
