package server

import (
	"slices"

	"plaza/internal/core/access"
)

// allowedWhileBanned are the routes that a ban leaves a member: to protect the account, read notices,
// finish orders, export and leave. Any other route that knows its viewer refuses them.
var allowedWhileBanned = []string{
	"GET /signin", "POST /signin", "POST /signout", "POST /preferences", "GET /rules", "GET /about",
	"GET /settings/security", "GET /settings/password", "POST /settings/password",
	"POST /settings/devices/{id}/signout",
	"GET /me/export.zip", "GET /settings/delete", "POST /settings/delete",
	"GET /messages", "GET /messages/{name}", "POST /messages/{name}/read",
	"GET /me/orders", "GET /orders/{id}", "POST /orders/{id}/checkout", "POST /orders/{id}/cancel",
	"POST /orders/{id}/claim-paid", "POST /orders/{id}/mark-paid", "GET /orders/{id}/refund",
	"POST /orders/{id}/refund",
	"GET /u/{name}/takings", "GET /drops/{id}/dashboard", "GET /drops/{id}/orders.csv",
	"GET /drops/{id}/end", "POST /drops/{id}/end",

	"POST /api/v1/auth/logout", "GET /api/v1/me", "GET /api/v1/site",
	"GET /api/v1/me/security", "PUT /api/v1/me/password", "DELETE /api/v1/me/devices/{id}",
	"GET /api/v1/me/export", "POST /api/v1/me/delete",
	"GET /api/v1/conversations", "GET /api/v1/conversations/{username}/messages",
	"POST /api/v1/conversations/{username}/read",
	"GET /api/v1/me/orders", "GET /api/v1/orders/{id}", "POST /api/v1/orders/{id}/checkout",
	"POST /api/v1/orders/{id}/cancel", "POST /api/v1/orders/{id}/claim-paid", "POST /api/v1/orders/{id}/mark-paid",
	"POST /api/v1/orders/{id}/refund",
	"GET /api/v1/users/{username}/takings", "GET /api/v1/drops/{id}/orders", "GET /api/v1/drops/{id}/orders/export",
	"POST /api/v1/drops/{id}/end",
}

// Act is what calling the route is to someone under a ban. Services ask again before they publish anything.
func (r Route) Act() access.Act {
	if slices.Contains(allowedWhileBanned, r.Pattern) {
		return access.Essential
	}
	return access.Browse
}
