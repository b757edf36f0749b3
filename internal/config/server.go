package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// ServerSettings are what only the server needs.
type ServerSettings struct {
	Listen         string   `env:"PLAZA_LISTEN" placeholder:"ADDRESS" help:"The address to listen on (default: 127.0.0.1:8080). With --domain it answers only health checks."`
	BaseURL        string   `env:"PLAZA_BASE_URL" placeholder:"URL" help:"The public address (default: from the listen address)."`
	TrustedProxies []string `env:"PLAZA_TRUSTED_PROXIES" placeholder:"RANGE" help:"Addresses or ranges whose X-Forwarded-For counts (default: loopback, when listening there)."`
	RateLimits     string   `env:"PLAZA_RATE_LIMITS" enum:"on,off" default:"on" help:"Turn off only for load tests."`
	MetricsListen  string   `env:"PLAZA_METRICS_LISTEN" placeholder:"ADDRESS" help:"Serve Prometheus metrics and profiles on this private address."`
	AccessLog      bool     `env:"PLAZA_ACCESS_LOG" help:"Log every request, not only those that fail or are slow."`
	Role           string   `env:"PLAZA_ROLE" enum:"all,web,worker" default:"all" help:"One of ${enum}."`
	Demo           bool     `env:"PLAZA_DEMO" help:"Fill an empty site with sample content. Only on a loopback address."`

	HTTPSSettings  `embed:""`
	BackupSettings `embed:""`
}

const defaultListen = "127.0.0.1:8080"

// ListenAddress returns where to listen, with any name resolved, so that the
// address that was checked is the one that is opened.
func (s ServerSettings) ListenAddress() (string, error) {
	s.Listen = cmp.Or(s.Listen, defaultListen)
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		return "", fmt.Errorf("PLAZA_LISTEN: %q is not a host and a port like 127.0.0.1:8080", s.Listen)
	}
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return "", fmt.Errorf("PLAZA_LISTEN: %w", err)
	}
	if s.Demo && !address.IP.IsLoopback() {
		return "", fmt.Errorf("--demo works only on a loopback address such as 127.0.0.1, not on %s", s.Listen)
	}
	return address.String(), nil
}

// URLAt returns the public address of a server that is listening, without a trailing slash.
func (s ServerSettings) URLAt(listening *net.TCPAddr) (string, error) {
	if s.Domain != "" {
		_, address, err := s.httpsURL()
		return address, err
	}
	if s.BaseURL == "" {
		if listening.IP.IsUnspecified() {
			return fmt.Sprintf("http://localhost:%d", listening.Port), nil
		}
		return "http://" + listening.String(), nil
	}
	u, err := url.Parse(strings.TrimRight(s.BaseURL, "/"))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		*u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return "", errors.New("PLAZA_BASE_URL must be like https://example.com, without a path")
	}
	return strings.ToLower(u.String()), nil
}

// ProxyRanges parses the trusted proxies.
func (s ServerSettings) ProxyRanges() ([]netip.Prefix, error) {
	return parseRanges("PLAZA_TRUSTED_PROXIES", s.TrustedProxies)
}

func parseRanges(setting string, entries []string) (ranges []netip.Prefix, err error) {
	for entry := range strings.FieldsSeq(strings.Join(entries, " ")) {
		prefix, err := netip.ParsePrefix(entry)
		if addr, addrErr := netip.ParseAddr(entry); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %q is neither an address nor a range like 10.0.0.0/8", setting, entry)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}

// PublicURL returns the address that a server with these settings has, for a command that prints a link.
func (s ServerSettings) PublicURL() (string, error) {
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(s.Listen, defaultListen))
	if err != nil {
		return "", fmt.Errorf("PLAZA_LISTEN: %w", err)
	}
	if address.IP == nil {
		address.IP = net.IPv4zero
	}
	return s.URLAt(address)
}
