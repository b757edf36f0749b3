// Package web is the site's pages. They are rendered on the server and work
// without JavaScript; the scripts call the same routes and ask for JSON.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/assets"
	"plaza/internal/server/web/lang"
)

// Options configures the pages.
type Options struct {
	BaseURL       string
	AssetURL      string // of the CDN, if there is one
	RemoteImages  bool   // posts may show images from other hosts
	CountryHeader string // in which a trusted proxy names the client's country
	Now           func() time.Time
}

// sources are where a page may load styles, scripts and files from.
func (o Options) sources() string {
	if o.AssetURL == "" {
		return "'self'"
	}
	return "'self' " + o.AssetURL + "/"
}

type web struct {
	server.Features
	Options

	server    *server.Server
	surface   *server.Surface
	assets    *assets.Bundle
	languages *lang.Catalog
	origins   *http.CrossOriginProtection
	policy    string // the content security policy
}

// Mount adds the pages' routes.
func Mount(srv *server.Server, features server.Features, opts Options) error {
	w := &web{Features: features, Options: opts, server: srv, origins: http.NewCrossOriginProtection()}
	var assetsErr, languagesErr error
	w.assets, assetsErr = assets.Load(opts.AssetURL)
	w.languages, languagesErr = lang.Load()
	if err := errors.Join(assetsErr, languagesErr, w.origins.AddTrustedOrigin(opts.BaseURL)); err != nil {
		return fmt.Errorf("pages: %w", err)
	}
	images := opts.sources()
	if opts.RemoteImages {
		images += " https:"
	}
	// Older browsers do not count a socket to the same host as 'self'.
	connections := strings.TrimSpace("'self' ws" + strings.TrimPrefix(opts.BaseURL, "http") + " " + w.Media.UploadOrigin())
	forms := strings.TrimSpace("'self' " + w.Drops.CheckoutOrigins()) // browsers check where a form is redirected, too
	w.policy = "default-src " + opts.sources() + "; connect-src " + connections + "; img-src " + images + "; object-src 'none'; base-uri 'none'; form-action " + forms + "; frame-ancestors 'none'"
	w.surface = &server.Surface{
		Identify:   w.identify,
		Fail:       func(rw http.ResponseWriter, r *http.Request, err error) { w.visit(rw, r).fail(err) },
		Submission: w.submission,
		Repeats:    w.Repeats,
		Captchas:   w.Captchas,
	}

	w.staticRoutes()
	w.authRoutes()
	w.codeRoutes()
	w.providerRoutes()
	w.securityRoutes()
	w.rescueRoutes()
	w.crowdRoute()
	w.browseRoutes()
	w.discoverRoutes()
	w.searchRoutes()
	w.messageRoutes()
	w.notificationRoutes()
	w.crawlerRoutes()
	w.atomRoutes()
	w.postRoutes()
	w.editorRoutes()
	w.uploadRoutes()
	w.videoRoutes()
	w.commentRoutes()
	w.redirectRoutes()
	w.takeoutRoute()
	w.peopleRoutes()
	w.settingsRoutes()
	w.dropRoutes()
	w.orderRoutes()
	w.sellRoutes()
	w.dashboardRoutes()
	w.linkRoutes()
	w.linkFileRoutes()
	w.shareRoutes()
	w.reportRoutes()
	w.adminRoutes()
	w.handle("/", server.Anyone, func(v *visit) error { return srv.NoRoute(v.w, v.r) })
	return nil
}

// identify takes a cookie that no longer works for no cookie at all.
func (w *web) identify(r *http.Request) (access.Viewer, error) {
	cookie := cookieValue(r, server.LoginCookie)
	if cookie == "" {
		return access.Viewer{}, nil
	}
	viewer, err := w.Accounts.ViewerOfCookie(r.Context(), cookie)
	if errors.Is(err, account.ErrLoginEnded) {
		return access.Viewer{}, nil
	}
	return viewer, err
}

// handle adds a page or a form. Every form is checked to come from this site, and is safe to send twice.
func (w *web) handle(pattern string, who server.Who, handler func(*visit) error) {
	w.handleUpTo(server.MaxBody, pattern, who, handler)
}

func (w *web) handleUpTo(maxBody int64, pattern string, who server.Who, handler func(*visit) error) {
	w.handleOn(w.surface, server.Route{Pattern: pattern, Who: who, MaxBody: maxBody}, handler)
}

// handleLeaving adds a members' form that signs them out.
func (w *web) handleLeaving(pattern string, handler func(*visit) error) {
	route := server.Route{Pattern: pattern, Who: server.Members, MaxBody: server.MaxBody, EndsLogin: true}
	w.handleOn(w.surface, route, handler)
}

// handleWriting adds a members' form whose text must outlast their login. A
// stranger never reaches its handler, but is refused with what they typed.
func (w *web) handleWriting(maxBody int64, pattern string, handler func(*visit) error, refuse func(*visit, error) error) {
	surface := *w.surface
	surface.Fail = func(rw http.ResponseWriter, r *http.Request, err error) {
		v := w.visit(rw, r)
		if errors.Is(err, fault.ErrSignIn) && !v.scripted() {
			if unread := v.readForm(maxBody); unread != nil {
				err = unread
			} else if v.form.Get("title")+v.form.Get("summary")+v.form.Get("body") != "" {
				err = refuse(v, err)
			}
		}
		if err != nil {
			v.fail(err)
		}
	}
	w.handleOn(&surface, server.Route{Pattern: pattern, Who: server.Members, MaxBody: maxBody}, handler)
}

// handleStream adds a members' route that moves a file, and reads its body itself.
func (w *web) handleStream(maxBody int64, pattern string, handler func(*visit) error) {
	route := server.Route{Pattern: pattern, Who: server.Members, Stream: true, MaxBody: maxBody}
	w.server.Handle(route, w.surface, func(rw http.ResponseWriter, r *http.Request) {
		if v := w.visit(rw, r); w.origins.Check(r) != nil {
			v.fail(server.ErrCrossSite)
		} else if err := handler(v); err != nil {
			v.fail(err)
		}
	})
}

// handleDownload adds a members' route that sends a file.
func (w *web) handleDownload(pattern string, handler func(*visit) error) {
	w.handleStream(server.MaxBody, pattern, handler)
}

func (w *web) handleOn(surface *server.Surface, route server.Route, handler func(*visit) error) {
	isForm := strings.HasPrefix(route.Pattern, http.MethodPost)
	w.server.Handle(route, surface, func(rw http.ResponseWriter, r *http.Request) {
		v := w.visit(rw, r)
		var err error
		if isForm {
			err = v.readForm(route.MaxBody)
		}
		if err == nil {
			err = handler(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}
