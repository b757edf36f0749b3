package server

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// HandleHealth adds the routes that supervisors and load balancers ask.
func (s *Server) HandleHealth(ready func(context.Context) error) {
	plain := &Surface{Fail: func(w http.ResponseWriter, r *http.Request, err error) {
		exchangeOf(r.Context()).err = err
		w.Header().Set("Retry-After", "1")
		http.Error(w, "not ready", http.StatusServiceUnavailable)
	}}
	s.Handle(Route{Pattern: "GET /healthz", Who: Static}, plain, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "ok")
	})
	s.Handle(Route{Pattern: "GET /readyz", Who: Static}, plain, func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if err := ready(ctx); err != nil {
			plain.Fail(w, r, err)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}
