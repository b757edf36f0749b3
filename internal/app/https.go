package app

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"

	"plaza/internal/config"
	"plaza/internal/infra/https"
)

// listeners are the open ports of a server. With a domain, site is that of HTTPS.
type listeners struct {
	site     net.Listener
	redirect net.Listener // nil without a domain, or if it is off
	health   net.Listener // nil unless there are both a domain and PLAZA_LISTEN
}

// openPorts comes before any order, so that a port in use costs none of the authority's allowance.
func (s *Site) openPorts(ctx context.Context, serving config.ServerSettings, plain string) (l listeners, err error) {
	if serving.Domain == "" {
		l.site, err = s.listen(ctx, "PLAZA_LISTEN", plain)
		return l, err
	}
	l.site, err = s.listen(ctx, "PLAZA_HTTPS_LISTEN", serving.HTTPSListen)
	if err == nil && serving.HTTPListen != "off" {
		l.redirect, err = s.listen(ctx, "PLAZA_HTTP_LISTEN", serving.HTTPListen)
	}
	if err == nil && serving.Listen != "" {
		l.health, err = s.listen(ctx, "PLAZA_LISTEN", plain)
	}
	return l, err
}

// loadCertificates tells the admins of each attempt that fails.
func (s *Site) loadCertificates(wanted *config.Certificates) (err error) {
	opts := wanted.Options
	opts.Now, opts.Log = s.env.Now, s.env.Log
	opts.OnFailure = func(ctx context.Context, status https.Status) {
		if err := s.Upkeep.CertificateFailed(ctx, status.Problem.Explain(status.Name)); err != nil {
			s.env.Log.Error("could not tell the admins about a certificate", "error", err)
		}
	}
	s.certificates, err = https.New(opts)
	return err
}

// serveHTTPS waits for the first attempt if the site has no valid certificate. It keeps running if that fails, and
// tries again by itself, since DNS takes its time.
func (s *Site) serveHTTPS(ctx context.Context, l listeners, origins []string, handler http.Handler) {
	s.serve(tls.NewListener(l.site, s.certificates.TLSConfig()), https.WithHSTS(handler))
	if l.redirect != nil {
		s.serve(l.redirect, s.certificates.Redirect(origins))
	}
	if l.health != nil {
		health := http.NewServeMux()
		health.Handle("GET /healthz", handler)
		health.Handle("GET /readyz", handler)
		s.serve(l.health, health)
	}
	if own := s.certificates.Statuses()[0]; !own.Expires.After(s.env.Now()) {
		s.env.Log.Info("getting a certificate", "name", own.Name)
		s.certificates.Renew(ctx)
	}
	s.Certificates = s.certificates.Standing()
	s.background(ctx, s.certificates.Maintain)
}
