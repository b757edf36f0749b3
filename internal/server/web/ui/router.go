// Package ui is what every area of the site builds on: routing, reading requests and writing replies,
// the frame around a page, forms and other components, and the shared styles, scripts and strings.
package ui

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/infra/cache"
	"plaza/internal/server"
)

// Options configures the pages.
type Options struct {
	BaseURL       string
	AssetURL      string // of the CDN, if there is one
	RemoteImages  bool   // posts may show images from other hosts
	CountryHeader string // in which a trusted proxy names the client's country
	Now           func() time.Time
	Caches        *cache.Group
}

// Area is a part of the site, such as the shop.
type Area interface {
	// Mount adds its routes and any panel for the side column.
	Mount(*Router)
}

// Handler answers a request. An error that it returns becomes an error page, or JSON for a script.
type Handler func(*Request) error

// Router is what areas add themselves to.
type Router struct {
	options  Options
	features server.Features
	server   *server.Server
	surface  *server.Surface
	origins  *http.CrossOriginProtection

	sidebar   []sidebarPanel
	assets    *Assets
	cards     *cache.Memo[card]
	languages *cache.Memo[string]
	pages     *cache.Derived[pageKey, *cachedPage]

	// The content security policies of ordinary pages, and of those that RenderBare sends.
	csp, bareCSP string

	unrouted []func(*Request) (bool, error)
}

// Mount adds the routes of the areas to srv, and serves the styles, scripts and icons in files.
func Mount(srv *server.Server, features server.Features, opts Options, files fs.FS, areas ...Area) error {
	assets, err := loadAssets(files, opts.AssetURL)
	if err != nil {
		return fmt.Errorf("load the assets: %w", err)
	}
	router := &Router{
		options: opts, features: features, server: srv, origins: http.NewCrossOriginProtection(),
		assets: assets, cards: cache.NewMemo[card](cardCacheBytes),
		languages: cache.NewMemo[string](languageMemoryBytes),
		pages:     cache.NewDerived[pageKey](opts.Caches, "pages", pageCacheBytes, (*cachedPage).bytes, opts.Now),
	}
	if err := router.origins.AddTrustedOrigin(opts.BaseURL); err != nil {
		return fmt.Errorf("trust the site's own address: %w", err)
	}
	router.setPolicies()
	router.surface = &server.Surface{
		Identify:   router.identify,
		Fail:       func(w http.ResponseWriter, r *http.Request, err error) { router.newRequest(w, r).fail(err) },
		Submission: router.submission,
		Repeats:    features.Repeats,
		Captchas:   features.Captchas,
	}

	router.Handle("GET /assets/{version}/{name...}", server.Static, serveAsset)
	router.Handle("GET /favicon.ico", server.Static, func(r *Request) error {
		return r.Redirect(r.View().FaviconURL(), "")
	})
	router.Handle("GET /accent/{file}", server.Static, serveAccent)
	router.Handle("POST /captcha/pass", server.Anonymous, issuePass)
	router.Handle("POST /preferences", server.Anyone, savePreferences)
	router.Handle("GET /me/login", server.Anyone, showLogin)
	router.Handle("/", server.Anyone, router.noRoute)
	for _, area := range areas {
		area.Mount(router)
	}
	return nil
}

// noRoute leads an address with a stray slash at its end to its page, unless it is an old address such as /about/.
func (router *Router) noRoute(r *Request) error {
	if path, found := router.server.WithoutSlash(r.HTTP); found {
		if followed, err := r.FollowRedirect(); followed || err != nil {
			return err
		}
		return r.Moved(path)
	}
	for _, try := range router.unrouted {
		if handled, err := try(r); handled {
			return err
		}
	}
	return router.server.NoRoute(r.W, r.HTTP)
}

// HandleUnrouted offers a handler the requests that no route takes.
func (router *Router) HandleUnrouted(try func(*Request) (handled bool, err error)) {
	router.unrouted = append(router.unrouted, try)
}

func (router *Router) setPolicies() {
	opts, sources := router.options, "'self'"
	if opts.AssetURL != "" {
		sources += " " + opts.AssetURL + "/"
	}
	images := sources
	if opts.RemoteImages {
		images += " https:"
	}
	// Older browsers do not count a socket to the same host as 'self'.
	connections := "'self' ws" + strings.TrimPrefix(opts.BaseURL, "http") + " " + router.features.Media.UploadOrigin()
	router.csp = "default-src " + sources + "; connect-src " + strings.TrimSpace(connections) + "; img-src " + images +
		"; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	router.bareCSP = "default-src " + sources + "; base-uri 'none'; frame-ancestors 'none'"
}

