// Package settings is a member's settings.
package settings

import (
	"plaza/internal/feature/account"
	"plaza/internal/feature/digest"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Accounts      *account.Service
	Digests       *digest.Service
	Feeds         *feed.Service
	Media         *media.Service
	Messages      *message.Service
	Notifications *notify.Service
	Social        *social.Service
	Takeout       *takeout.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /settings", server.Members, func(r *ui.Request) error { return a.showSettings(r, nil) })
	router.Handle("POST /settings/profile", server.Members, a.saveProfile)
	router.Handle("POST /settings/feed", server.Members, a.saveFeedSettings)
	router.Handle("POST /settings/history", server.Members, a.clearHistory)
	router.Handle("GET /settings/blocked", server.Members, ui.ListPage(a.Social.Blocked, blockedPage))
	router.Handle("POST /settings/avatar", server.Members, a.setAvatar)
	router.Handle("POST /settings/banner", server.Members, a.setBanner)
	router.Handle("POST /settings/contact", server.Members, a.saveContactSettings)
	router.Handle("GET "+digest.UnsubscribePath, server.Anonymous, a.offerUnsubscribe)
	router.HandleTokenPost("POST "+digest.UnsubscribePath, a.unsubscribe)
	router.HandleDownload("GET /me/export.zip", a.export)
}
