package release_test

import (
	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
)

// The bodies of the posts that bob has paid for.
const (
	paidText   = "Fire to cone ten."
	lessonText = "Centre the clay first."
)

// subscribe has bob pay for a tier by hand. Lin pays for another by card, and disputes the charge.
func (c *community) subscribe(stripe *paymenttest.Stripe) {
	gold := c.amy.AddTier("Gold", JSON{"description": "Every recipe", "instructions": "Account 123"})
	recipe := c.amy.Publish("A recipe", JSON{"visibility": "paid", "tier_id": gold.ID, "body": paidText})
	byHand := c.bob.Change(c.bob.Subscribe(gold), "claim-paid", JSON{})
	c.amy.Change(byHand, "mark-paid", JSON{"version": byHand.Version})
	c.Secrets.PaidPost = recipe.Path()
	c.Secrets.PrivateFeed = local(apptest.As[struct{ URL string }](c.bob.Get("/users/amy/private-feed").Want(200)).URL)

	byCard := c.lin.Subscribe(c.amy.AddTier("Silver", JSON{"payment": "stripe"}))
	checkout := apptest.As[struct{ URL string }](c.lin.Do("POST", byCard.Path()+"/checkout", nil).Want(200)).URL
	stripe.Pay(checkout)
	c.Settle(stripe)
	stripe.SetDispute(stripe.Session(checkout).Intents[0], "needs_response")
	c.Settle(stripe)

	c.remember(c.Visitor(), "/users/amy/tiers", recipe.Path())
	c.remember(c.bob, recipe.Path(), byHand.Path(), "/me/subscriptions", "/users/amy/private-feed")
	c.remember(c.lin, byCard.Path())
	c.remember(c.amy, "/me/payers", "/me/ledger", "/me/income")
}

func (c *community) teach() {
	course := c.amy.StartSeries("Throwing")
	c.amy.Do("PATCH", course.Path(), JSON{"paid": true}).Want(200)
	lesson := c.amy.Publish("Lesson one", JSON{"series_id": course.ID, "visibility": "paid", "body": lessonText})
	order := c.amy.Act(c.bob.Buy(c.amy.Sell(9, JSON{"title": "A course", "series_id": course.ID})), "mark-paid")
	c.Secrets.Lesson = lesson.Path()
	c.remember(c.bob, course.Path(), lesson.Path(), order.Path())
}
