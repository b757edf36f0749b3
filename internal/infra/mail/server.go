package mail

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// errSMTPForm never quotes the URL, which holds the password.
var errSMTPForm = errors.New("it must be like smtp://user:password@host:587 or smtps://user:password@host:465, with " +
	"any /, #, ? or % in the password percent-encoded, and its only options are tls=off and ca=FILE")

// encryption is when a connection turns to TLS.
type encryption int

const (
	startTLS encryption = iota
	startTLSIfOffered
	implicitTLS
	noTLS
)

// Server says how to reach a mail server.
type Server struct {
	host, address string
	login         *url.Userinfo // nil without a password
	encryption    encryption
	tls           *tls.Config
}

// ParseServer reads a server's URL. smtps, and port 465, mean TLS from the start. Otherwise
// STARTTLS is required, except with tls=off, or on this machine without ca.
func ParseServer(address string) (Server, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "smtp" && u.Scheme != "smtps" {
		return Server{}, errSMTPForm
	}
	if strings.Contains(u.Path+u.Fragment, "@") { // the start of the password was taken for a port
		return Server{}, errSMTPForm
	}
	query, implicit := u.Query(), u.Scheme == "smtps" || u.Port() == "465"
	plain, authorities := query.Get("tls") == "off", query.Get("ca")
	query.Del("ca")
	if plain {
		query.Del("tls")
	}
	port := cmp.Or(u.Port(), map[bool]string{true: "465", false: "587"}[implicit])
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 || len(query) > 0 {
		return Server{}, errSMTPForm
	}
	s := Server{
		host: u.Hostname(), address: net.JoinHostPort(u.Hostname(), port),
		tls: &tls.Config{ServerName: u.Hostname(), MinVersion: tls.VersionTLS12},
	}
	if authorities != "" {
		certificates, err := os.ReadFile(authorities)
		s.tls.RootCAs = x509.NewCertPool()
		if err != nil || !s.tls.RootCAs.AppendCertsFromPEM(certificates) {
			return Server{}, errors.Join(fmt.Errorf("%s holds no certificate", authorities), err)
		}
	}
	ip, _ := netip.ParseAddr(s.host) // a name gives the zero address
	switch {
	case implicit:
		s.encryption = implicitTLS
	case plain:
		s.encryption = noTLS
	case authorities == "" && (ip.IsLoopback() || s.host == "localhost"):
		s.tls.InsecureSkipVerify = true // a local relay signs its own certificate, and plain text would be taken too
		s.encryption = startTLSIfOffered
	}
	if _, given := u.User.Password(); given {
		s.login = u.User
	}
	return s, nil
}

// Username is the name that logs in, or empty.
func (s Server) Username() string { return s.login.Username() }
