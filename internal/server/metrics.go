package server

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
)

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
