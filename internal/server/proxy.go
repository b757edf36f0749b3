package server

import (
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
)

// WarnOfProxy logs, once each, the two mistakes that give all visitors a proxy's address and so one allowance.
// expectProxy says that visitors use another address than the one that the server listens on.
func WarnOfProxy(next http.Handler, trusted []netip.Prefix, expectProxy bool, log *slog.Logger) http.Handler {
	var untrusted, silent sync.Once
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forwarded := len(r.Header["X-Forwarded-For"]) > 0
		if forwarded || expectProxy {
			peer := parseHop(r.RemoteAddr)
			isTrusted := within(trusted, peer)
			switch {
			case forwarded && !isTrusted && (peer.IsPrivate() || peer.IsLoopback() || expectProxy):
				untrusted.Do(func() {
					log.Warn("X-Forwarded-For is ignored, so all visitors behind this proxy share one allowance; "+
						"if it is yours, add it to PLAZA_TRUSTED_PROXIES", "proxy", peer)
				})
			case !forwarded && isTrusted && r.URL.Path != "/healthz" && r.URL.Path != "/readyz":
				silent.Do(func() {
					log.Warn("the proxy sends no X-Forwarded-For, so all visitors share one allowance; "+
						"have it add the client's address", "proxy", peer)
				})
			}
		}
		next.ServeHTTP(w, r)
	})
}
