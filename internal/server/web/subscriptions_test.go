package web_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/subscription"
	"plaza/internal/infra/payment/paymenttest"
)

// seenOn returns the version that a page's forms carry.
func seenOn(c *apptest.Client, path string) string {
	return regexp.MustCompile(`name="version" value="([^"]+)"`).FindStringSubmatch(page(c, path))[1]
}

func TestATierIsPaidByHandWithPlainForms(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	tier := seller.AddTier("<b>Gold</b>", apptest.JSON{"instructions": "Scan <i>this</i>"})
	amy, bob := seller.Browser(), site.Member("bob").Browser()
	subscribe := tier.Path() + "/subscribe?next=%2Fp%2F1"
	apptest.Contains(t, site.Visitor().Browser().Get(subscribe).Want(http.StatusSeeOther).Header.Get("Location"),
		"/signin?next=%2Ftiers%2F"+tier.ID+"%2Fsubscribe%3Fnext%3D%252Fp%252F1", true)
	apptest.Contains(t, page(amy, subscribe), "This tier is yours", true)
	apptest.Contains(t, page(bob, subscribe), "&lt;b&gt;Gold", true)
	apptest.Contains(t, page(bob, tier.Path()+"/subscribe?next=//example.com"), `="//example.com`, false)

	there := send(bob, subscribe)
	sub, query, _ := strings.Cut(there, "?")
	apptest.Equal(t, "asked for again", bob.Get(subscribe).Want(http.StatusSeeOther).Header.Get("Location"), there)
	apptest.Contains(t, page(bob, there), "Scan &lt;i&gt;this", true)
	long := strings.Repeat("x", subscription.MaxNote+1)
	apptest.Contains(t, bob.Do(post, sub+"/claim-paid", form("note", long)).Want(http.StatusUnprocessableEntity).Body,
		`value="`+long, true)
	apptest.Equal(t, "after the claim", send(bob, sub+"/claim-paid?"+query, "note", "<u>Bob</u>"), there)
	apptest.Contains(t, page(amy, "/studio/payers"), "&lt;u&gt;Bob", true)

	seen := seenOn(amy, "/studio/payers")
	for range 2 { // as from two tabs
		apptest.Equal(t, "next", send(amy, sub+"/mark-paid", "version", seen, "next", "/studio/payers"),
			"/studio/payers")
	}
	apptest.Equal(t, "payments", len(seller.Ledger()), 1)
	apptest.Contains(t, page(bob, there), `id="continue" class="button primary large" href="/p/1"`, true)
	apptest.Contains(t, page(bob, "/me/subscriptions"), "Active", true)

	stale := seenOn(amy, sub+"/refund")
	send(amy, sub+"/settle", "outcome", "paid", "version", stale)
	apptest.Contains(t, amy.Do(post, sub+"/refund", form("version", stale)).Want(http.StatusConflict).Body,
		"nothing was done", true)
	apptest.Contains(t, page(amy, sub+"/refund"), "Return $10.00 to @bob?", true)
	bob.Get(sub + "/refund").Want(http.StatusForbidden)
	send(amy, sub+"/refund", "version", seenOn(amy, sub+"/refund"))
	apptest.Contains(t, page(bob, sub), "This subscription has ended", true)
	apptest.Contains(t, page(amy, "/studio/income"), "−$5.00", true)
	apptest.Contains(t, page(amy, "/studio/income.csv"), "refund,,5.00,USD,manual,subscription", true)
}

