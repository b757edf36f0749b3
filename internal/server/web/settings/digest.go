package settings

import (
	"net/http"

	"plaza/internal/server/web/ui"
)

// offerUnsubscribe only asks, since programs that scan mail follow its links.
func (a Area) offerUnsubscribe(r *ui.Request) error {
	subscribed, err := a.Digests.Subscribed(r.Ctx, r.Query("token"))
	if err != nil {
		return err
	}
	if !subscribed {
		return r.RenderBare(http.StatusOK, unsubscribedPage(r.View()))
	}
	return r.RenderBare(http.StatusOK, unsubscribePage(r.View(), r.HTTP.URL.RequestURI()))
}

// unsubscribe answers with the page itself, since RFC 8058 forbids a redirect.
func (a Area) unsubscribe(r *ui.Request) error {
	if err := a.Digests.Unsubscribe(r.Ctx, r.Query("token")); err != nil {
		return err
	}
	return r.RenderBare(http.StatusOK, unsubscribedPage(r.View()))
}