// identify treats a login cookie that no longer works as no cookie at all.
func (router *Router) identify(r *http.Request) (access.Viewer, error) {
	cookie := cookieValue(r, server.LoginCookie)
	if cookie == "" {
		return access.Viewer{}, nil
	}
	viewer, err := router.features.Accounts.ViewerOfCookie(r.Context(), cookie)
	if errors.Is(err, account.ErrLoginEnded) {
		return access.Viewer{}, nil
	}
	return viewer, err
}

// Handle adds a page or a form. Every form is checked to come from this site, and is safe to send twice.
func (router *Router) Handle(pattern string, who server.Who, handler Handler) {
	router.add(router.surface, server.Route{Pattern: pattern, Who: who, MaxBody: server.MaxBody}, handler)
}

// HandleLarge adds a form that may hold long texts.
func (router *Router) HandleLarge(pattern string, who server.Who, handler Handler) {
	router.add(router.surface, server.Route{Pattern: pattern, Who: who, MaxBody: server.MaxLargeBody}, handler)
}

// HandleSignOut adds a members' form that ends their login.
func (router *Router) HandleSignOut(pattern string, handler Handler) {
	route := server.Route{Pattern: pattern, Who: server.Members, MaxBody: server.MaxBody, EndsLogin: true}
	router.add(router.surface, route, handler)
}

// showLogin tells a page that has been out of sight who is signed in now (js/login.js).
func showLogin(r *Request) error {
	reply := struct {
		Member string `json:"member"`
	}{}
	if r.Viewer.SignedIn() {
		reply.Member = r.Viewer.ID.String()
	}
	return r.JSON(http.StatusOK, reply)
}

// HandleTokenPost adds a POST that anyone may send from anywhere, such as a mail provider. A token in its address is
// all that it acts on, so it has no login to protect. Its body is not read, and it must be safe to repeat by itself.
func (router *Router) HandleTokenPost(pattern string, handler Handler) {
	surface := *router.surface
	surface.Submission = func(_ http.ResponseWriter, r *http.Request, _ server.Route) (server.Submission, error) {
		return server.Submission{Key: r.Header.Get(server.KeyHeader)}, nil
	}
	route := server.Route{Pattern: pattern, Who: server.Anonymous}
	router.server.Handle(route, &surface, func(w http.ResponseWriter, req *http.Request) {
		r := router.newRequest(w, req)
		if err := handler(r); err != nil {
			r.fail(err)
		}
	})
}

// HandleText adds a members' form whose text must not be lost if their login has expired.
// The request then goes to refuse, which shows the form again, and not to the sign-in page.
func (router *Router) HandleText(maxBody int64, pattern string, handler Handler, refuse func(*Request, error) error) {
	surface := *router.surface
	surface.Fail = func(w http.ResponseWriter, req *http.Request, err error) {
		r := router.newRequest(w, req)
		if errors.Is(err, fault.ErrSignIn) && !r.WantsJSON() {
			if unread := r.readForm(maxBody); unread != nil {
				err = unread
			} else if r.Form.Get("title")+r.Form.Get("summary")+r.Form.Get("body") != "" {
				err = refuse(r, err)
			}
		}
		if err != nil {
			r.fail(err)
		}
	}
	router.add(&surface, server.Route{Pattern: pattern, Who: server.Members, MaxBody: maxBody}, handler)
}

// HandleStream adds a members' route that receives a file, and reads the body itself.
func (router *Router) HandleStream(maxBody int64, pattern string, handler Handler) {
	router.HandleStreamFor(server.Members, maxBody, pattern, handler)
}

// HandleStreamFor is HandleStream for another audience.
func (router *Router) HandleStreamFor(who server.Who, maxBody int64, pattern string, handler Handler) {
	router.add(router.surface, server.Route{Pattern: pattern, Who: who, Stream: true, MaxBody: maxBody}, handler)
}

// HandleDownload adds a members' route that sends a file.
func (router *Router) HandleDownload(pattern string, handler Handler) {
	router.HandleStream(server.MaxBody, pattern, handler)
}

func (router *Router) add(surface *server.Surface, route server.Route, handler Handler) {
	isForm := strings.HasPrefix(route.Pattern, http.MethodPost) && !route.Stream
	serve := func(r *Request) error {
		if route.Stream && router.origins.Check(r.HTTP) != nil {
			return server.ErrCrossSite
		}
		if isForm {
			if err := r.readForm(route.MaxBody); err != nil {
				return err
			}
		}
		err := handler(r)
		if errors.Is(err, fault.ErrNotFound) {
			if followed, err := r.FollowRedirect(); followed || err != nil {
				return err
			}
		}
		return err
	}
	router.server.Handle(route, surface, func(w http.ResponseWriter, req *http.Request) {
		r := router.newRequest(w, req)
		if err := serve(r); err != nil {
			r.fail(err)
		}
	})
}
