package server

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// clientAddress walks X-Forwarded-For from the right for as long as the hop
// that wrote it is trusted. Whatever lies further left, the client could forge.
func clientAddress(r *http.Request, trusted []netip.Prefix) netip.Addr {
	client := parseHop(r.RemoteAddr)
	for _, header := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for _, hop := range slices.Backward(strings.Split(header, ",")) {
			next := parseHop(strings.TrimSpace(hop))
			if !next.IsValid() || !within(trusted, client) {
				return client
			}
			client = next
		}
	}
	return client
}

// FromProxy returns a header only if a trusted proxy has passed the request on.
func (s *Server) FromProxy(r *http.Request, header string) string {
	if header == "" || !within(s.opts.TrustedProxies, parseHop(r.RemoteAddr)) {
		return ""
	}
	return r.Header.Get(header)
}

func within(ranges []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// parseHop reads an address with or without a port, or gives the zero one.
func parseHop(s string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	if addr, err := netip.ParseAddr(s); err == nil {
		return addr.Unmap().WithZone("")
	}
	return netip.Addr{}
}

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
