// Package notification is the list of notifications.
package notification

import (
	"cmp"
	"errors"
	"net/http"

	"plaza/internal/core/fault"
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
	router.Handle("GET /notifications/{id}", server.Members, a.open)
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

// linkTo leads an unread notification through open.
func linkTo(n *notify.Notification) string {
	if n.Unread {
		return "/notifications/" + n.ID.String()
	}
	return n.Path
}

// open marks one notification as read, and leads to what it is about.
func (a Area) open(r *ui.Request) error {
	r.W.Header().Set("Cache-Control", "private, no-store")
	if r.IsPrefetch() { // nobody has opened it yet, and the browser asks again when they do
		r.W.WriteHeader(http.StatusPreconditionFailed)
		return nil
	}
	n, err := a.Notifications.Get(r.Ctx, r.Viewer, r.ID())
	if errors.Is(err, fault.ErrNotFound) { // it has vanished with its cause
		return r.Redirect("/notifications", "notification_gone")
	}
	if err != nil {
		return err
	}
	if err := a.Notifications.MarkRead(r.Ctx, r.Viewer, []id.ID{n.ID}); err != nil {
		return err
	}
	return r.Redirect(cmp.Or(n.Path, "/notifications"), "")
}

func (a Area) readNotifications(r *ui.Request) error {
	if err := a.Notifications.MarkRead(r.Ctx, r.Viewer, nil); err != nil {
		return err
	}
	return r.Redirect("/notifications", "")
}
