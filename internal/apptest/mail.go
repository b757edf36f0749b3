package apptest

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"plaza/internal/apptest/mailpit"
)

// MailTo makes a site send its mail to a server.
func MailTo(server *mailpit.Server) Option {
	return func(c *Config) { c.SMTPURL = "smtp://" + server.Address }
}

// Mail is a mail that a site without a mail server has saved.
type Mail struct {
	Subject, Text, HTML string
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
		message, err := mail.ReadMessage(bytes.NewReader(File(s.t, file)))
		if must(err); !strings.EqualFold(message.Header.Get("To"), "<"+to+">") {
			continue
		}
		var l Mail
		l.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
		must(err)
		_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
		must(err)
		parts := multipart.NewReader(message.Body, parameters["boundary"])
		for _, into := range []*string{&l.Text, &l.HTML} {
			part, err := parts.NextPart()
			must(err)
			content, err := io.ReadAll(part)
			must(err)
			*into = string(content)
		}
		letters = append(letters, l)
		must(os.Remove(file))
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
