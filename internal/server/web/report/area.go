// Package report is the form for reporting something to the moderators.
package report

import (
	"plaza/internal/feature/link"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Links      *link.Service
	Messages   *message.Service
	Moderation *moderation.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /report", server.Members, reportForm)
	router.Handle("GET /messages/{name}/report", server.Members, a.hiddenChat)
	router.Handle("POST /report", server.Members, a.sendReport)
}
