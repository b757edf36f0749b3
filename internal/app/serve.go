package app

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"plaza/internal/config"
	"plaza/internal/demo"
	"plaza/internal/doctor"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/link"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/https"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/logging"
	"plaza/internal/server"
	"plaza/internal/server/api"
	"plaza/internal/server/web"
	"plaza/internal/server/web/ui"
)

// shutdownGrace is how long requests under way may take to finish.
const shutdownGrace = 10 * time.Second

// loopback is trusted by a server that listens only there, since every visitor then comes through a local proxy.
var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}

// Site is a running server.
type Site struct {
	*App

	URL        string // the public address
	Address    string // where it listens
	MetricsURL string // empty unless metrics are served
	SetupURL   string // makes the first admin; empty if there is one
	Demo       *demo.Login
	Routes     []server.Route
	// Certificates are as they were at the start, the site's own first. There are none without a domain.
	Certificates []https.Status

	env      Env
	failures chan error
	stops    []func() error // run last to first
}

// Start brings the site up and returns once it answers.
func Start(ctx context.Context, settings config.Settings, serving config.ServerSettings, env Env) (*Site, error) {
	s := &Site{env: env, failures: make(chan error, 4)}
	if err := s.start(ctx, settings, serving); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Wait returns when ctx ends or a listener fails.
func (s *Site) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.failures:
		return err
	}
}

// Stop lets requests and jobs under way finish, and closes the site.
func (s *Site) Stop() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	s.stops = nil
	return err
}

func (s *Site) start(ctx context.Context, settings config.Settings, serving config.ServerSettings) error {
	proxies, err := serving.ProxyRanges()
	if err != nil {
		return err
	}
	if err := settings.CheckRole(serving.Role); err != nil {
		return err
	}
	wanted, err := serving.ListenAddress()
	if err != nil {
		return err
	}
	certificates, err := serving.Certificates(settings)
	if err != nil {
		return err
	}
	backups, err := serving.Backups(settings)
	if err != nil {
		return err
	}
	unlock, err := datadir.LockServer(settings.Data)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, unlock)
	s.env.Locked = true
	ports, err := s.openPorts(ctx, serving, wanted)
	if err != nil {
		return err
	}
	address := ports.site.Addr().(*net.TCPAddr)
	s.Address = address.String()
	if len(proxies) == 0 && address.IP.IsLoopback() && certificates == nil {
		proxies = loopback
	}
	s.URL, err = serving.URLAt(address)
	if err != nil {
		return err
	}
	if serving.Demo {
		s.Demo, err = startDemo(ctx, settings, s.env)
		if err != nil {
			return err
		}
	}

	requestLog := s.env.Log
	s.env.serving, s.env.Log = true, logging.Throttle(s.env.Log)
	if !serving.AccessLog { // which promises a line for each request
		requestLog = s.env.Log
	}
	var limits *limit.Limiter
	if serving.RateLimits != "off" {
		limits = limit.New(s.env.Now)
	}
	s.App, err = open(ctx, settings, s.env, limits, s.URL)
	if err != nil {
		limits.Close()
		return err
	}
	s.stops = append(s.stops, s.Close)
	if err := s.joinCluster(ctx, settings, certificates != nil); err != nil {
		return err
	}
	if certificates != nil {
		if err := s.loadCertificates(certificates); err != nil {
			return err
		}
	}
	if err := s.configureUpkeep(settings, serving, backups); err != nil {
		return err
	}

	err = s.warnOfMissingMedia(ctx, settings.Data, s.env.Log)
	if err != nil {
		return err
	}

	if serving.Role != "web" && !s.env.Paused {
		stop, err := s.Outbox.Start(ctx)
		if err != nil {
			return err
		}
		s.stops = append(s.stops, func() error {
			// A mail server may take minutes over a mail, which is then sent again after the restart.
			defer time.AfterFunc(shutdownGrace, s.mailers.Close).Stop()
			stop()
			return nil
		})
		s.background(ctx, s.Search.Maintain)
		s.background(ctx, s.Media.Convert)
		s.background(ctx, s.Billing.Watch)
		s.background(ctx, s.Imports.Work)
		s.background(ctx, s.Upkeep.Work)
	}

	watch := func(ctx context.Context) error { return s.Caches.Watch(ctx, s.DB) }
	if err := watch(ctx); err != nil {
		return err
	}
	s.runEvery(ctx, "watch for other processes' writes", cache.WatchPeriod, watch)
	s.runEvery(ctx, "save reading history", feed.SavePeriod, s.Feeds.SaveHistory)
	s.runEvery(ctx, "save views", readership.SavePeriod, s.Readership.SaveViews)
	s.runEvery(ctx, "push stock", drop.PushPeriod, s.Drops.PushStock)
	s.runEvery(ctx, "save clicks", link.SavePeriod, s.clickSaver(serving.Role))

	metrics := prometheus.NewRegistry()
	srv := server.New(server.Options{
		Log: requestLog, AccessLog: serving.AccessLog, Limits: limits, TrustedProxies: proxies, Metrics: metrics,
		Site: s.Policy.Site, IsTransient: db.IsUnavailable, IsDiskFull: db.IsFull,
	})
	srv.HandleHealth(s.DB.Ping)
	if serving.Role != "worker" {
		if err := s.mount(ctx, srv, settings); err != nil {
			return err
		}
	}
	s.Routes = srv.Routes()

	if serving.MetricsListen != "" {
		private, err := s.listen(ctx, "PLAZA_METRICS_LISTEN", serving.MetricsListen)
		if err != nil {
			return err
		}
		s.MetricsURL = "http://" + private.Addr().String() + "/metrics"
		s.serve(private, s.metricsHandler(metrics))
	}
	if certificates != nil {
		s.serveHTTPS(ctx, ports, certificates.Origins, server.WarnOfProxy(srv, proxies, false, s.env.Log))
		return nil
	}
	expectProxy := serving.BaseURL != "" && s.URL != "http://"+s.Address
	s.serve(ports.site, server.WarnOfProxy(srv, proxies, expectProxy, s.env.Log))
	return nil
}

