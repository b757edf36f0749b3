//go:build e2e

package browser_test

import (
	"testing"

	"plaza/internal/apptest"
)

func TestBrowserKeepsANoteAndSeesItsPaymentConfirmed(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	sub := bob.Subscribe(amy.AddTier("Gold", apptest.JSON{"instructions": "Scan the code"}))
	tab := openAs(t, site, "bob", sub.Path()+"?next=/about")
	tab.Type("#note", "From Bob")
	amy.Say(bob, "Any news makes the page look at itself again")
	tab.Shows("[data-badge=messages]", "1")
	tab.Follow("#claim")
	tab.Shows("#subscription-record", "From Bob")
	amy.Change(sub, "mark-paid")
	tab.Shows("#continue", "Go on reading")
}
