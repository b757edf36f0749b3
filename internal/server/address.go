package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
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
