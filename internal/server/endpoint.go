package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/onewrite"
)

const (
	// maxInFlight requests are worked on at once; the next is refused as busy.
	maxInFlight    = 1024
	maxStreams     = 4096
	requestTimeout = 30 * time.Second
	streamTimeout  = 12 * time.Hour
	slowRequest    = 2 * time.Second
)

var (
	requestsByMember  = limit.Rule{Name: "request-member", Count: 1200, Per: time.Minute}
	requestsByAddress = limit.Rule{Name: "request-address", Count: 1200, Per: time.Minute}
	// Signing up or in and solving a captcha are counted apart, so they still work when pages are refused.
	signInsByAddress = limit.Rule{Name: "entry-address", Count: 3600, Per: time.Minute}
)

// endpoint is a handler with all that surrounds it.
type endpoint struct {
	server  *Server
	route   Route
	act     access.Act
	parts   []access.Part
	open    bool // see Route.OpenToVisitors
	surface *Surface
	handler http.HandlerFunc
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	x := &exchange{ResponseWriter: w, server: e.server, id: requestID(r), header: r.Header}
	x.slot.stream = e.route.Stream
	if r.Method == http.MethodGet {
		x.conn = onewrite.Of(r)
	}
	x.viewer.Address = clientAddress(r, e.server.opts.TrustedProxies)
	header := w.Header()
	header["X-Request-Id"] = []string{x.id}
	header["X-Content-Type-Options"] = []string{"nosniff"}

	timeout, semaphore := requestTimeout, &e.server.inFlight
	if e.route.Stream {
		timeout, semaphore = streamTimeout, &e.server.streams
	}
	timed := withLazyTimeout(context.WithValue(r.Context(), exchangeKey{}, x), timeout)
	defer timed.stop()
	ctx := context.Context(timed)
	if !e.route.Stream { // a download takes its content a piece at a time, and may last for hours
		ctx = x.reply.Begin(ctx, e.server.largeReplies)
		defer x.reply.End()
	}
	r = r.WithContext(e.withPass(ctx, r, x.viewer.Address))

	load := x.slot.acquire(semaphore)
	defer x.finish()
	defer func() { e.record(x, r, time.Since(started)) }() // also when the reply is broken off
	defer func() {
		if v := recover(); v != nil {
			e.recovered(x, r, v)
		}
	}()
	if err := e.serve(x, r, load); err != nil {
		e.surface.Fail(x, r, err)
	}
}

func (e *endpoint) serve(x *exchange, r *http.Request, load int64) error {
	refusal := e.admit(x, r, load)
	switch {
	case refusal != nil && e.route.EndsLogin && fault.From(refusal).Kind == fault.Unauthorized:
		return e.serveOnce(x, r, func(w http.ResponseWriter, r *http.Request) { e.surface.Fail(w, r, refusal) })
	case refusal != nil:
		return refusal
	case e.route.Repeatable():
		return e.serveOnce(x, r, e.handler)
	}
	e.handler(x, r)
	return nil
}

// admit finds the viewer and checks that they may call the route.
func (e *endpoint) admit(x *exchange, r *http.Request, load int64) error {
	switch {
	case e.route.Stream && load > maxStreams && !e.server.streaming.cutOffFirst(progressTimeout):
		return fault.ErrBusy
	case e.route.Who == Static:
		return e.checkSite(r, x.viewer)
	case !e.route.Stream && load > maxInFlight:
		return fault.ErrBusy
	}
	var unidentified error
	if e.route.Who != Anonymous {
		var v access.Viewer
		v, unidentified = e.surface.Identify(r)
		v.Address, v.Key = x.viewer.Address, keyIn(r)
		x.viewer = v
	}
	if err := e.throttle(r.Context(), x.viewer); err != nil {
		return err
	}
	if unidentified != nil {
		return unidentified
	}
	if err := e.checkSite(r, x.viewer); err != nil {
		return err
	}
	switch {
	case e.route.Who >= Members && !x.viewer.SignedIn():
		return fault.ErrSignIn
	case e.route.Who == Staff && !x.viewer.IsStaff(), e.route.Who == Admins && x.viewer.Role != access.Admin:
		return fault.ErrForbidden
	}
	return x.viewer.May(e.act)
}

// keyIn returns the key of an unlisted post, which any route takes.
func keyIn(r *http.Request) string {
	if !strings.Contains(r.URL.RawQuery, "key=") {
		return ""
	}
	return r.URL.Query().Get("key")
}

// withPass has a visitor with a valid pass counted by it, and not by their address.
func (e *endpoint) withPass(ctx context.Context, r *http.Request, from netip.Addr) context.Context {
	cookie, err := r.Cookie(PassCookie)
	if err != nil || e.surface.Captchas == nil || !e.surface.Captchas.ValidPass(cookie.Value, limit.Address(from)) {
		return ctx
	}
	return limit.WithPass(ctx, cookie.Value)
}

func (e *endpoint) throttle(ctx context.Context, v access.Viewer) error {
	limits := e.server.opts.Limits
	switch {
	case v.SignedIn():
		return limits.Admit(requestsByMember, v)
	case e.route.Who == Anonymous || e.route.Repeatable():
		return limits.Take(signInsByAddress, limit.Visitor(ctx, v.Address))
	}
	return limit.OfferCaptcha(limits.Take(requestsByAddress, limit.Visitor(ctx, v.Address)))
}

func (e *endpoint) recovered(x *exchange, r *http.Request, v any) {
	if err, ok := v.(error); ok && errors.Is(err, http.ErrAbortHandler) {
		panic(v)
	}
	x.err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
	if x.status == 0 {
		e.surface.Fail(x, r, x.err)
	}
}

// record logs the path but never the query, headers or body, where secrets travel.
func (e *endpoint) record(x *exchange, r *http.Request, took time.Duration) {
	status := cmp.Or(x.status, http.StatusOK)
	e.server.durations.WithLabelValues(e.route.Pattern, strconv.Itoa(status)).Observe(took.Seconds())

	level := slog.LevelInfo
	switch {
	case x.err != nil:
		level = slog.LevelError
	case took > slowRequest && !e.route.Stream:
		level = slog.LevelWarn
	case !e.server.opts.AccessLog:
		return
	}
	attrs := []slog.Attr{
		slog.String("request_id", x.id), slog.String("method", r.Method), slog.String("path", r.URL.EscapedPath()),
		slog.Int("status", status), slog.Duration("took", took), slog.String("client", x.viewer.Address.String()),
	}
	if x.viewer.SignedIn() {
		attrs = append(attrs, slog.String("member", x.viewer.ID.String()))
	}
	if x.err != nil {
		attrs = append(attrs, slog.String("error", x.err.Error()))
	}
	e.server.opts.Log.LogAttrs(r.Context(), level, "request", attrs...)
}
