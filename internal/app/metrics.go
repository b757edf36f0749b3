package app

import (
	"context"
	"errors"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"plaza/internal/infra/db"
)

// metricsHandler serves what only the operator may see, on an address of its own.
func (a *App) metricsHandler(registry *prometheus.Registry) http.Handler {
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(a.collect),
	)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics",
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}

func (a *App) collect(out chan<- prometheus.Metric) {
	emit := func(name, help string, kind prometheus.ValueType, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, value)
	}
	for _, c := range a.Caches.Stats() {
		labels := prometheus.Labels{"cache": c.Name}
		emit("plaza_cache_entries", "Entries in a cache.", prometheus.GaugeValue, float64(c.Entries), labels)
		emit("plaza_cache_reads_total", "Keys asked of a cache.", prometheus.CounterValue, float64(c.Reads), labels)
		emit("plaza_cache_loads_total", "Keys that a cache had to load.", prometheus.CounterValue,
			float64(c.Loads), labels)
		emit("plaza_cache_shared_total", "Loads that Redis answered instead of SQL.", prometheus.CounterValue,
			float64(c.Shared), labels)
	}
	if statements, kept := a.DB.Statements(); kept {
		emit("plaza_sql_statements_total", "Statements sent to PostgreSQL.", prometheus.CounterValue,
			float64(statements), nil)
	}
	a.collectStandbys(emit)
	if a.Redis != nil {
		emit("plaza_redis_up", "Whether Redis is answering.", prometheus.GaugeValue, oneIf(a.Redis.Up()), nil)
	}

	emit("plaza_live_connections", "Open WebSockets.", prometheus.GaugeValue, float64(a.Live.Len()), nil)
	emit("plaza_clicks_dropped_total", "Clicks that were not counted because their buffer was full.",
		prometheus.CounterValue, float64(a.Links.Dropped()), nil)
	emit("plaza_views_dropped_total", "Views of posts that were not counted because their buffer was full.",
		prometheus.CounterValue, float64(a.Readership.Dropped()), nil)

	if nats := a.Broker.Stats(); nats.Used {
		emit("plaza_nats_up", "Whether NATS carries this node's events.", prometheus.GaugeValue, oneIf(nats.Up), nil)
		for outcome, n := range map[string]int64{
			"published": nats.Published, "received": nats.Received, "unreadable": nats.Unreadable,
		} {
			emit("plaza_nats_messages_total", "Messages to and from the stream.", prometheus.CounterValue, float64(n),
				prometheus.Labels{"outcome": outcome})
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	a.collectUpkeep(ctx, emit)
	pending, parked, err := a.Outbox.Backlog(ctx)
	if err == nil {
		emit("plaza_outbox_pending", "Events that are due, under way or waiting for a retry.", prometheus.GaugeValue,
			float64(pending), nil)
		emit("plaza_outbox_parked", "Jobs that kept failing and wait for the operator.", prometheus.GaugeValue,
			float64(parked), nil)
	}
	failing, givenUp, countErr := a.Outbox.CountFailures(ctx)
	if countErr == nil {
		emit("plaza_outbox_failing", "Jobs, letters included, whose last attempt failed.",
			prometheus.GaugeValue, float64(failing), nil)
		emit("plaza_outbox_given_up", "Letters that were given up in the last week.",
			prometheus.GaugeValue, float64(givenUp), nil)
	}
	emit("plaza_database_up", "Whether the database answered this scrape.",
		prometheus.GaugeValue, oneIf(err == nil && countErr == nil), nil)
}

type emitter = func(name, help string, kind prometheus.ValueType, value float64, labels prometheus.Labels)

func (a *App) collectStandbys(emit emitter) {
	stats := a.DB.StandbyStats()
	if len(stats.Standbys) == 0 {
		return
	}
	for server, n := range map[string]uint64{"standby": stats.ByStandby, "primary": stats.ByPrimary} {
		emit("plaza_standby_reads_total", "Queries that a standby may take, by the server that answered.",
			prometheus.CounterValue, float64(n), prometheus.Labels{"server": server})
	}
	for _, s := range stats.Standbys {
		labels := prometheus.Labels{"standby": s.Address}
		emit("plaza_standby_up", "Whether this node reads from a standby.", prometheus.GaugeValue,
			oneIf(s.Err == nil), labels)
		if s.Err == nil || errors.Is(s.Err, db.ErrBehind) {
			emit("plaza_standby_lag_bytes", "The WAL that a standby has yet to replay.", prometheus.GaugeValue,
				float64(s.Lag), labels)
		}
	}
}

func (a *App) collectUpkeep(ctx context.Context, emit emitter) {
	if a.certificates != nil {
		for name, expires := range a.certificates.Expiries() {
			emit("plaza_certificate_expiry_timestamp_seconds", "When a name's certificate ends, or 0 without one.",
				prometheus.GaugeValue, float64(max(0, expires.Unix())), prometheus.Labels{"name": name})
		}
	}
	statuses, _ := a.Upkeep.Statuses(ctx) // plaza_database_up tells of an error
	for _, status := range statuses {
		labels, last := prometheus.Labels{"kind": string(status.Kind)}, int64(0)
		if status.Good != nil {
			last = status.Good.At.Unix()
		}
		emit("plaza_backup_last_success_timestamp_seconds", "When the last good backup began, or 0 without one.",
			prometheus.GaugeValue, float64(last), labels)
		emit("plaza_backup_failing", "Whether the last backup failed.", prometheus.GaugeValue,
			oneIf(status.Failing()), labels)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
