// Package notification is the list of notifications.
package notification

import (
	"embed"

	"plaza/internal/feature/notify"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

//go:embed *.css *.js
var files embed.FS

type Area struct {
	Notifications *notify.Service
	Social        *social.Service
}

func (a Area) Mount(router *ui.Router) {
	router.AddFiles("notification", files)
	router.Handle("GET /notifications", server.Members, a.notifications)
	router.Handle("POST /notifications/read", server.Members, a.readNotifications)
}
