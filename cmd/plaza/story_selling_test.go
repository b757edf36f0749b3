//go:build unix && e2e

package main

import "plaza/internal/apptest"

// payForTier offers a tier, and has the member subscribe, pay for one month and cancel.
func (s scene) payForTier() {
	made := s.create(s.creator, "/tiers", apptest.JSON{
		"name": s.name, "price": apptest.Money{Amount: 500, Currency: "USD"}, "period": "month", "payment": "manual",
	}, s.rows("tiers", "name"))
	if made == nil {
		return
	}
	tier := apptest.As[apptest.Tier](made)
	sub := apptest.As[apptest.Subscription](s.member.twice("POST", tier.Path()+"/subscriptions", nil))
	sub = apptest.As[apptest.Subscription](s.member.twice("POST", sub.Path()+"/claim-paid", apptest.JSON{}))
	paid := apptest.As[apptest.Subscription](
		s.creator.twice("POST", sub.Path()+"/mark-paid", apptest.JSON{"version": sub.Version}))
	stopped := apptest.As[apptest.Subscription](s.member.twice("POST", sub.Path()+"/cancel", nil))
	s.afterwards(func() {
		now := s.creator.Subscription(sub)
		s.equal("subscriptions", s.site.Rows("subscriptions WHERE tier_id = $1", tier.ID), 1)
		s.equal("payments", len(now.Payments), 1)
		s.equal("paid until", now.PaidUntil, paid.PaidUntil)
		s.equal("state", []any{now.State, now.Stopped, now.Version},
			[]any{stopped.State, stopped.Stopped, stopped.Version})
	})
}

// orderVariant offers a drop in two sizes. The member orders two of one, which are paid, shipped and refunded.
func (s scene) orderVariant() {
	offer := s.site.Offering(0, apptest.Sizes(3, 3),
		apptest.JSON{"title": s.name, "max_per_buyer": 3, "shipping": true})
	delete(offer, "stock")
	made := s.create(s.creator, "/drops", offer, s.rows("drop_texts", "title"))
	if made == nil {
		return
	}
	d := apptest.As[apptest.Drop](made)
	wish := d.Choose(1, 2)
	wish["pass"] = apptest.As[struct{ Pass string }](s.member.insist("POST", d.Path()+"/pass", nil)).Pass
	wish["address"] = apptest.InHangzhou()
	order := apptest.As[apptest.Order](s.member.twice("POST", d.Path()+"/orders", wish))
	s.member.twice("PUT", order.Path()+"/address", apptest.InHangzhou(apptest.JSON{"name": s.name}))
	s.creator.twice("POST", order.Path()+"/mark-paid", nil)
	s.creator.twice("POST", order.Path()+"/ship", apptest.JSON{"carrier": "Post", "tracking": s.name})
	s.creator.twice("POST", order.Path()+"/refund", nil)
	s.afterwards(func() {
		s.equal("orders", len(apptest.All[apptest.Order](s.creator.Client, d.Path()+"/orders")), 1)
		now := s.creator.Order(order)
		s.equal("order", []any{now.State, now.Variant.Name, now.Quantity, now.Address["name"]},
			[]any{"refunded", "M", 2, s.name})
		s.equal("shipment", now.Shipment, &struct{ Carrier, Tracking string }{"Post", s.name})
		s.equal("entries in the ledger", s.site.Rows(
			"ledger WHERE payment_id IN (SELECT id FROM payments WHERE purchase_id = $1)", order.ID), 2)
	})
}
