package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/server"
)

var errScope = fault.New(fault.Forbidden, "missing_scope",
	"This needs an API key with the {scope} scope. Make one in your settings.")

// loginOnly are the paths, with all below them, that manage keys or signing in. No scope opens them.
var loginOnly = []string{
	"/auth", "/me/api-keys", "/me/contact", "/me/delete", "/me/devices", "/me/identities", "/me/password",
	"/me/security", "/me/totp",
}

// callers names each audience in the OpenAPI document.
var callers = map[server.Who]string{
	server.Anonymous: "anyone", server.Anyone: "anyone", server.Members: "members", server.Staff: "staff",
	server.Admins: "admins",
}

// scopeOf returns the one scope that a route needs, or 0 if no key may call it.
func scopeOf(method, path string, who server.Who) access.Scopes {
	switch {
	case slices.ContainsFunc(loginOnly, func(top string) bool { return strings.HasPrefix(path+"/", top+"/") }):
		return 0
	case who >= server.Staff:
		return access.AdminScope
	case method == http.MethodGet:
		return access.ReadScope
	}
	return access.WriteScope
}

// assignScope notes the scope of each operation, for requireScope and in the document.
func (a *API) assignScope(_ *huma.OpenAPI, op *huma.Operation) {
	who, _ := op.Metadata["who"].(server.Who)
	op.Extensions = map[string]any{"x-callers": callers[who]}
	if who < server.Anyone { // it ignores any token
		return
	}
	scope := scopeOf(op.Method, op.Path, who)
	a.scopes[op.Method+" "+Prefix+op.Path] = scope
	op.Extensions["x-scope"] = "none"
	if scope != 0 {
		op.Extensions["x-scope"] = scope.String()
	}
}

// requireScope is the one place that holds a key to its scopes. Outside the document, a key can at most read.
func (a *API) requireScope(r *http.Request, v access.Viewer) error {
	scope, described := a.scopes[r.Pattern]
	if !described && strings.HasPrefix(r.Pattern, "GET ") {
		scope = access.ReadScope
	}
	switch {
	case scope == 0:
		return access.ErrKeyNotAllowed
	case !v.Scopes.Has(scope):
		return errScope.With("scope", scope)
	}
	return nil
}
