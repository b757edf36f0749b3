//go:build e2e

package browser_test

import (
	"net/http"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/payment/paymenttest"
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
	tab.Counts("#preview .paywall", 1)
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

func TestBrowserGoesFromATeaserToPayingReadingAndUnsubscribing(t *testing.T) {
	inbox, stripe := apptest.NewInbox(t), paymenttest.Start(t)
	site := apptest.Start(t, inbox.Receive, apptest.WithStripe(stripe))
	amy := site.Seller("amy")
	site.Admin("root").Do("PUT", "/admin/users/amy/stripe", nil).Want(http.StatusNoContent)
	amy.AddTier("Supporter", apptest.JSON{"payment": "stripe"})
	p := amy.Publish("Islands", apptest.JSON{
		"visibility": "paid", "body": "The free start.\n\n<!--paywall-->\n\nThe paid end.",
	})
	const teaser = `document.querySelector(".prose").innerText === "The free start."`
	tab := browser.Open(t, site)
	tab.Resize(390, 844)

	tab.Go("/p/" + p.ID)
	tab.Until(teaser)
	tab.Shows("#post-paywall", "$5.00")
	tab.Follow("#post-paywall .primary")
	tab.Type("#username", "lin")
	tab.Type("#email", "lin@example.com")
	tab.Type("#password", apptest.Password)
	tab.Follow("form.stack .primary")
	site.Drain()
	tab.Go(inbox.One("lin@example.com").Link())
	tab.Follow(".panel .primary")
	tab.Type("#password", apptest.Password)
	tab.Follow("form.stack .primary")
	tab.Screenshot("paying-offer")

	tab.Follow("#pay-card")
	tab.Until(`document.title === "Checkout"`)
	tab.Follow("#pay")
	tab.Counts("#continue", 1)
	tab.Screenshot("paying-paid")
	tab.Follow(".subscribe-box [value=mail]")
	tab.Follow("#continue")
	tab.Shows(".prose", "The paid end.")

	site.Drain()
	inbox.Take("lin@example.com")
	amy.MailPost(p)
	site.Drain()
	mail := inbox.One("lin@example.com")
	apptest.Contains(t, mail.Text, "The paid end.", true)
	tab.Go(mail.Link())
	tab.Follow(".panel button")
	tab.Shows("h1", "You are unsubscribed")

	tab.Go("/me/subscriptions")
	tab.Follow(".subscription-row .name")
	tab.Run("window.confirm = () => true")
	tab.Follow("#cancel")
	site.Settle(stripe)
	apptest.Equal(t, "Stripe charges again", stripe.Renew("/pay/"+stripe.Sessions()[0].ID, true), false)
	tab.Go("/p/" + p.ID)
	tab.Shows(".prose", "The paid end.")
	site.Clock.Advance(32 * 24 * time.Hour)
	tab.SignIn("lin")
	tab.Go("/p/" + p.ID)
	tab.Until(teaser)
}
