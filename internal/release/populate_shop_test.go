package release_test

import "plaza/internal/apptest"

// ship sells a drop with sizes, postage and a wave that is still to come.
func (c *community) ship() {
	offer := c.Offering(0, apptest.Sizes(3, 3), JSON{
		"title": "Aprons", "max_per_buyer": 2, "shipping": true,
		"postage": []JSON{{"places": []string{"CN"}, "amount": 800}},
		"waves":   []JSON{{"at": c.Clock.Now().AddDate(0, 1, 0), "stock": 2, "variant": "S"}},
	})
	delete(offer, "stock")
	aprons := apptest.As[apptest.Drop](c.amy.Do("POST", "/drops", offer).Want(201))
	c.lin.Do("PUT", "/me/address", apptest.InHangzhou()).Want(200)
	order := c.amy.Act(c.lin.Buy(aprons, aprons.Choose(1, 2)), "mark-paid")
	c.amy.Do("POST", order.Path()+"/ship", JSON{"carrier": "Post", "tracking": "AB123"}).Want(200)
	c.remember(c.amy, aprons.Path())
	c.remember(c.lin, "/me/address", order.Path(), "/me/orders")
}

// raffle leaves a draw open for entries.
func (c *community) raffle() {
	teapot := c.amy.Sell(1, JSON{"title": "A teapot", "mode": "draw", "ends_at": c.Clock.Now().AddDate(0, 0, 7)})
	c.bob.Enter(teapot)
	c.lin.Enter(teapot)
	c.remember(c.bob, teapot.Path(), teapot.Path()+"/me")
}
