//go:build e2e

package browser_test

import (
	"testing"

	"plaza/internal/apptest"
)

func TestBrowserKeepsTheDeskLiveAndInPlace(t *testing.T) {
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	d, address := seller.Sell(99, apptest.JSON{"shipping": true}), apptest.JSON{"address": apptest.InHangzhou()}
	ticked, oldest := site.Member("cat").Buy(d, address), bob.Buy(d, address)
	var newest apptest.Order
	for _, buyer := range site.Crowd(52) {
		newest = buyer.Buy(d, address)
	}
	row := "#o" + oldest.ID
	amy := openAs(t, site, "amy", d.Path()+"/dashboard?state=held")
	amy.Run(`window.confirm = () => true; document.querySelector("[data-more]").scrollIntoView()`)
	amy.Click("#o" + ticked.ID + " [name=order]") // on the second page
	top := `document.querySelector("#o` + oldest.ID + `").getBoundingClientRect().top`
	amy.Run("window.before = " + top)

	bob.Act(oldest, "claim-paid")
	seller.Act(newest, "cancel")
	site.Member("dan").Buy(d, address)
	amy.Shows(row, "Awaiting confirmation")
	amy.Shows("#arrivals", "1 new order")
	amy.Click(row + " [action$=mark-paid] button")
	amy.Click(row + " summary")
	amy.Type(row+" [name=tracking]", "SF1")
	amy.Click(row + " .ship-form button")
	amy.Shows(row+" .desk-number", "SF1")
	amy.Click(row + " [data-asks]")
	amy.Shows(row, "as they were shipped: 1")
	amy.Until("Math.abs(window.before - " + top + ") < 2")
	amy.Counts(".desk-row", 54)

	amy.Run("scrollTo(0, 0)")
	amy.Shows("#o"+newest.ID, "Cancelled")
	amy.Click("#arrivals")
	amy.Shows(".desk-row", "@dan")
	amy.Counts("[name=order]:checked", 1)
	amy.Follow("[value=mark_paid]")
	apptest.Equal(t, "the ticked order", seller.Order(ticked).State, "paid")
}
