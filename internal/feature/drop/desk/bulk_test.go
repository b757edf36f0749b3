package desk_test

import (
	"net/http"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
)

type result struct {
	Done, Skipped, Failed int
	Errors                []struct {
		OrderID string `json:"order_id"`
		Code    string `json:"code"`
	}
}

func (r result) tally() [3]int { return [3]int{r.Done, r.Skipped, r.Failed} }

func (r result) reasons() map[string]string {
	reasons := map[string]string{}
	for _, e := range r.Errors {
		reasons[e.OrderID] = e.Code
	}
	return reasons
}

func (s *shop) bulk(body JSON) result {
	s.t.Helper()
	return apptest.As[result](s.amy.Do("POST", s.drop.Path()+"/orders/bulk", body).Want(http.StatusOK))
}

func TestABulkActionSaysWhatItLeftAndIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	bob := s.Member("bob")
	foreign, cancelled := bob.Buy(s.amy.Sell(1)), bob.Act(s.order(bob), "cancel")
	held, paid := s.order(s.Member("cat")), s.paid("dan")
	ids := []string{foreign.ID, cancelled.ID, held.ID, held.ID, paid.ID, "7"}

	first := s.bulk(JSON{"action": "mark_paid", "order_ids": ids})
	apptest.Equal(t, "first", first.tally(), [3]int{1, 1, 3})
	apptest.Equal(t, "reasons", first.reasons(), map[string]string{
		foreign.ID: "not_in_drop", "7": "not_in_drop", cancelled.ID: "order_not_held",
	})
	apptest.Equal(t, "again", s.bulk(JSON{"action": "mark_paid", "order_ids": ids}).tally(), [3]int{0, 2, 3})
	apptest.Equal(t, "the other drop's", bob.Order(foreign).State, "held")

	s.ship(paid, "SF", "SF1")
	apptest.Equal(t, "shipping", s.bulk(JSON{"action": "ship", "order_ids": ids}).tally(), [3]int{1, 1, 3})
	apptest.Equal(t, "a number that was there", s.amy.Order(paid).Shipment.Tracking, "SF1")
	apptest.Equal(t, "cancelling", s.bulk(JSON{"action": "cancel", "order_ids": ids}).tally(), [3]int{0, 1, 4})
	apptest.Equal(t, "refunding", s.bulk(JSON{"action": "refund", "order_ids": ids}).tally(), [3]int{2, 0, 3})
	apptest.Equal(t, "refunding again", s.bulk(JSON{"action": "refund", "order_ids": ids}).tally(), [3]int{0, 2, 3})

	for code, body := range map[string]JSON{
		"no_orders_chosen":  {"action": "ship"},
		"as_of_required":    {"action": "ship", "matching": JSON{}},
		"orders_and_filter": {"action": "ship", "matching": JSON{}, "as_of": 1, "order_ids": ids},
	} {
		s.amy.Do("POST", s.drop.Path()+"/orders/bulk", body).Problem(http.StatusUnprocessableEntity, code)
	}
}

func TestAllThatMatchLeavesWhatArrivedOrChangedAfterTheSellerLooked(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, buyer := range s.Crowd(55) { // more than one transaction takes
		s.order(buyer)
	}
	bob := s.Member("bob")
	claimed := s.order(bob)
	s.order(s.Member("medium"), s.drop.Choose(1, 1))
	seen := s.count("state=held")
	bob.Act(claimed, "claim-paid")
	s.order(s.Member("later"))

	got := s.bulk(JSON{
		"action": "cancel", "as_of": seen.AsOf, "matching": JSON{"state": "held", "variant_id": s.drop.Variants[0].ID},
	})
	apptest.Equal(t, "result", got.tally(), [3]int{55, 0, 1})
	apptest.Equal(t, "reasons", got.reasons(), map[string]string{claimed.ID: "order_changed"})
	apptest.Are(t, "still held", s.buyers("state=held"), "later", "medium", "bob")
}

func TestALatePaymentWithoutAUnitIsNotCountedAsDone(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.drop = s.amy.Sell(1)
	bob := s.Member("bob")
	late := bob.Act(bob.Act(bob.Buy(s.drop), "cancel"), "claim-paid")
	s.Member("cat").Buy(s.drop)
	got := s.bulk(JSON{"action": "mark_paid", "order_ids": []string{late.ID}})
	apptest.Equal(t, "reasons", got.reasons(), map[string]string{late.ID: "paid_too_late"})
	apptest.Equal(t, "owed", bob.Order(late).RefundOwed, true)
}

func TestABulkRefundAsksStripeOnceForEachOrder(t *testing.T) {
	t.Parallel()
	stripe := paymenttest.Start(t)
	s := openShop(t, apptest.WithStripe(stripe))
	s.Admin("root").Do("PUT", "/admin/users/amy/stripe", nil).Want(http.StatusNoContent)
	s.drop = s.amy.Sell(2, JSON{"payment": "stripe"})
	bob := s.Member("bob")
	o := bob.Buy(s.drop)
	ids := []string{o.ID}
	apptest.Equal(t, "marking", s.bulk(JSON{"action": "mark_paid", "order_ids": ids}).reasons()[o.ID], "wrong_payment")
	checkout := bob.Checkout(o)
	stripe.Pay(checkout)
	s.Settle(stripe)
	apptest.Equal(t, "first", s.bulk(JSON{"action": "refund", "order_ids": ids}).tally(), [3]int{1, 0, 0})
	apptest.Equal(t, "again", s.bulk(JSON{"action": "refund", "order_ids": ids}).tally(), [3]int{0, 1, 0})
	s.Settle(stripe)
	apptest.Equal(t, "state", bob.Order(o).State, "refunded")
	apptest.Are(t, "refunds", stripe.Session(checkout).Refunds, "succeeded")
}