func (s *Site) configureUpkeep(settings config.Settings, serving config.ServerSettings, backups config.Backups) error {
	settings, err := settings.WithSecrets()
	if err != nil {
		return err
	}
	opts := upkeep.Options{Doctor: doctor.New(settings, serving, s.env.Now, s.URL)}
	if s.env.Archiver != nil {
		ofCopies := Env{Log: s.env.Log, Now: s.env.Now, Strings: s.Strings, NoSync: s.env.NoSync}
		opts.Plans, opts.Archiver = backups.Plans, s.env.Archiver(s.App, settings, backups, ofCopies)
	}
	s.Upkeep.Configure(opts)
	return nil
}

func (s *Site) mount(ctx context.Context, srv *server.Server, settings config.Settings) error {
	if err := s.checkCDN(ctx); err != nil {
		return err
	}
	routes := api.Mount(srv, s.Features, s.URL, settings.AssetBase())
	features := s.Features
	features.APIDocument = routes.Document
	var areas []ui.Area
	if s.env.Extension != nil {
		s.env.Extension.Routes(routes)
		areas = append(areas, s.env.Extension)
	}
	if s.folder != nil {
		api.MountUploads(srv, folder.Path, s.folder.Receive)
	}
	err := web.Mount(srv, features, web.Options{
		BaseURL: s.URL, AssetURL: settings.AssetBase(), RemoteImages: settings.RemoteImages == "show",
		CountryHeader: settings.CountryHeader, Now: s.env.Now, Caches: s.Caches,
	}, areas...)
	if err != nil {
		return err
	}
	token, err := s.Accounts.NewSetupToken(ctx)
	if token != "" {
		s.SetupURL = s.URL + "/setup?token=" + token
	}
	return err
}
