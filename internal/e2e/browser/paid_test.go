//go:build e2e

package browser_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestBrowserAddsATierAndPublishesBehindAPaywall(t *testing.T) {
	site := apptest.Start(t)
	site.Seller("amy")
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Go("/studio/tiers/new")
	tab.Type("#tier_name", "Supporter")
	tab.Type("#price", "5")
	tab.Screenshot("tier-form")
	tab.Follow(".tier-form .primary")
	tab.Shows(".tier-card", "$5.00")

	tab.Go("/write")
	tab.Type("#title", "Islands")
	tab.Type("#body", "The free start.")
	tab.Click("[data-format=paywall]")
	tab.Shows("[data-audience]", "Payers only")
	tab.Type("#body", "The paid end.")
	tab.Click("#editor-settings summary")
	tab.Counts("[data-tier]:not([hidden])", 1)
	tab.Screenshot("editor-paywall")
	tab.Click("#editor-settings [data-close]")
	tab.Follow("footer .primary")
	tab.Shows(".prose", "The paid end.")
	tab.Follow(".post-notes a")
	tab.Shows("#post-paywall", "Supporter")
	tab.Until(`document.querySelector(".prose").innerText === "The free start."`)
}
