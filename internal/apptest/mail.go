package apptest

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"plaza/internal/apptest/mailpit"
)

// MailTo makes a site send its mail to a server.
func MailTo(server *mailpit.Server) Option {
	return func(c *Config) { c.SMTPURL = "smtp://" + server.Address }
}

// Mail is a mail as its recipient's program reads it.
type Mail struct {
	Header              mail.Header
	Subject, Text, HTML string
}

// ParseMail reads a mail as it is sent.
func ParseMail(t testing.TB, content []byte) (m Mail) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatalf("read a mail: %v", err)
		}
	}
	message, err := mail.ReadMessage(bytes.NewReader(content))
	must(err)
	m.Header = message.Header
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
	must(err)
	_, parameters, err := mime.ParseMediaType(m.Header.Get("Content-Type"))
	must(err)
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for _, into := range []*string{&m.Text, &m.HTML} {
		part, err := parts.NextPart() // which undoes quoted-printable
		must(err)
		var decoded io.Reader = part
		if part.Header.Get("Content-Transfer-Encoding") == "base64" {
			decoded = base64.NewDecoder(base64.StdEncoding, part)
		}
		content, err := io.ReadAll(decoded)
		must(err)
		*into = string(content)
	}
	return m
}

// Code returns the verification code in a letter, or nothing.
func (l Mail) Code() string { return regexp.MustCompile(`(?m)^\d{6}\b`).FindString(l.Text) }

// Mails sends what is queued, and takes the letters to an address out of the data folder, the oldest first.
func (s *Site) Mails(to string) (letters []Mail) {
	s.t.Helper()
	s.Drain()
	must := func(err error) {
		if err != nil {
			s.t.Fatalf("read the saved mail: %v", err)
		}
	}
	files, err := filepath.Glob(filepath.Join(s.config.Data, "mail", "*.eml"))
	must(err)
	for _, file := range files {
		l := ParseMail(s.t, File(s.t, file))
		if strings.EqualFold(l.Header.Get("To"), "<"+to+">") {
			letters = append(letters, l)
			must(os.Remove(file))
		}
	}
	return letters
}

// Moderator is Member for a moderator.
func (s *Site) Moderator(name string) *Client {
	s.t.Helper()
	return s.createMembers("moderator", name)[0]
}

// Verify makes a member's email address one that is known to be theirs.
func (s *Site) Verify(member *Client) {
	s.t.Helper()
	s.Exec("UPDATE members SET email_verified = TRUE WHERE id = $1", member.ID)
}
