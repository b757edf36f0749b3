package server

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	durations *prometheus.HistogramVec
}

func newMetrics(registry prometheus.Registerer, inFlight *atomic.Int64) *metrics {
	m := &metrics{durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "plaza_http_request_duration_seconds",
		Help:    "Time to answer a request, by route and status.",
		Buckets: []float64{.001, .005, .025, .1, .5, 2, 10},
	}, []string{"route", "status"})}
	registry.MustRegister(m.durations, prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "plaza_http_requests_in_flight",
		Help: "Requests being worked on.",
	}, func() float64 { return float64(inFlight.Load()) }))
	return m
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	m.durations.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}
