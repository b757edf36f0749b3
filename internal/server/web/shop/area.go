// Package shop is the shop: drops, orders, and the seller's form and takings.
package shop

import (
	"plaza/internal/feature/address"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Drops     *drop.Service
	Addresses *address.Service
	Posts     *post.Service
	Billing   *billing.Service
	Admin     *admin.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /u/{name}/takings", server.Members, a.takings)
	router.Handle("POST /u/{name}/stripe", server.Members, a.setStripe)

	router.Handle("GET /drops", server.Anyone, a.allDrops)
	router.Handle("GET /u/{name}/drops", server.Anyone, a.sellerDrops)
	router.Handle("GET /drops/{id}", server.Anyone, func(r *ui.Request) error { return a.showDrop(r, nil) })
	router.Handle("POST /drops/{id}/pass", server.Members, a.buyerPass)
	router.Handle("POST /drops/{id}/orders", server.Members, a.buy)
	router.Handle("POST /drops/{id}/reminder", server.Members, func(r *ui.Request) error {
		return a.backToDrop(r, a.Drops.SetReminder(r.Ctx, r.Viewer, r.ID(), r.On()), "")
	})
	router.Handle("POST /drops/{id}/waiting-list", server.Members, a.setWaiting)
	router.Handle("POST /drops/{id}/entry", server.Members, a.enterDraw)
	router.Handle("POST /drops/{id}/entry/delete", server.Members, a.withdrawEntry)
	router.Handle("POST /drops/{id}/address", server.Members, leaveForAddress)

	router.Handle("GET /me/orders", server.Members, ui.ListPage(a.Drops.MyOrders, myOrdersPage))
	router.Handle("GET /orders/{id}", server.Members, func(r *ui.Request) error { return a.showOrder(r, nil) })
	router.Handle("POST /orders/{id}/checkout", server.Members, a.checkout)
	router.Handle("POST /orders/{id}/cancel", server.Members, a.changeOrder(a.Drops.Cancel))
	router.Handle("POST /orders/{id}/claim-paid", server.Members, a.changeOrder(a.Drops.Claim))
	router.Handle("POST /orders/{id}/mark-paid", server.Members, a.changeOrder(a.Drops.MarkPaid))
	router.Handle("GET /orders/{id}/refund", server.Members, a.confirmRefund)
	router.Handle("POST /orders/{id}/refund", server.Members, a.changeOrder(a.Drops.Refund))
	router.Handle("POST /orders/{id}/settle", server.Members, a.settleOrder)
	router.Handle("POST /orders/{id}/ship", server.Members, a.shipOrder)
	router.Handle("GET /orders/{id}/address", server.Members, func(r *ui.Request) error {
		return a.showOrderAddress(r, nil)
	})
	router.Handle("POST /orders/{id}/address", server.Members, a.correctAddress)

	router.Handle("GET /me/address", server.Members, func(r *ui.Request) error { return a.showAddress(r, nil) })
	router.Handle("POST /me/address", server.Members, a.saveAddress)
	router.Handle("POST /me/address/delete", server.Members, a.deleteAddress)

	router.Handle("GET /drops/new", server.Members, a.newDrop)
	router.HandleText(server.MaxLargeBody, "POST /drops/new", a.createDrop, a.refuseSellForm)
	router.Handle("GET /drops/{id}/edit", server.Members, a.editDrop)
	router.HandleText(server.MaxLargeBody, "POST /drops/{id}/edit", a.saveDrop, a.refuseSellForm)
	router.AddPanel("shop", a.sidePanel)
}
