// Package message is private messages, and sending a post as one.
package message

import (
	"plaza/internal/feature/account"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/message"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Accounts *account.Service
	Messages *message.Service
	Admin    *admin.Service
	Posts    *post.Service
	Social   *social.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /messages", server.Members, a.inbox)
	router.Handle("GET /messages/{name}", server.Members, func(r *ui.Request) error { return a.chat(r, nil) })
	router.Handle("POST /messages/{name}", server.Members, a.sendMessage)
	router.Handle("POST /messages/{name}/read", server.Members, a.readChat)
	router.Handle("POST /messages/{name}/clear", server.Members, a.clearChat)
	router.Handle("POST /messages/{name}/block", server.Members, a.block)
	router.Handle("POST /m/{id}/delete", server.Members, a.deleteMessage)
	router.Handle("GET /p/{id}/share", server.Anyone, func(r *ui.Request) error { return a.sharePage(r, nil) })
	router.Handle("POST /p/{id}/share", server.Members, a.sharePost)
}
