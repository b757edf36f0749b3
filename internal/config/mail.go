package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/infra/mail"
)

const maxMailConnections = 64

var dkimSelector = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// MailSettings say how the site sends mail.
type MailSettings struct {
	SMTPURL         string `name:"smtp-url" env:"PLAZA_SMTP_URL" placeholder:"URL" help:"Send mail through this server, and have new accounts activated by mail."`
	SMTPURLFile     string `name:"smtp-url-file" env:"PLAZA_SMTP_URL_FILE" placeholder:"FILE" help:"Read the SMTP URL from a file."`
	MailFrom        string `env:"PLAZA_MAIL_FROM" placeholder:"ADDRESS" help:"The sender of mail (default: the SMTP user if that is an address, or else noreply at the site's host)."`
	MailRate        string `env:"PLAZA_MAIL_RATE" default:"10/s" help:"How fast the whole site sends newsletters: a number per s, m, h or d, or off."`
	MailConnections int    `env:"PLAZA_MAIL_CONNECTIONS" default:"4" help:"How many SMTP connections send newsletters at once."`
	DKIMKeyFile     string `name:"dkim-key-file" env:"PLAZA_DKIM_KEY_FILE" placeholder:"FILE" help:"Sign mail with this private key, for the sender's domain."`
	DKIMSelector    string `name:"dkim-selector" env:"PLAZA_DKIM_SELECTOR" placeholder:"NAME" help:"The name under which that key is published in DNS."`
}

// Mailers are the site's ways to send.
type Mailers struct {
	Email mail.Sender
	SMS   mail.Sender // nil without PLAZA_SMS_URL

	// Bulk has connections of its own, for newsletters. It is nil without PLAZA_SMTP_URL.
	Bulk            *mail.SMTP
	BulkConnections int
	BulkInterval    time.Duration // from one mail to the next, or 0

	personal *mail.SMTP // Email, if that is a server
}

// Close hangs up on the mail server. It may be called twice.
func (m Mailers) Close() {
	m.personal.Close()
	m.Bulk.Close()
}

// Mailers checks the settings, and connects to nothing yet.
func (s Settings) Mailers(baseURL string) (m Mailers, err error) {
	m.BulkInterval, err = mail.ParseRate(s.MailRate)
	if err != nil {
		return m, fmt.Errorf("PLAZA_MAIL_RATE: %w", err)
	}
	m.BulkConnections = cmp.Or(s.MailConnections, 1)
	if m.BulkConnections < 1 || m.BulkConnections > maxMailConnections {
		return m, fmt.Errorf("PLAZA_MAIL_CONNECTIONS must be between 1 and %d", maxMailConnections)
	}
	if s.SMSURL != "" {
		m.SMS, err = mail.NewWebhook(s.SMSURL)
		if err != nil {
			return m, fmt.Errorf("PLAZA_SMS_URL: %w", err)
		}
	}
	var server mail.Server
	if s.SMTPURL != "" {
		server, err = mail.ParseServer(s.SMTPURL)
		if err != nil {
			return m, fmt.Errorf("PLAZA_SMTP_URL: %w", err)
		}
	}
	opts, err := s.mailOptions(server, baseURL)
	if err != nil {
		return m, err
	}
	m.Email = mail.Folder{Path: filepath.Join(s.Data, "mail"), From: opts.From}
	if s.SMTPURL != "" {
		m.personal, m.Bulk = mail.NewSMTP(server, opts), mail.NewSMTP(server, opts)
		m.Email = m.personal
	}
	return m, nil
}

func (s MailSettings) mailOptions(server mail.Server, baseURL string) (opts mail.Options, err error) {
	site, err := url.Parse(baseURL)
	if err != nil {
		return opts, fmt.Errorf("PLAZA_BASE_URL: %w", err)
	}
	opts.Host = cmp.Or(site.Hostname(), "localhost")
	// Mailbox providers such as QQ Mail take no other sender than the account that logs in.
	opts.From, err = email.Parse(cmp.Or(s.MailFrom, server.Username()))
	if err != nil && s.MailFrom != "" {
		return opts, errors.New("PLAZA_MAIL_FROM must be a bare address like noreply@example.com")
	}
	if err != nil {
		opts.From = email.Address("noreply@" + opts.Host)
	}
	opts.DKIM, err = s.dkim()
	return opts, err
}

// dkim returns nil if mail is not to be signed.
func (s MailSettings) dkim() (*mail.DKIM, error) {
	switch {
	case s.DKIMKeyFile == "" && s.DKIMSelector == "":
		return nil, nil
	case s.DKIMKeyFile == "" || s.DKIMSelector == "":
		return nil, errors.New("set both PLAZA_DKIM_KEY_FILE and PLAZA_DKIM_SELECTOR, or neither")
	case !dkimSelector.MatchString(s.DKIMSelector):
		return nil, errors.New("PLAZA_DKIM_SELECTOR must be a name like plaza, as in plaza._domainkey.example.com")
	}
	key, err := os.ReadFile(s.DKIMKeyFile)
	if err != nil {
		return nil, fmt.Errorf("PLAZA_DKIM_KEY_FILE: %w", err)
	}
	signer, err := mail.NewDKIM(s.DKIMSelector, key)
	if err != nil {
		return nil, fmt.Errorf("PLAZA_DKIM_KEY_FILE: %w", err)
	}
	return signer, nil
}
