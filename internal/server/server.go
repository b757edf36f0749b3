// Package server owns what the API and the pages share: the route table, who
// may call each route, and all that happens around a handler.
package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"

	"plaza/internal/core/access"
	"plaza/internal/core/lang"
	"plaza/internal/feature/account"
	"plaza/internal/feature/address"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/digest"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/link"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/redirect"
	"plaza/internal/feature/search"
	"plaza/internal/feature/sitepage"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/takeout"
	"plaza/internal/feature/tier"
	"plaza/internal/feature/upkeep"
	"plaza/internal/feature/webhook"
	"plaza/internal/importer/job"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/repeat"
)

// Features are the services that handlers call.
type Features struct {
	Policy        *policy.Service
	Filter        *filter.Service
	Captchas      *captcha.Captchas
	Accounts      *account.Service
	Social        *social.Service
	Media         *media.Service
	Tiers         *tier.Service
	Posts         *post.Service
	Readership    *readership.Service
	Reactions     *reaction.Service
	Digests       *digest.Service
	Forum         *forum.Service
	Comments      *comment.Service
	Billing       *billing.Service
	Subscriptions *subscription.Service
	Addresses     *address.Service
	Drops         *drop.Service
	Desk          *desk.Service
	Links         *link.Service
	Newsletters   *newsletter.Service
	Feeds         *feed.Service
	Messages      *message.Service
	Notifications *notify.Service
	Moderation    *moderation.Service
	Admin         *admin.Service
	Pages         *sitepage.Service
	Strings       *lang.Catalog
	Takeout       *takeout.Service
	Live          *live.Hub
	Search        *search.Service
	Repeats       *repeat.Store
	Imports       *job.Service
	Redirects     *redirect.Service
	Upkeep        *upkeep.Service
	Webhooks      *webhook.Service

	// APIDocument describes the API, once that is mounted.
	APIDocument func(context.Context) (*huma.OpenAPI, error)
}

// LoginCookie is the name of the cookie that proves a browser's login.
const LoginCookie = "plaza_login"

// PassCookie holds the pass of a visitor who has solved a captcha.
const PassCookie = "plaza_pass"

// Who says who may call a route. The zero value is not allowed.
type Who int

// The audiences of a route.
const (
	// Static routes are the same for everyone and cheap: no login, no rate limit.
	Static Who = iota + 1
	// Anonymous routes ignore any login, so that a stale one cannot bar the way in.
	Anonymous
	// Anyone may call, and a login decides what they see.
	Anyone
	// Members must be signed in.
	Members
	// Staff must be signed in as a moderator or an admin.
	Staff
	// Admins must be signed in as an admin.
	Admins
)

// Route is one entry of the route table.
type Route struct {
	Pattern string // as for http.ServeMux
	Who     Who
	// Stream routes move files. They may take as long as bytes flow, and have a
	// bound of their own, so that slow downloads cannot use up the slots of pages.
	Stream bool
	// MaxBody is the size of the largest body, if that is not the constant MaxBody.
	MaxBody int64
	// EndsLogin routes can be repeated although the first request has signed its sender out.
	EndsLogin bool
}

// Repeatable reports whether the route is a write that is guarded against being sent twice.
// A Static write is an upload to a signed address, which stores the same bytes again.
func (r Route) Repeatable() bool {
	method, _, named := strings.Cut(r.Pattern, " ")
	return named && method != http.MethodGet && r.Who != Static
}

// Surface is how a family of routes knows its viewer and reports failure.
type Surface struct {
	// Identify returns the request's viewer, who may be signed out.
	Identify func(r *http.Request) (access.Viewer, error)
	Fail     func(w http.ResponseWriter, r *http.Request, err error)
	// Submission identifies a write, and Repeats holds their answers. Writes need both.
	Submission func(w http.ResponseWriter, r *http.Request, route Route) (Submission, error)
	Repeats    *repeat.Store
	// Captchas verifies passes. It may be nil.
	Captchas *captcha.Captchas
}

// Options configures a Server.
type Options struct {
	Log            *slog.Logger
	AccessLog      bool
	Limits         *limit.Limiter
	TrustedProxies []netip.Prefix
	Metrics        prometheus.Registerer
	// Site returns who may read the site, and what it has. It may be nil.
	Site func(context.Context) (access.Site, error)
	// IsTransient reports whether an error will pass by itself, as when the database restarts. It may be nil.
	IsTransient func(error) bool
	// IsDiskFull reports whether an error comes from a full disk. It may be nil.
	IsDiskFull func(error) bool
}

// Server routes requests. Its mux is private, so Handle is the only way to add
// a route, and no route can leave out who may call it.
type Server struct {
	opts      Options
	mux       *http.ServeMux
	routes    []Route
	durations *prometheus.HistogramVec

	inFlight, streams atomic.Int64 // the slots in use
	buffered          waitList     // requests that read a whole body or write a large reply
	streaming         waitList     // streams, by their last progress

	largeReplies *budget.Budget
}

// New returns a server without routes.
func New(opts Options) *Server {
	s := &Server{opts: opts, mux: http.NewServeMux(), largeReplies: budget.New(budget.RepliesSize, budget.Wait)}
	s.durations = registerMetrics(opts.Metrics, &s.inFlight)
	return s
}

// Handle adds a route.
func (s *Server) Handle(route Route, surface *Surface, handler http.HandlerFunc) {
	if route.Who < Static || route.Who > Admins {
		panic(fmt.Sprintf("route %q does not declare who may call it", route.Pattern))
	}
	if route.Repeatable() && surface.Submission == nil {
		panic(fmt.Sprintf("route %q is not guarded against being sent twice", route.Pattern))
	}
	route.MaxBody = cmp.Or(route.MaxBody, MaxBody)
	if route.Stream {
		handler = s.withDeadlines(handler)
	}
	s.routes = append(s.routes, route)
	s.mux.Handle(route.Pattern, &endpoint{
		server: s, route: route, act: route.Act(), parts: route.Parts(), open: route.OpenToVisitors(),
		surface: surface, handler: handler,
	})
}

// Log returns the log, for work that outlives its request.
func (s *Server) Log() *slog.Logger { return s.opts.Log }

// Routes returns the route table.
func (s *Server) Routes() []Route { return s.routes }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }
