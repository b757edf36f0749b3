// Package https gets a site's certificates from an ACME authority, keeps them in a folder, and renews them.
//
// Each name has a certificate of its own, so that a mistake in one's DNS does not take the others down.
package https

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/acme"
)

// LetsEncrypt is the directory of the default authority.
const LetsEncrypt = acme.LetsEncryptURL

// Options configure a Manager.
type Options struct {
	Names     []string // in lower-case ASCII, the site's own first
	Directory string   // the authority's
	Folder    string
	// ServesHTTP says that Redirect is served on port 80. Otherwise the authority is answered within TLS alone.
	ServesHTTP bool
	Now        func() time.Time
	Log        *slog.Logger
	// OnFailure, unless nil, is told of each attempt that fails.
	OnFailure func(context.Context, Status)
	// Client, unless nil, calls the authority.
	Client *http.Client
}

// Manager holds the certificates. Renew and Maintain are for one goroutine at a time.
type Manager struct {
	opts    Options
	store   store
	domains []*domain

	httpAnswers sync.Map // a challenge's path to its answer
	tlsAnswers  sync.Map // a name to its challenge's *tls.Certificate
}

type domain struct {
	name        string
	certificate atomic.Pointer[tls.Certificate] // nil until there is one
	history     history
	tried       bool // by this process
}

// New loads the stored certificates, and calls nobody yet.
func New(opts Options) (*Manager, error) {
	m := &Manager{opts: opts, store: newStore(opts.Folder, opts.Directory)}
	for _, name := range opts.Names {
		d, err := m.store.load(name)
		if err != nil {
			return nil, err
		}
		m.domains = append(m.domains, d)
	}
	return m, nil
}

// Status is what is known of one name's certificate.
type Status struct {
	Name    string
	Expires time.Time // zero without a certificate
	Problem *Problem  // of the last attempt, or nil
}

// Statuses describes each name. It may not be called during Renew.
func (m *Manager) Statuses() []Status {
	all := make([]Status, len(m.domains))
	for i, d := range m.domains {
		all[i] = d.status()
	}
	return all
}

// Standing is Statuses without the problems of names that are about to be tried again, as after a restart.
func (m *Manager) Standing() []Status {
	all, now := m.Statuses(), m.opts.Now()
	for i, d := range m.domains {
		if !d.tried && !d.dueAt(now).After(now) {
			all[i].Problem = nil
		}
	}
	return all
}

func (d *domain) status() Status {
	return Status{Name: d.name, Expires: d.expires(), Problem: d.history.Problem}
}

func (d *domain) expires() time.Time {
	if certificate := d.certificate.Load(); certificate != nil {
		return certificate.Leaf.NotAfter
	}
	return time.Time{}
}

// Expiries returns when each name's certificate ends, or the zero time. It may be called at any time.
func (m *Manager) Expiries() map[string]time.Time {
	all := map[string]time.Time{}
	for _, d := range m.domains {
		all[d.name] = d.expires()
	}
	return all
}

// TLSConfig offers HTTP/1.1 alone. The server's bounds on memory and on slow clients count on one request to a
// connection, and on a small reply never waiting for its client. HTTP/2's streams and flow control break both.
func (m *Manager) TLSConfig() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1", acme.ALPNProto}, GetCertificate: m.choose,
	}
}

func (m *Manager) choose(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := strings.ToLower(hello.ServerName)
	if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		answer, asked := m.tlsAnswers.Load(name)
		if !asked {
			return nil, fmt.Errorf("no challenge is open for %q", name)
		}
		return answer.(*tls.Certificate), nil
	}
	d := m.find(name)
	certificate := d.certificate.Load()
	if certificate == nil {
		return nil, fmt.Errorf("there is no certificate for %s yet", d.name)
	}
	return certificate, nil
}

// find takes an unknown name for the site's own.
func (m *Manager) find(name string) *domain {
	i := slices.IndexFunc(m.domains, func(d *domain) bool { return d.name == name })
	return m.domains[max(i, 0)]
}
