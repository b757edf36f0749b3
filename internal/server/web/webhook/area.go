// Package webhook is the admin's pages for webhooks and their logs.
package webhook

import (
	"plaza/internal/feature/webhook"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const listPath = "/admin/webhooks"

type Area struct {
	Webhooks *webhook.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /admin/webhooks", server.Admins, func(r *ui.Request) error { return a.showList(r, nil) })
	router.Handle("POST /admin/webhooks", server.Admins, a.create)
	router.Handle("GET /admin/webhooks/{id}", server.Admins, func(r *ui.Request) error { return a.showWebhook(r, nil) })
	router.Handle("POST /admin/webhooks/{id}", server.Admins, a.save)
	router.Handle("POST /admin/webhooks/{id}/enabled", server.Admins, a.setEnabled)
	router.Handle("POST /admin/webhooks/{id}/test", server.Admins, a.sendTest)
	router.Handle("POST /admin/webhooks/{id}/rotate", server.Admins, a.rotate)
	router.Handle("GET /admin/webhooks/{id}/delete", server.Admins, a.confirmDeletion)
	router.Handle("POST /admin/webhooks/{id}/delete", server.Admins, a.delete)
	router.Handle("GET /admin/webhooks/{id}/deliveries/{delivery}", server.Admins, a.showDelivery)
	router.Handle("POST /admin/webhooks/{id}/deliveries/{delivery}", server.Admins, a.redeliver)
}