func TestCheckoutLeadsBackToThePostAndAStuckRefundIsSettledInTheStudio(t *testing.T) {
	t.Parallel()
	stripe := paymenttest.Start(t)
	site := apptest.Start(t, apptest.WithStripe(stripe), apptest.WithoutWorkers)
	seller := site.Admin("amy")
	seller.Put("/admin/users/amy/stripe")
	tier := seller.AddTier("Gold", apptest.JSON{"payment": "stripe"})
	amy, bob := seller.Browser(), site.Member("bob").Browser()
	leaving := bob.Do(post, tier.Path()+"/subscribe?next=%2Fp%2F1", form("once", "1")).Want(http.StatusOK)
	url := strings.TrimPrefix(leaving.Header.Get("Refresh"), "0; url=")
	apptest.Equal(t, "interval", stripe.Session(url).Interval, "")
	stripe.Pay(url)
	back := regexp.MustCompile(`/subscriptions/.*`).FindString(stripe.Session(url).SuccessURL)
	apptest.Contains(t, page(bob, back), "There is no need to pay again", true)
	site.Reconcile() // though no webhook was sent
	apptest.Contains(t, page(bob, back), `id="continue" class="button primary large" href="/p/1"`, true)

	payment := seller.Ledger()[0].Payment.Path()
	stripe.SetRefundStatus("failed")
	send(amy, payment+"/refund")
	site.Reconcile()
	apptest.Contains(t, page(amy, "/studio/income"), "Stripe could not refund this: expired_or_canceled_card", true)
	apptest.Contains(t, page(bob, back), "Refund owed", true)
	apptest.Contains(t, page(amy, payment+"/refund"), `formaction="`+payment+`/settle"`, true)
	send(amy, payment+"/settle")
	apptest.Contains(t, page(amy, "/studio/income"), "Refunds that are due", false)
	apptest.Contains(t, page(amy, payment+"/refund"), "nothing to refund", true)
}

func TestARefusedGiftKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	tier, amy := seller.AddTier("Gold"), seller.Browser()
	site.Member("bob")
	refused := amy.Do(post, "/studio/payers", form("gift_tier", tier.ID, "username", "bbo", "months", "3"))
	for _, want := range []string{`value="bbo"`, `value="3"`, "No member whom you can reach"} {
		apptest.Contains(t, refused.Want(http.StatusUnprocessableEntity).Body, want, true)
	}
	amy.Do(post, "/studio/payers", form("gift_tier", tier.ID, "username", "bob", "months", "121")).
		Want(http.StatusUnprocessableEntity)
	apptest.Contains(t, page(amy, send(amy, "/studio/payers", "gift_tier", tier.ID, "username", "bob", "months", "３")),
		"Free period", true)
}

func TestIncomeIsSplitByCurrencyKindAndSpan(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	amy.Change(bob.Subscribe(amy.AddTier("Gold")), "mark-paid")
	site.Clock.Advance(40 * 24 * time.Hour)
	amy, bob = amy.SignIn(), bob.SignIn()
	amy.Act(bob.Buy(amy.Sell(1, apptest.JSON{"price": apptest.Money{Amount: 1200, Currency: "USD"}})), "mark-paid")
	amy.Act(bob.Buy(amy.Sell(1, apptest.JSON{"price": apptest.Money{Amount: 700, Currency: "JPY"}})), "mark-paid")
	for span, want := range map[string][]string{
		"30":   {"¥700", "¥0", "¥700", "$12.00", "$0.00", "$12.00"},
		"year": {"¥700", "¥0", "¥700", "$17.00", "$5.00", "$12.00"},
	} {
		body := page(amy.Browser(), "/studio/income?span="+span)
		figures := regexp.MustCompile(`<dd>\s*([¥$][\d.]+)`).FindAllStringSubmatch(body, -1)
		apptest.Are(t, span, apptest.Pluck(figures, func(m []string) string { return m[1] }), want...)
		apptest.Contains(t, body, "· 12 USD</title>", true)
		apptest.Contains(t, body, "· 5 USD</title>", span == "year")
		layout := map[string]string{"30": "Jan 2", "year": "Jan 2006"}[span]
		apptest.Contains(t, body, site.Clock.Now().UTC().Format(layout)+" · 12 USD", true)
	}
}

func TestEveryCauseInASubscriptionsHistoryHasItsWords(t *testing.T) {
	t.Parallel()
	for _, l := range loadStrings(t, ".", "../../feature").All {
		for _, cause := range subscription.Causes() {
			apptest.Equal(t, l.Code+" has "+cause, l.Translates("subscription_history."+cause), true)
		}
	}
}

func TestThePaywallDoesNotAskAgainForAPaymentThatAwaitsConfirmation(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	gold := amy.AddTier("Gold")
	p := amy.Publish("Paid", apptest.JSON{"visibility": "paid"})
	sub, browser := bob.Subscribe(gold), bob.Browser()
	apptest.Contains(t, browser.Get(p.URL).Body, "Subscribe and pay", true)
	bob.Change(sub, "claim-paid", apptest.JSON{})
	paywall := browser.Get(p.URL).Body
	apptest.Contains(t, paywall, "Subscribe and pay", false)
	apptest.Contains(t, paywall, `href="`+sub.Path()+`"`, true)
}
