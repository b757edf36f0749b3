package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"

	"golang.org/x/net/idna"

	"plaza/internal/infra/datadir"
	"plaza/internal/infra/https"
)

// HTTPSSettings have the server get certificates, and speak HTTPS itself.
type HTTPSSettings struct {
	Domain      string `env:"PLAZA_DOMAIN" placeholder:"NAME" help:"Serve HTTPS for this name, with automatic certificates. You agree to the authority's terms."`
	ACMEURL     string `name:"acme-url" env:"PLAZA_ACME_URL" placeholder:"URL" help:"The directory of the certificate authority (default: Let's Encrypt)."`
	HTTPSListen string `name:"https-listen" env:"PLAZA_HTTPS_LISTEN" default:":443" help:"With --domain, where to listen for HTTPS."`
	HTTPListen  string `name:"http-listen" env:"PLAZA_HTTP_LISTEN" default:":80" help:"With --domain, where to listen for HTTP and redirect it, or off."`
}

// Certificates are the names that a server speaks HTTPS for.
type Certificates struct {
	https.Options

	Origins []string // the public address of each name
}

var hostName = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true))

// certifiable returns a name as a certificate has it.
func certifiable(name string) (ascii string, ok bool) {
	ascii, err := hostName.ToASCII(strings.TrimSuffix(name, "."))
	_, notIP := netip.ParseAddr(ascii)
	return ascii, err == nil && notIP != nil
}

// httpsURL returns the public address of a server with a domain. A base URL can only add a port to it.
func (s ServerSettings) httpsURL() (name, address string, err error) {
	name, ok := certifiable(s.Domain)
	if !ok {
		return "", "", fmt.Errorf(
			"PLAZA_DOMAIN: %q is not a name like example.com; leave out https://, any port and any path", s.Domain)
	}
	named, address, ok := httpsOrigin(cmp.Or(s.BaseURL, "https://"+name))
	if !ok || named != name {
		return "", "", fmt.Errorf(
			"PLAZA_BASE_URL contradicts PLAZA_DOMAIN; leave it out, or make it https://%s with a port", name)
	}
	return name, address, nil
}

func httpsOrigin(address string) (name, origin string, ok bool) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || *u != (url.URL{Scheme: "https", Host: u.Host}) {
		return "", "", false
	}
	name, ok = certifiable(u.Hostname())
	if port := u.Port(); port != "" && port != "443" {
		return name, "https://" + name + ":" + port, ok
	}
	return name, "https://" + name, ok
}

// Certificates returns nil for a server without a domain.
func (s ServerSettings) Certificates(site Settings) (*Certificates, error) {
	switch {
	case s.Domain == "":
		return nil, nil
	case s.Demo:
		return nil, errors.New("--demo works only on a loopback address, and so not with PLAZA_DOMAIN")
	case s.Role == "web" || s.Role == "worker":
		return nil, errors.New("PLAZA_DOMAIN is for a site of one server; in a cluster, have the load balancer " +
			"speak HTTPS, and set PLAZA_BASE_URL instead")
	}
	name, address, err := s.httpsURL()
	if err != nil {
		return nil, err
	}
	if !strings.Contains(name, ".") && s.ACMEURL == "" {
		return nil, fmt.Errorf("PLAZA_DOMAIN: no public authority certifies %q; use a name like example.com", name)
	}
	c := &Certificates{Origins: []string{address}, Options: https.Options{
		Names: []string{name}, Directory: cmp.Or(s.ACMEURL, https.LetsEncrypt), ServesHTTP: s.HTTPListen != "off",
		Folder: filepath.Join(site.Data, datadir.Certificates),
	}}
	if u, err := url.Parse(c.Directory); err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil {
		return nil, errors.New("PLAZA_ACME_URL must be like " + https.LetsEncrypt)
	}
	if site.ShortURL != "" {
		short, address, ok := httpsOrigin(site.ShortURL)
		if !ok || short == name {
			return nil, errors.New("PLAZA_SHORT_URL must be like https://pl.example, and differ from PLAZA_DOMAIN")
		}
		c.Names, c.Origins = append(c.Names, short), append(c.Origins, address)
	}
	return c, nil
}
