package ui

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/social"
	"plaza/internal/infra/captcha"
	"plaza/internal/server"
)

// Request is one request to the pages, with the means to answer it.
type Request struct {
	*Options

	W      http.ResponseWriter
	HTTP   *http.Request
	Ctx    context.Context
	Viewer access.Viewer
	Form   url.Values // of a POST

	Cacheable bool // a CDN may cache the page for a moment, if it is a visitor's

	router  *Router
	view    *View
	caching *cachedPage // takes the page instead of W; see Cached
}

func (router *Router) newRequest(w http.ResponseWriter, r *http.Request) *Request {
	ctx := r.Context()
	return &Request{Options: &router.options, W: w, HTTP: r, Ctx: ctx, Viewer: server.Viewer(ctx), router: router}
}

func (r *Request) readForm(limit int64) error {
	if r.router.origins.Check(r.HTTP) != nil {
		return server.ErrCrossSite
	}
	body, err := server.ReadBody(r.W, r.HTTP, limit)
	if err != nil {
		return err
	}
	r.Form, err = url.ParseQuery(string(body))
	if err != nil {
		return server.ErrUnreadable
	}
	return nil
}

// Query returns a parameter of the address, or "".
func (r *Request) Query(name string) string {
	if r.HTTP.URL.RawQuery == "" {
		return ""
	}
	return r.HTTP.URL.Query().Get(name)
}

func (r *Request) PathValue(name string) string { return r.HTTP.PathValue(name) }
func (r *Request) Paging() page.Request         { return page.Request{Cursor: r.Query("cursor")} }

// ID returns the id in the path, or 0, under which nothing is found.
func (r *Request) ID() id.ID { return id.OrNone(r.PathValue("id")) }

// On reads the state that a toggle's button asks for.
func (r *Request) On() bool { return r.Form.Get("on") == "1" }

// WantsJSON reports whether one of the site's scripts is asking.
func (r *Request) WantsJSON() bool { return r.HTTP.Header.Get("Accept") == "application/json" }

// IsPrefetch reports whether a browser is loading the page ahead of its reader.
func (r *Request) IsPrefetch() bool {
	return strings.HasPrefix(r.HTTP.Header.Get("Sec-Purpose"), "prefetch")
}

// OnShortHost reports whether the request came to the domain of the short links.
func (r *Request) OnShortHost() bool {
	host := (&url.URL{Host: r.HTTP.Host}).Hostname()
	return host != "" && host == r.router.features.Links.ShortHost()
}

// Country returns the client's country, if a trusted proxy has named it.
func (r *Request) Country() string { return r.router.server.FromProxy(r.HTTP, r.CountryHeader) }

// Client describes the sender for the account service, with their answer to the form's captcha.
func (r *Request) Client() account.Client {
	proof := captcha.Proof{Challenge: r.Form.Get("captcha_id"), Answer: r.Form.Get("captcha")}
	return account.Client{Viewer: r.Viewer, UserAgent: r.HTTP.UserAgent(), Captcha: proof}
}

// Me returns the viewer's own account, also while they are banned.
func (r *Request) Me() (*account.Member, error) {
	members, err := r.router.features.Accounts.Everyone(r.Ctx, []id.ID{r.Viewer.ID})
	if err != nil || members[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return members[0], nil
}

// Site returns the site's options, or cautious defaults if they cannot be read.
func (r *Request) Site() *policy.Options {
	options, err := r.router.features.Policy.Options(r.Ctx)
	if err != nil {
		r.LogError(err)
		options = policy.Defaults()
		options.MembersOnly = true // it may be, so the frame shows nothing
	}
	return options
}

// Person loads the member whom the path names as {name}.
func (r *Request) Person() (*social.Person, error) {
	name, err := r.Username(r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	return r.router.features.Social.Find(r.Ctx, r.Viewer, name)
}

// Username returns the present name of the member whose id is in the query, and otherwise the given one.
// A name can pass to someone else while a page is open.
func (r *Request) Username(given string) (string, error) {
	known := id.OrNone(r.Query("id"))
	if known == 0 {
		return given, nil
	}
	member, err := r.router.features.Accounts.Member(r.Ctx, known)
	if err != nil {
		return "", err
	}
	return member.Username, nil
}

// LogError logs an error that does not decide the reply.
func (r *Request) LogError(err error) {
	if err != nil {
		server.Explain(r.Ctx, err) //nolint:errcheck // called for its logging
	}
}
