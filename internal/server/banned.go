package server

import (
	"slices"

	"plaza/internal/core/access"
)

// allowedWhileBanned are the routes that a ban leaves a member: to protect the account, read notices,
// settle money, export and leave. Any other route that knows its viewer refuses them.
var allowedWhileBanned = []string{
	"GET /signin", "POST /signin", "POST /signout", "POST /preferences", "GET /rules", "GET /about",
	"GET /me/login", "GET /settings/security", "GET /settings/password", "POST /settings/password",
	"POST /settings/devices/{id}/signout", "GET /settings/api-keys", "POST /settings/api-keys/{id}/revoke",
	"GET /me/export.zip", "GET /settings/delete", "POST /settings/delete",
	"GET /me/address", "POST /me/address/delete",
	"GET /messages", "GET /messages/{name}", "POST /messages/{name}/read",
	"GET /me/orders", "GET /orders/{id}", "POST /orders/{id}/checkout", "POST /orders/{id}/cancel",
	"POST /orders/{id}/claim-paid", "POST /orders/{id}/mark-paid", "GET /orders/{id}/refund",
	"POST /orders/{id}/refund",
	"GET /u/{name}/takings", "GET /drops/{id}/dashboard", "GET /drops/{id}/orders.csv",
	"GET /drops/{id}/end", "POST /drops/{id}/end", "POST /orders/{id}/settle",
	"POST /orders/{id}/ship", "GET /orders/{id}/address", "POST /orders/{id}/address",
	"GET /drops/{id}/dashboard/rows", "GET /drops/{id}/dashboard/counts", "POST /drops/{id}/dashboard/search",
	"POST /drops/{id}/dashboard/bulk", "GET /drops/{id}/shipments", "POST /drops/{id}/shipments",
	"GET /me/subscriptions", "GET /subscriptions/{id}", "POST /subscriptions/{id}/portal",
	"POST /subscriptions/{id}/cancel", "POST /subscriptions/{id}/claim-paid", "POST /subscriptions/{id}/mark-paid",
	"POST /subscriptions/{id}/decline", "GET /subscriptions/{id}/refund", "POST /subscriptions/{id}/refund",
	"POST /subscriptions/{id}/settle",
	"GET /studio/payers", "GET /studio/payers.csv", "GET /studio/income", "GET /studio/income.csv",
	"GET /payments/{id}/refund", "POST /payments/{id}/refund", "POST /payments/{id}/settle",

	"POST /api/v1/auth/logout", "GET /api/v1/me", "GET /api/v1/site",
	"GET /api/v1/me/security", "PUT /api/v1/me/password", "DELETE /api/v1/me/devices/{id}",
	"GET /api/v1/me/api-keys", "DELETE /api/v1/me/api-keys/{id}",
	"GET /api/v1/me/export", "POST /api/v1/me/delete",
	"GET /api/v1/me/address", "DELETE /api/v1/me/address",
	"GET /api/v1/conversations", "GET /api/v1/conversations/{username}/messages",
	"POST /api/v1/conversations/{username}/read",
	"GET /api/v1/me/orders", "GET /api/v1/orders/{id}", "POST /api/v1/orders/{id}/checkout",
	"POST /api/v1/orders/{id}/cancel", "POST /api/v1/orders/{id}/claim-paid", "POST /api/v1/orders/{id}/mark-paid",
	"POST /api/v1/orders/{id}/refund",
	"GET /api/v1/users/{username}/takings", "GET /api/v1/drops/{id}/orders", "GET /api/v1/drops/{id}/orders/export",
	"POST /api/v1/drops/{id}/end", "POST /api/v1/orders/{id}/settle", "POST /api/v1/orders/{id}/ship",
	"PUT /api/v1/orders/{id}/address", "GET /api/v1/drops/{id}/orders/counts", "POST /api/v1/drops/{id}/orders/bulk",
	"POST /api/v1/drops/{id}/shipments",
	"GET /api/v1/me/subscriptions", "GET /api/v1/subscriptions/{id}", "POST /api/v1/subscriptions/{id}/portal",
	"POST /api/v1/subscriptions/{id}/cancel", "POST /api/v1/subscriptions/{id}/claim-paid",
	"POST /api/v1/subscriptions/{id}/mark-paid", "POST /api/v1/subscriptions/{id}/decline",
	"POST /api/v1/subscriptions/{id}/refund", "POST /api/v1/subscriptions/{id}/settle",
	"GET /api/v1/me/payers", "GET /api/v1/me/payers/export", "GET /api/v1/me/ledger", "GET /api/v1/me/ledger/export",
	"GET /api/v1/me/income", "GET /api/v1/me/refunds-due",
	"GET /api/v1/payments/{id}", "POST /api/v1/payments/{id}/refund", "POST /api/v1/payments/{id}/settle",
}

// Act is what calling the route is to someone under a ban. Services ask again before they publish anything.
func (r Route) Act() access.Act {
	if slices.Contains(allowedWhileBanned, r.Pattern) {
		return access.Essential
	}
	return access.Browse
}
