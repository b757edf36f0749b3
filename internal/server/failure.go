package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/fault"
)

// Faults of the request as such.
var (
	ErrMethod     = fault.New(fault.Malformed, "method_not_allowed", "This address does not take that method.")
	ErrUnreadable = fault.New(fault.Malformed, "unreadable_request",
		"The request broke off or could not be read. Send it again.")
	ErrCrossSite = fault.New(fault.Forbidden, "cross_site",
		"This request came from another site, and was refused. Try again from here.")
	errTooLarge = fault.New(fault.TooLarge, "too_large", "The request is larger than {max} bytes.")
)

var errDiskFull = fault.New(fault.Unavailable, "disk_full",
	"The site's disk is full, so this was not saved. Try again later, or tell whoever runs the site.").
	After(30 * time.Second)

// The size of a request body, in bytes. The large one holds the longest post
// in its most wasteful encoding.
const (
	MaxBody      = 256 << 10
	MaxLargeBody = 4 << 20
)

var statuses = map[fault.Kind]int{
	fault.Internal:     http.StatusInternalServerError,
	fault.Malformed:    http.StatusBadRequest,
	fault.Invalid:      http.StatusUnprocessableEntity,
	fault.Unauthorized: http.StatusUnauthorized,
	fault.Forbidden:    http.StatusForbidden,
	fault.NotFound:     http.StatusNotFound,
	fault.Conflict:     http.StatusConflict,
	fault.Gone:         http.StatusGone,
	fault.TooLarge:     http.StatusRequestEntityTooLarge,
	fault.TooMany:      http.StatusTooManyRequests,
	fault.Unavailable:  http.StatusServiceUnavailable,
}

// Explain turns an error into the fault to show and its status, and sets
// Retry-After. An error that is no fault goes to the log, not to the client.
func Explain(ctx context.Context, err error) (*fault.Error, int) {
	x := exchangeOf(ctx)
	f := fault.From(err)
	switch {
	case f.Kind != fault.Internal:
	case errors.Is(ctx.Err(), context.Canceled):
		f = ErrUnreadable // the client has left; nothing is wrong here
	case x.server.opts.IsDiskFull != nil && x.server.opts.IsDiskFull(err):
		f, x.err = errDiskFull, err
	case errors.Is(err, context.DeadlineExceeded), x.server.opts.IsTransient != nil && x.server.opts.IsTransient(err):
		f, x.err = fault.ErrBusy, err
	default:
		x.err = err
	}
	if f.RetryAfter > 0 {
		x.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds()))))
	}
	if errors.Is(f, ErrMethod) {
		return f, http.StatusMethodNotAllowed
	}
	return f, statuses[f.Kind]
}

// NoRoute returns the fault for a request that only a catch-all route matched.
func (s *Server) NoRoute(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{
		http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
	} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host}); pattern != r.Pattern {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return fault.ErrNotFound
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return ErrMethod
}

// HasRoute reports whether a path has a route of its own, besides the one that takes whatever is left.
func (s *Server) HasRoute(path string) bool {
	return slices.ContainsFunc([]string{http.MethodGet, http.MethodPost}, func(method string) bool {
		_, pattern := s.mux.Handler(&http.Request{Method: method, URL: &url.URL{Path: path}})
		return pattern != "" && pattern != "/"
	})
}

// WithoutSlash returns the path of a GET request that has no route without the slash at its end, if that has one.
func (s *Server) WithoutSlash(r *http.Request) (path string, found bool) {
	path, stray := strings.CutSuffix(r.URL.EscapedPath(), "/")
	target, err := url.ParseRequestURI(path)
	if !stray || err != nil || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return "", false
	}
	_, pattern := s.mux.Handler(&http.Request{Method: http.MethodGet, URL: target, Host: r.Host})
	return path, pattern != r.Pattern
}
