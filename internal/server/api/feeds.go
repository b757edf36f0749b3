package api

import "plaza/internal/server"

func (a *api) feedRoutes() {
	handle(a, operation{id: "following-feed", route: "GET /feed/following", who: server.Members, summary: "List the posts of the people I follow"},
		listOfViewer(a.Feeds.Following, a.post))
}
