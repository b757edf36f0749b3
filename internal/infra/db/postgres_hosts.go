package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// splitHosts returns a configuration for each host that a URL names, in its order.
func splitHosts(config *pgx.ConnConfig) (hosts []*pgx.ConnConfig) {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	for _, way := range slices.Concat([]*pgconn.FallbackConfig{first}, config.Fallbacks) {
		i := slices.IndexFunc(hosts, func(h *pgx.ConnConfig) bool { return h.Host == way.Host && h.Port == way.Port })
		if i >= 0 { // sslmode=prefer lists a host with TLS and without
			hosts[i].Fallbacks = append(hosts[i].Fallbacks, way)
			continue
		}
		host := config.Copy()
		host.Host, host.Port, host.TLSConfig, host.Fallbacks = way.Host, way.Port, way.TLSConfig, nil
		hosts = append(hosts, host)
	}
	return hosts
}

func hostAddress(config *pgx.ConnConfig) string {
	return net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
}

// primaryFinder keeps all of a process's connections on one of the URL's hosts, and follows a promotion.
//
// A machine that has vanished closes no connection and refuses none. Left to pgx, each new connection would wait for
// it first, and the old ones would hang until TCP gives up, many minutes later.
type primaryFinder struct {
	mu      sync.Mutex
	first   int                         // the host to try first
	current int                         // the host that the open connections are to
	open    map[*pgconn.PgConn]net.Conn // and their sockets
}

// connect tries the hosts in turn, from the one that worked last.
func (f *primaryFinder) connect(ctx context.Context, config *pgx.ConnConfig) (*stdlib.Conn, error) {
	hosts := splitHosts(config)
	f.mu.Lock()
	first := f.first
	f.mu.Unlock()
	var failures []error
	for n := range hosts {
		i := (first + n) % len(hosts)
		opened, err := stdlib.GetConnector(*hosts[i]).Connect(ctx)
		if err == nil {
			conn := opened.(*stdlib.Conn)
			f.found(i, conn.Conn().PgConn())
			return conn, nil
		}
		failures = append(failures, err)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) { // or a caller in a hurry would never reach the next
			f.skip(i, len(hosts))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil, errors.Join(failures...)
}

func (f *primaryFinder) skip(host, hosts int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.first == host {
		f.first = (host + 1) % hosts
	}
}

// found records a new connection. If it is to another host than the earlier ones, those are cut.
func (f *primaryFinder) found(host int, conn *pgconn.PgConn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.open == nil || host != f.current {
		for _, socket := range f.open {
			_ = socket.Close() // whoever uses it gets the error
		}
		f.open = map[*pgconn.PgConn]net.Conn{}
	}
	maps.DeleteFunc(f.open, func(earlier *pgconn.PgConn, _ net.Conn) bool {
		select {
		case <-earlier.CleanupDone():
			return true
		default:
			return false
		}
	})
	f.first, f.current, f.open[conn] = host, host, conn.Conn()
}

// primaryConnector makes a pool's connections through a primaryFinder.
type primaryConnector struct {
	finder *primaryFinder
	config *pgx.ConnConfig
}

func (c primaryConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.finder.connect(ctx, c.config)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (primaryConnector) Driver() driver.Driver { return stdlib.GetDefaultDriver() }
