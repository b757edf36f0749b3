// Package people is profiles, follows and blocks, and the generated avatars.
package people

import (
	"plaza/internal/feature/account"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	newsletterpages "plaza/internal/server/web/newsletter"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Accounts    *account.Service
	Newsletters newsletterpages.Area
	Posts       *post.Service
	Social      *social.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /u/{name}", server.Anyone, a.profile)
	router.Handle("GET /u/{name}/archive", server.Anyone, a.archive)
	router.Handle("GET /u/{name}/followers", server.Anyone, ui.PersonListPage(a.Social.Followers, followersPage))
	router.Handle("GET /u/{name}/following", server.Anyone, ui.PersonListPage(a.Social.Following, followsPage))
	router.Handle("POST /u/{name}/follow", server.Members, a.follow)
	router.Handle("GET /me/follow-requests", server.Members, ui.ListPage(a.Social.Unapproved, followRequestsPage))
	router.Handle("POST /me/followers/{name}", server.Members, a.setFollower)
	router.Handle("POST /u/{name}/block", server.Members, a.block)
	router.Handle("GET /avatars/{file}", server.Static, serveDrawing(drawAvatar))
	router.Handle("GET /banners/{file}", server.Static, serveDrawing(drawBanner))
}
