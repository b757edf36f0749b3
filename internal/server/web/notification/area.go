// Package notification is the list of notifications.
package notification

import (
	"plaza/internal/core/id"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Notifications *notify.Service
	Social        *social.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /notifications", server.Members, a.notifications)
	router.Handle("POST /notifications/read", server.Members, a.readNotifications)
}

func (a Area) notifications(r *ui.Request) error {
	list, err := a.Notifications.List(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return err
	}
	waiting, err := a.Social.AnyUnapproved(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	return r.Render(notificationsPage(r.View(), ui.Paged(r, list), waiting))
}

func (a Area) readNotifications(r *ui.Request) error {
	ids, err := id.ParseAll("ids", r.Form["ids"])
	if err != nil {
		return err
	}
	if err := a.Notifications.MarkRead(r.Ctx, r.Viewer, ids); err != nil {
		return err
	}
	return r.Redirect("/notifications", "")
}
