package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"plaza/internal/core/email"
)

// dialTimeout covers all from connecting to logging in.
const dialTimeout = 15 * time.Second

// mechanisms are the ways to log in, in the order in which they are tried.
var mechanisms = []string{"PLAIN", "LOGIN", "SCRAM-SHA-256", "SCRAM-SHA-1", "CRAM-MD5"}

var errNoStartTLS = errors.New("the server does not offer STARTTLS; add tls=off to its URL to do without")

// connection is a conversation with the server that is ready for a mail.
type connection struct {
	*smtp.Client

	socket net.Conn
	expiry *time.Timer // closes it while it is idle
}

// hangUp has no error to report: nothing is under way that it could lose.
func (c *connection) hangUp() { _ = c.socket.Close() }

// quit says goodbye, without waiting long for an answer.
func (c *connection) quit() {
	if c.socket.SetDeadline(time.Now().Add(time.Second)) == nil {
		_ = c.Quit() // the connection is closed either way
	}
	c.hangUp()
}

// dial connects and logs in. Some servers offer a mechanism that then does not work for the account, so each is tried,
// on a connection of its own. The one that worked is tried first from then on.
func (s *SMTP) dial(ctx context.Context) (*connection, *SendError) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	untried := slices.Clone(mechanisms)
	if known := s.mechanism.Load(); known != nil {
		untried = slices.Insert(untried, 0, *known)
	}
	for {
		c, failure := s.connect(ctx)
		if failure != nil || s.server.login == nil {
			return c, failure
		}
		_, offer := c.Extension("AUTH")
		offered := strings.Fields(strings.ToUpper(offer))
		untried = slices.DeleteFunc(untried, func(name string) bool { return !slices.Contains(offered, name) })
		if len(untried) == 0 {
			c.quit()
			return nil, failed(loggingIn, fmt.Errorf("the server offers none of %v, but %q", mechanisms, offer))
		}
		mechanism := untried[0]
		err := c.Auth(s.server.auth(mechanism))
		if err == nil {
			s.mechanism.Store(&mechanism)
			return c, nil
		}
		c.hangUp()
		failure = failed(loggingIn, err)
		untried = slices.DeleteFunc(untried, func(name string) bool { return name == mechanism })
		if len(untried) == 0 || failure.code < 500 {
			return nil, failure
		}
	}
}

// auth allows a password without TLS, since the server's URL has settled whether there must be any.
func (s Server) auth(mechanism string) smtp.Auth {
	password, _ := s.login.Password()
	switch mechanism {
	case "PLAIN":
		return smtp.PlainAuth("", s.Username(), password, s.host, true)
	case "LOGIN":
		return smtp.LoginAuth(s.Username(), password, s.host, true)
	case "SCRAM-SHA-256":
		return smtp.ScramSHA256Auth(s.Username(), password)
	case "SCRAM-SHA-1":
		return smtp.ScramSHA1Auth(s.Username(), password)
	default:
		return smtp.CRAMMD5Auth(s.Username(), password)
	}
}

// connect returns a connection that keeps ctx's deadline.
func (s *SMTP) connect(ctx context.Context) (*connection, *SendError) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", s.server.address)
	if err != nil {
		return nil, failed(connecting, err)
	}
	c := &connection{socket: socket}
	defer context.AfterFunc(ctx, c.hangUp)()
	deadline, _ := ctx.Deadline()
	err = socket.SetDeadline(deadline)
	if err == nil {
		c.Client, err = s.greet(socket)
	}
	if err != nil {
		c.hangUp()
		return nil, failed(connecting, err)
	}
	return c, nil
}

func (s *SMTP) greet(socket net.Conn) (*smtp.Client, error) {
	if s.server.encryption == implicitTLS {
		socket = tls.Client(socket, s.server.tls)
	}
	client, err := smtp.NewClient(socket, s.server.host)
	if err != nil {
		return nil, err
	}
	err = client.Hello(s.helloName(socket.LocalAddr()))
	if err != nil {
		return nil, err
	}
	offered, _ := client.Extension("STARTTLS")
	switch {
	case s.server.encryption == startTLS && !offered:
		return nil, errNoStartTLS
	case offered && (s.server.encryption == startTLS || s.server.encryption == startTLSIfOffered):
		return client, client.StartTLS(s.server.tls)
	}
	return client, nil
}

// helloName is a full domain name, or else an address in brackets (RFC 5321, 4.1.4). Strict servers refuse the bare
// name that a machine or a container has.
func (s *SMTP) helloName(local net.Addr) string {
	for _, name := range []string{s.opts.Host, s.opts.From.Domain()} {
		_, notIP := netip.ParseAddr(name)
		if notIP != nil && strings.Contains(name, ".") {
			return strings.TrimPrefix(email.Address("@"+name).ASCII(), "@")
		}
	}
	ip := local.(*net.TCPAddr).AddrPort().Addr().Unmap().WithZone("")
	if ip.Is6() {
		return "[IPv6:" + ip.String() + "]"
	}
	return "[" + ip.String() + "]"
}
