//go:build e2e

package browser_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/pquerna/otp/totp"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/apptest/mailpit"
	"plaza/internal/config"
	"plaza/internal/infra/oauth/oauthtest"
)

// solve types the digits of a captcha whose picture has loaded.
func solve(tab *browser.Tab, site *apptest.Site) {
	tab.Until(`document.querySelector(".captcha img")?.naturalWidth > 0`)
	tab.Type("#captcha", site.Captchas.Answer(tab.Value("[name=captcha_id]")))
}

func TestBrowserActivatesAndResetsThroughAMailOutage(t *testing.T) {
	mail := mailpit.Start(t)
	site := apptest.Start(t, apptest.MailTo(mail))
	tab := browser.Open(t, site)
	// delivered has the mail server refuse for a while what is asked for, and returns it once it arrives.
	delivered := func(ask func()) mailpit.Message {
		before := mail.Count()
		mail.Refuse(451)
		ask()
		for range 3 {
			site.Drain()
			site.Clock.Advance(time.Minute)
		}
		site.Drain()
		apptest.Equal(t, "messages during the outage", mail.Count(), before)
		mail.Refuse(0)
		site.Clock.Advance(2 * time.Minute)
		site.Drain()
		apptest.Equal(t, "messages after it", mail.Count(), before+1)
		return mail.Latest()
	}

	activation := delivered(func() {
		tab.Go("/signup")
		tab.Type("#username", "li")
		tab.Type("#email", "Li@Example.com")
		tab.Type("#password", apptest.Password+kb.Enter)
		tab.Shows("h1", "Check your mail")
	})
	tab.Go(strings.TrimPrefix(captures(activation.HTML, `href="(.*?)"`)[0], site.URL))
	tab.Follow("form.stack .primary")
	tab.Shows(".toast", "activated")
	tab.Type("#password", apptest.Password+kb.Enter)
	tab.Until(`location.pathname === "/" && document.querySelector("[data-badge]")`)

	tab.ExpectLostConnection() // the reset ends this login's socket
	reset := delivered(func() {
		tab.Go("/signin/reset")
		tab.Type("#to", "LI@example.com"+kb.Enter)
		tab.Counts("#code", 1)
	})
	tab.Type("#code", captures(reset.Text, `(\d{6})`)[0])
	tab.Type("#password", "a new secret phrase"+kb.Enter)
	tab.Shows(".toast", "Your password is changed")
	tab.Type("#password", "a new secret phrase"+kb.Enter)
	tab.Until(`location.pathname === "/" && document.querySelector("[data-badge]")`)
	tab.Go("/settings/security")
	tab.Shows("#log", "Password reset")
}

// Case A5. The tab can reach no other host, and fails the test if it tries.
func TestBrowserSignsUpAndBuysWithCaptchasFromThisSiteAlone(t *testing.T) {
	site := apptest.Start(t)
	d := site.Seller("amy").Sell(1, apptest.JSON{"captcha": true})
	site.Restart(captchaAlways)
	tab := browser.Open(t, site)
	tab.Go("/signup?next=" + d.Path())
	tab.Type("#username", "小林")
	tab.Type("#email", "lin@example.com")
	tab.Type("#password", apptest.Password)
	tab.Click(".captcha summary")
	tab.Run(`Object.assign(document.querySelector("audio"), {preload: "auto"}).load()`)
	tab.Until(`document.querySelector("audio").duration > 1`)
	solve(tab, site)
	tab.Until(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)
	tab.Follow("form.stack .primary")
	tab.Shows(".toast", "Welcome!")

	tab.Expect("403")
	spent := tab.Value("[name=captcha_id]")
	tab.Type("#captcha", "0"+kb.Enter)
	tab.Shows(".ticket .error", "Try these new ones")
	tab.Until(fmt.Sprintf(`document.querySelector("[name=captcha_id]").value !== %q`, spent))
	solve(tab, site)
	tab.Follow("#buy .primary")
	tab.Until(`location.pathname.startsWith("/orders/")`)
}

func TestBrowserGoesToAProviderAndBackUnderThePagesPolicy(t *testing.T) {
	site, providers := withProviders(t)
	providers["github"].Be(oauthtest.Person{ID: 1, Login: "octo"}, oauthtest.None)
	providers["oidc"].Be(oauthtest.Person{ID: 1, Login: "cat"}, oauthtest.None)
	tab := browser.Open(t, site)
	tab.Go("/settings/security")
	tab.Click(`[formaction="/auth/github"]`)
	tab.Shows(".entries", "Linked: octo")
	tab.Follow(`[href="/settings/providers/oidc"]`)
	tab.Click("form.stack .primary")
	tab.Shows(".entries", "Linked: cat")
}

func captchaAlways(c *apptest.Config) { c.Captcha = "always" }

// captures returns what a pattern's group matches in a page, unescaped.
func captures(body, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func appCode(t *testing.T, site *apptest.Site, secret string) string {
	t.Helper()
	site.Clock.Advance(30 * time.Second)
	code, err := totp.GenerateCode(secret, site.Clock.Now())
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// withProviders starts a site with all three stand-ins, none of whose secrets it may log.
func withProviders(t *testing.T) (*apptest.Site, map[string]*oauthtest.Provider) {
	t.Helper()
	all := map[string]*oauthtest.Provider{
		"github": oauthtest.GitHub(t), "qq": oauthtest.QQ(t), "oidc": oauthtest.OIDC(t),
	}
	at := func(name string) config.ProviderSettings {
		return config.ProviderSettings{
			ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret, URL: all[name].URL,
		}
	}
	site := apptest.Start(t, func(c *apptest.Config) {
		c.GitHub, c.QQ, c.OIDC, c.AccessLog = at("github"), at("qq"), at("oidc"), true
	})
	t.Cleanup(func() {
		for _, p := range all {
			for _, secret := range p.Secrets() {
				apptest.Contains(t, site.Log(), secret, false)
			}
		}
	})
	return site, all
}
