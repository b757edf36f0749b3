package server

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
)

// openToVisitors are the only routes that a site for members leaves a visitor. A new route is closed unless it is added
// here. A path stands for itself and for all below it.
var openToVisitors = []string{
	// The ways in.
	"/signin", "/signup", "/activate", "/reset", "/setup", "/auth", "/captcha", "/preferences", "/me/login",
	"/api/v1/accounts", "/api/v1/auth", "/api/v1/captcha", "/api/v1/openapi.json", "/.well-known/jwks.json",
	// What those pages need, which tells only the site's name and look.
	"/assets", "/accent", "/favicon.ico", "/manifest.webmanifest", "/worker.js", "/offline", "/icon-192.png",
	"/icon-512.png", "/icon-maskable.png", "/apple-touch-icon.png", "/robots.txt", "/healthz", "/readyz",
	// These carry a proof of their own.
	"/unsubscribe", "/digest/unsubscribe", "/api/v1/webhooks/stripe", "/media/upload",
	// These decide in their handlers: the logo is for everyone, and a payer's feed has a token.
	"/media/{id}", "/u/{name}/feed.atom",
}

// partPaths find the routes of each part, among the pages and in the API. An order is not among them: its buyer and its
// seller keep it after drops are switched off, and nobody else finds it.
var partPaths = map[access.Part]*regexp.Regexp{
	access.Videos: regexp.MustCompile(`/videos?$|^/api/.*/subtitles`),
	access.Drops:  regexp.MustCompile(`/drops(/|$)|/takings$|/me/address$`),
	// A path that starts with a host is on the short domain.
	access.Links:    regexp.MustCompile(`/links?(/|$)|/shares$|^/s/|^[^/]`),
	access.Messages: regexp.MustCompile(`/(messages|conversations)(/|$)|^/m/|/message-settings$|/notices?$`),
}

// moreOfParts are the routes whose paths do not tell their part.
var moreOfParts = map[string]access.Part{"POST /p/{id}/share": access.Messages}

func (r Route) path() string {
	_, path, named := strings.Cut(r.Pattern, " ")
	if !named {
		return r.Pattern
	}
	return path
}

// Parts lists what the site must have for the route to exist.
func (r Route) Parts() (parts []access.Part) {
	for _, part := range access.Parts() {
		if partPaths[part].MatchString(r.path()) || moreOfParts[r.Pattern] == part {
			parts = append(parts, part)
		}
	}
	return parts
}

// OpenToVisitors reports whether a visitor may call the route on a site for members.
func (r Route) OpenToVisitors() bool {
	return r.Who < Members && slices.ContainsFunc(openToVisitors, func(open string) bool {
		return strings.HasPrefix(r.path()+"/", open+"/")
	})
}

// PartsAt is Route.Parts for the page at an address of this site.
func (s *Server) PartsAt(address string) []access.Part {
	target, err := url.Parse(address)
	if err != nil || target.IsAbs() {
		return nil
	}
	_, pattern := s.mux.Handler(&http.Request{Method: http.MethodGet, URL: target})
	return Route{Pattern: pattern}.Parts()
}

// checkSite keeps visitors out of a site for members, and everyone out of a part that is switched off.
func (e *endpoint) checkSite(r *http.Request, v access.Viewer) error {
	mayBeOutsider := !e.open && !v.SignedIn()
	if e.server.opts.Site == nil || !mayBeOutsider && len(e.parts) == 0 {
		return nil
	}
	site, err := e.server.opts.Site(r.Context())
	if err != nil {
		return err
	}
	if site.MembersOnly && mayBeOutsider {
		if e.route.Who < Anyone { // nobody has looked at the login yet
			v, err = e.surface.Identify(r)
			if err != nil {
				return err
			}
		}
		if err := site.MayRead(v); err != nil {
			return err
		}
	}
	if !site.Has(e.parts...) {
		return fault.ErrNotFound
	}
	return nil
}
