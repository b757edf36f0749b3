package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strconv"

	gomail "github.com/wneessen/go-mail"

	"plaza/internal/core/id"
)

// errSMTPForm never quotes the URL, which holds the password.
var errSMTPForm = errors.New("it must be like smtp://user:password@host:587 or smtps://user:password@host:465, and " +
	"its only options are tls=off and ca=FILE")

// SMTP sends messages to a mail server.
type SMTP struct {
	host, from string
	options    []gomail.Option
}

// NewSMTP reads a server's URL. smtps, and port 465, mean TLS from the start. Otherwise
// STARTTLS is required, except with tls=off, or on this machine without ca.
func NewSMTP(address, from string) (*SMTP, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "smtp" && u.Scheme != "smtps" {
		return nil, errSMTPForm
	}
	query, implicit := u.Query(), u.Scheme == "smtps" || u.Port() == "465"
	plain, authorities := query.Get("tls") == "off", query.Get("ca")
	query.Del("ca")
	if plain {
		query.Del("tls")
	}
	port, err := strconv.Atoi(cmp.Or(u.Port(), map[bool]string{true: "465", false: "587"}[implicit]))
	if err != nil || len(query) > 0 {
		return nil, errSMTPForm
	}
	config := &tls.Config{ServerName: u.Hostname(), MinVersion: tls.VersionTLS12}
	if authorities != "" {
		certificates, err := os.ReadFile(authorities)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, errors.Join(fmt.Errorf("%s holds no certificate", authorities), err)
		}
	}
	s := &SMTP{
		host: u.Hostname(), from: from,
		options: []gomail.Option{gomail.WithTimeout(sendTimeout), gomail.WithTLSConfig(config)},
	}
	ip, _ := netip.ParseAddr(s.host) // a name gives the zero address
	authentication := gomail.SMTPAuthAutoDiscover
	switch {
	case implicit:
		s.options = append(s.options, gomail.WithSSL())
	case plain:
		s.options = append(s.options, gomail.WithTLSPolicy(gomail.NoTLS))
		authentication = gomail.SMTPAuthPlainNoEnc
	case authorities == "" && (ip.IsLoopback() || s.host == "localhost"):
		config.InsecureSkipVerify = true // a local relay signs its own certificate, and plain text would be taken too
		s.options = append(s.options, gomail.WithTLSPolicy(gomail.TLSOpportunistic))
		authentication = gomail.SMTPAuthPlain
	}
	if password, given := u.User.Password(); given {
		s.options = append(s.options, gomail.WithSMTPAuth(authentication), gomail.WithUsername(u.User.Username()),
			gomail.WithPassword(password))
	}
	s.options = append(s.options, gomail.WithPort(port))
	_, err = gomail.NewClient(s.host, s.options...)
	return s, err
}

// Send implements Sender.
func (s *SMTP) Send(ctx context.Context, messageID id.ID, msg Message) error {
	m, err := compose(s.from, messageID, msg)
	if err != nil {
		return err
	}
	client, err := gomail.NewClient(s.host, s.options...)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, m)
	refusal, ok := errors.AsType[*gomail.SendError](err)
	if ok && refusal.Reason == gomail.ErrSMTPRcptTo && refusal.ErrorCode() >= 500 {
		return fmt.Errorf("%w: the server takes no mail for this recipient (%d)", errPermanent, refusal.ErrorCode())
	}
	if m.IsDelivered() {
		return nil // only the goodbye failed
	}
	return err
}
