// Package desk is a drop's dashboard, where its seller follows the stock and handles the orders.
package desk

import (
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/server"
	"plaza/internal/server/web/csvimport"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Drops *drop.Service
	Desk  *desk.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /drops/{id}/dashboard", server.Members, func(r *ui.Request) error { return a.dashboard(r, nil) })
	router.Handle("GET /drops/{id}/dashboard/rows", server.Members, a.freshRows)
	router.Handle("GET /drops/{id}/dashboard/counts", server.Members, a.freshCounts)
	router.Handle("POST /drops/{id}/dashboard/search", server.Members, a.search)
	router.HandleLarge("POST /drops/{id}/dashboard/bulk", server.Members, a.bulk)
	router.HandleDownload("GET /drops/{id}/orders.csv", a.export)
	csvimport.MountEach(router, "/drops/{id}/shipments", a.shipmentsPage)

	router.HandleLarge("POST /drops/{id}/stock", server.Members, a.addStock)
	router.Handle("GET /drops/{id}/end", server.Members, a.confirmOnDrop(confirmEndPage))
	router.Handle("POST /drops/{id}/end", server.Members, a.endDrop)
	router.Handle("GET /drops/{id}/delete", server.Members, a.confirmOnDrop(confirmDeletePage))
	router.Handle("POST /drops/{id}/delete", server.Members, a.deleteDrop)
}
