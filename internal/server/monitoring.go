package server

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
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

// registerMetrics returns the histogram of the requests' durations.
func registerMetrics(registry prometheus.Registerer, inFlight *atomic.Int64) *prometheus.HistogramVec {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "plaza_http_request_duration_seconds",
		Help:    "Time to answer a request, by route and status.",
		Buckets: []float64{.001, .005, .025, .1, .5, 2, 10},
	}, []string{"route", "status"})
	registry.MustRegister(durations, prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "plaza_http_requests_in_flight",
		Help: "Requests being worked on.",
	}, func() float64 { return float64(inFlight.Load()) }))
	return durations
}
