// Package newsletter is subscribing to a creator, the studio's pages of subscribers and mails, and sending a post.
package newsletter

import (
	"github.com/a-h/templ"

	"plaza/internal/feature/account"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/csvimport"
	"plaza/internal/server/web/ui"
)

const (
	subscriptionsPath = "/me/newsletters"
	subscribersPath   = "/studio/subscribers"
	mailsPath         = "/studio/mails"
	suppressionsPath  = "/admin/suppressions"
)

type Area struct {
	Accounts    *account.Service
	Newsletters *newsletter.Service
	Posts       *post.Service

	// RenderForStaff shows a page under the moderators' tabs.
	RenderForStaff func(*ui.Request, ui.Form, templ.Component) error
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /u/{name}/subscribe", server.Anyone, func(r *ui.Request) error { return a.offer(r, nil) })
	router.Handle("POST /u/{name}/subscribe", server.Anyone, a.request)
	router.Handle("POST /u/{name}/newsletter", server.Members, a.choose)
	router.Handle("GET "+subscriptionsPath, server.Members, ui.ListPage(a.Newsletters.Subscriptions, subscriptionsPage))

	// The links in mail ignore any login, so they also work for someone who is banned.
	router.Handle("GET "+newsletter.ConfirmPath, server.Anonymous, a.offerConfirmation)
	router.Handle("POST "+newsletter.ConfirmPath, server.Anonymous, a.confirm)
	router.Handle("GET "+newsletter.UnsubscribePath, server.Anonymous, a.offerUnsubscribe)
	router.HandleTokenPost("POST "+newsletter.UnsubscribePath, a.unsubscribe)

	router.Handle("GET /p/{id}/send", server.Members, func(r *ui.Request) error { return a.showSending(r, nil) })
	router.Handle("POST /p/{id}/send", server.Members, a.send)
	router.HandleDownload("GET /p/{id}/send/deliveries.csv", a.exportDeliveries)

	router.Handle("GET "+subscribersPath, server.Members, a.subscribers)
	router.Handle("POST "+subscribersPath+"/{id}/remove", server.Members, a.remove)
	router.HandleDownload("GET "+subscribersPath+"/export",
		ui.Download("subscribers.csv", a.Newsletters.ExportSubscribers))
	csvimport.Page{
		Importer: a.Newsletters, Path: subscribersPath + "/import", Back: subscribersPath, Strings: "subscriber_import",
	}.Mount(router)
	router.Handle("GET "+mailsPath, server.Members, a.mailings)
	router.HandleDownload("GET "+mailsPath+"/export", ui.Download("mailings.csv", a.Newsletters.ExportMailings))

	router.Handle("GET "+suppressionsPath, server.Staff, a.suppressions)
	router.Handle("POST "+suppressionsPath+"/{id}/lift", server.Staff, a.lift)
}
